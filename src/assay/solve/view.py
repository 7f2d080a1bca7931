"""Jobs and scores for a terminal."""

from collections.abc import Iterator, Mapping

from assay.core.encoding import count_of, shorten
from assay.core.errors import Cause
from assay.core.views.remedies import REMEDIES_OUTSIDE_SUITES
from assay.core.views.text import coloured, indented, one_line, table
from assay.solve.checkpoint import RESULT_FILE
from assay.solve.preflight import Preflight
from assay.solve.report import Report

_COLOURS = {"complete": "pass", "paused": "skip", "stuck": "fail", "error": "error"}
_MOST_SHOWN = 10


def report_lines(report: Report, by_chance: float | None = None) -> Iterator[str]:
    total = report.total
    status = coloured(_COLOURS[report.status], report.status.upper())
    yield (
        f"{status} {count_of(len(report.state), 'step')} accepted, {total.rejected:,} rejected"
        + (f" ({_kinds(total.rejected_as)})" if total.rejected else "")
    )
    yield (
        f"{count_of(total.calls, 'call')} in {count_of(total.rounds, 'round')}, "
        f"{count_of(total.generated_tokens, 'generated token')}"
    )
    if tried := len(report.first_tries):
        chance = "" if by_chance is None else f"; chance would give {by_chance:,.1f}"
        yield f"Right at the first try: {sum(report.first_tries.values()):,} of {tried:,}{chance}"
    for stuck in report.stuck[:_MOST_SHOWN]:
        yield f"Stuck: {one_line(stuck.step)}, rejected {count_of(stuck.tries, 'time')}"
        yield indented(stuck.reason[:1000], 2)
    if len(report.stuck) > _MOST_SHOWN:
        yield f"{len(report.stuck) - _MOST_SHOWN:,} more are stuck. --json lists them all."
    yield from _what_next(report)


def _kinds(counts: Mapping[str, int]) -> str:
    return one_line(", ".join(f"{kind}: {count:,}" for kind, count in counts.items()))


def _what_next(report: Report) -> Iterator[str]:
    if report.status == "complete":
        caveat = ", as it came: nothing in it is verified" if report.strategy == "monolith" else ""
        yield one_line(f"The result is in {report.folder / RESULT_FILE}{caveat}.")
    elif report.status == "paused":
        yield f"{report.detail} Run the same command to resume."
    elif report.status == "stuck":
        yield "Run again for more tries, perhaps with a stronger --model or with --escalate-to."
    elif report.cause:
        yield from _fault_lines(report.cause, report.detail)
        yield "Accepted steps are kept. Run the same command to resume."


def _fault_lines(cause: Cause, detail: str) -> Iterator[str]:
    yield f"{cause}: {one_line(shorten(detail, 600))}"
    if remedy := REMEDIES_OUTSIDE_SUITES.get(cause):
        yield remedy


def preflight_lines(preflight: Preflight) -> Iterator[str]:
    pins = [[one_line(name), sha256] for name, sha256 in preflight.inputs.items()]
    if pins:
        yield from table(("input", "SHA-256"), pins[:_MOST_SHOWN])
    if len(pins) > _MOST_SHOWN:
        yield f"And {len(pins) - _MOST_SHOWN:,} more."
    for model in preflight.models:
        name = one_line(model.reference)
        if model.cause:
            yield f"{coloured('error')} {name}"
            yield from _fault_lines(model.cause, model.detail)
        elif model.effort:
            verdict = {
                True: "Its effort levels differ.",
                False: "It has no effort control, so drafts are plain and bounded.",
                None: "Whether its effort levels differ is unknown.",
            }[model.effort.differs]
            yield f"{coloured('pass', 'READY')} {name}. {verdict} {one_line(model.effort.detail)}"
    yield "Nothing was solved."
