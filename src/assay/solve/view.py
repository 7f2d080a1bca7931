"""Jobs and scores, for people."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from assay.core.encoding import count_of, shorten
from assay.core.errors import Cause
from assay.core.views.blocks import Block, Section, Table, Verbatim, and_more, badge
from assay.core.views.remedies import REMEDIES_OUTSIDE_SUITES
from assay.solve.checkpoint import PARTIAL_FILE, RESULT_FILE
from assay.solve.preflight import Preflight
from assay.solve.report import Report

if TYPE_CHECKING:
    from assay.solve.graph.scoring import AuditScore

COLOURS = {"complete": "pass", "paused": "skip", "stuck": "fail", "error": "error"}
_MOST_SHOWN = 10
_MISSES_SHOWN = 20


def job_view(report: Report) -> Iterator[Block]:
    total, by_chance = report.total, report.right_by_chance
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in total.rejected_as.items())
    yield (
        badge(COLOURS[report.status], report.status.upper()),
        f"{count_of(len(report.state), 'step')} accepted, {total.rejected:,} rejected",
        f"({kinds})" if total.rejected else "",
    )
    yield (
        f"{count_of(total.calls, 'call')} in {count_of(total.rounds, 'round')}, "
        f"{count_of(total.generated_tokens, 'generated token')}"
    )
    if tried := len(report.first_tries):
        chance = "" if by_chance is None else f"; chance would give {by_chance:,.1f}"
        yield f"Right at the first try: {sum(report.first_tries.values()):,} of {tried:,}{chance}"
    for stuck in report.stuck[:_MOST_SHOWN]:
        title = f"Stuck: {stuck.step}, rejected {count_of(stuck.tries, 'time')}"
        yield Section(title, [Verbatim(stuck.reason[:1000])])
    yield and_more(len(report.stuck) - _MOST_SHOWN)
    if report.status == "complete":
        caveat = ", as it came: nothing in it is verified" if report.strategy == "monolith" else ""
        yield f"The result is in {report.folder / RESULT_FILE}{caveat}."
    elif report.state:
        yield f"What is accepted so far is in {report.folder / PARTIAL_FILE}."
    yield from what_next(report)


def what_next(report: Report) -> Iterator[Block]:
    if report.status == "paused":
        yield f"{report.detail} Run the same command to resume."
    elif report.status == "stuck":
        yield "Run again for more tries, perhaps with a stronger --model or with --escalate-to."
    elif report.cause:
        yield from _fault(report.cause, report.detail)
        yield "Accepted steps are kept. Run the same command to resume."


def _fault(cause: Cause, detail: str) -> Iterator[Block]:
    yield f"{cause}: {shorten(detail, 600)}"
    yield REMEDIES_OUTSIDE_SUITES.get(cause)


def preflight_view(preflight: Preflight) -> Iterator[Block]:
    yield Table(("input", "SHA-256"), list(preflight.inputs.items())[:_MOST_SHOWN])
    yield and_more(len(preflight.inputs) - _MOST_SHOWN)
    for model in preflight.models:
        if model.cause:
            yield badge("error"), model.reference
            yield from _fault(model.cause, model.detail)
        elif model.effort:
            verdict = {
                True: "Its effort levels differ.",
                False: "It has no effort control, so drafts are plain and bounded.",
                None: "Whether its effort levels differ is unknown.",
            }[model.effort.differs]
            yield badge("pass", "READY"), f"{model.reference}.", verdict, model.effort.detail
    yield "Nothing was solved."


def score_view(score: "AuditScore") -> Iterator[Block]:
    yield (
        badge("pass" if score.is_perfect else "fail"),
        f"{score.cases_correct:,} of {score.cases:,} cases,",
        f"{score.fields_correct:,} of {score.fields:,} fields",
    )
    yield from score.problems
    for miss in score.misses[:_MISSES_SHOWN]:
        yield f"{miss.case}: {miss.detail or 'wrong ' + ', '.join(miss.fields)}"
    yield and_more(len(score.misses) - _MISSES_SHOWN)
