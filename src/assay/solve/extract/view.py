"""An extraction, for people."""

import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from assay.core.encoding import count_of, shorten
from assay.core.views.blocks import Block, Items, and_more, badge
from assay.solve.extract.deciding import ABSENT
from assay.solve.extract.job import ExtractResult
from assay.solve.extract.results import ROWS_FILE, TABLE_FILE, Counts, summary_of
from assay.solve.view import COLOURS, what_next

_MOST_SHOWN = 10


def extraction_view(result: ExtractResult) -> Iterator[Block]:
    job, counts = result.job, result.counts
    is_whole = not result.exit_code
    word = "COMPLETE" if is_whole else "PARTIAL"
    yield (
        badge(COLOURS["stuck" if job.status == "complete" and not is_whole else job.status], word),
        counts_line(counts),
    )
    if pending := counts.documents.get("pending"):
        yield f"Still to finish: {count_of(pending, 'document')}."
    for status in ("unreadable", "stuck", "review"):
        if total := counts.documents.get(status):
            rows = islice((row for row in result.rows() if row["status"] == status), _MOST_SHOWN)
            yield Items(
                [line for row in rows for line in _reasons(row["source"], status, row["review"])]
            )
            yield and_more(total - _MOST_SHOWN, f"{ROWS_FILE} has as {status}")
    yield _where(job.folder)
    if counts.documents.get("review"):
        command = shlex.join(["assay", "report", str(job.folder), "--open"])
        yield f"`{command}` shows each field in its document, for you to settle."
    yield from what_next(job)


def settled_view(folder: Path, counts: Counts) -> Iterator[Block]:
    yield counts_line(counts)
    yield _where(folder)


def counts_line(counts: Counts) -> str:
    settled = f"{counts.settled:,} settled by a person, " if counts.settled else ""
    return (
        f"{count_of(sum(counts.documents.values()), 'document')}: "
        f"{count_of(counts.proven, 'field')} proven, {settled}{counts.to_review:,} to review, "
        f"{counts.absent:,} not in the document"
    )


def _where(folder: Path) -> str:
    return f"The table is {folder / TABLE_FILE}, and the proof is in {ROWS_FILE} beside it."


def _reasons(source: str, status: str, review: dict[str, str]) -> list[str]:
    if status == "unreadable":
        return [*review.values()][:1]
    doubts = {name: why for name, why in review.items() if why != ABSENT} or review
    return [f"{source}: {shorten(line, 300)}" for line in summary_of(doubts)]
