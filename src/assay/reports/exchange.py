"""One sample in full: the exact request, the answer, its reasoning and each check."""

from collections.abc import Iterator

import msgspec

from assay.core.encoding import to_json_text
from assay.core.files.scalars import as_text
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import case_title, coloured, dim, duration, heading, indented, one_line
from assay.ledger.records import CaseRecord, SampleRecord
from assay.reports.findings import describe_check


def exchange_lines(case: CaseRecord, sample: SampleRecord) -> Iterator[str]:
    yield f"{coloured(sample.outcome)} {case_title(case)}"
    yield dim("  " + ", ".join(_facts(case, sample)))
    if sample.cause:
        yield from _section(str(sample.cause), f"{sample.detail}\n{REMEDIES[sample.cause]}")
    if sample.pruned:
        yield "The text of this sample has been pruned."
    yield from _request(sample.request)
    yield from _section("Reasoning", sample.reasoning)
    yield from _section("Answer", sample.output)
    yield from _section("Tool calls", "\n".join(map(str, sample.tool_calls)))
    if sample.checks:
        yield heading("Checks")
    for result in sample.checks:
        yield f"  {coloured(result.outcome)} {result.check}: {one_line(describe_check(result))}"
    yield ""


def _facts(case: CaseRecord, sample: SampleRecord) -> Iterator[str]:
    usage = sample.usage
    yield f"repeat {sample.repeat} of {case.repeats}, seed {sample.seed}"
    yield duration(usage.seconds)
    if usage.output_tokens is not None:
        yield f"{usage.prompt_tokens or 0:,} tokens in, {usage.output_tokens:,} out"
    if usage.attempts > 1:
        yield f"{usage.attempts} attempts"
    if case.source != "live":
        yield case.source


def _section(title: str, text: str) -> Iterator[str]:
    if text:
        yield heading(title)
        yield indented(text, 2)


def _request(sent: str) -> Iterator[str]:
    if not sent:
        return
    body = msgspec.json.decode(sent)
    messages = body.pop("messages", [])
    yield from _section("Request", to_json_text(body))
    for message in messages:
        yield dim(f"  {one_line(message.pop('role'))}:")
        yield indented(
            as_text(message.pop("content")) + (to_json_text(message) if message else ""), 4
        )
