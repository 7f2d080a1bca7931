"""The knowledge base's log. It is for people to read: no gate ever does."""

from assay.core.files.writing import append_lines
from assay.core.pages.folder import LOG_NAME
from assay.core.views.blocks import Block, Heading, Items, Verbatim
from assay.core.views.markdown import as_markdown
from assay.evals.results.run import RunResult
from assay.knowledge.store.base import KnowledgeBase
from assay.reports.documents import timestamp
from assay.reports.metrics import metric_table
from assay.reports.wording import VERDICTS, counts_in_words


def append_entry(base: KnowledgeBase, result: RunResult, command: str) -> None:
    record = result.record
    counts = counts_in_words(result.counts)
    blocks: list[Block] = [
        Heading(f"{timestamp(record.started)} {record.command}: {VERDICTS[result.exit_code][1]}"),
        f"Run {record.name} of Assay {record.assay_version}. Cases: {counts or 'none'}.",
        Items([f"Model {name}, {model.identity}." for name, model in record.models.items()]),
        metric_table(result.metrics),
        "To reproduce it:",
        Verbatim(command, "sh"),
    ]
    base.folder.mkdir(parents=True, exist_ok=True)
    append_lines(base.folder / LOG_NAME, "\n" + as_markdown(blocks))
