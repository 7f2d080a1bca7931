"""Whether observed programs used the models that they were given."""

from collections.abc import Iterator
from itertools import chain

from msgspec import structs

from assay.core.encoding import count_of
from assay.core.errors import Cause
from assay.evals.running.plan import JobGroup, Plan, PlannedJob
from assay.evals.targets.observed import ObservedTarget, never_called
from assay.ledger.queries import samples_at
from assay.ledger.records import SampleRecord
from assay.runtime.endpoint.evidence import CALLS
from assay.runtime.session import Session


def uncredited(
    session: Session, plan: Plan, turns: list[JobGroup]
) -> Iterator[tuple[PlannedJob, list[SampleRecord]]]:
    """The samples of each program that never called its model, now as errors.

    One that answers some cases by itself, from a rule or a cache, is only remarked on.
    """
    ledger, run = session.ledger, session.journal.run
    positions: dict[tuple[str, str, str | None], list[int]] = {}
    for position, _, job in chain.from_iterable(map(plan.jobs_of, turns)):
        if isinstance(job.target, ObservedTarget):
            positions.setdefault((job.suite, job.target.name, job.model), []).append(position)
    details: dict[int, str] = {}
    for (suite, program, model), own in positions.items():
        counted = [
            (sample.evidence[CALLS], _is_answered(sample))
            for position in own
            for sample in samples_at(ledger, run, position)
            if sample.evidence and CALLS in sample.evidence
        ]
        if not (idle := sum(is_answered and not calls for calls, is_answered in counted)):
            continue
        if any(calls for calls, _ in counted):
            start, end = f"{suite}: {program} gave ", f" without a call to {model}."
            earlier = session.record.warnings  # A race or a resumed run counts again.
            others = [w for w in earlier if not (w.startswith(start) and w.endswith(end))]
            session.record.warnings = [*others, start + count_of(idle, "answer") + end]
        else:
            details |= dict.fromkeys(own, never_called(program, model))
    for placed in chain.from_iterable(map(plan.jobs_of, turns if details else ())):
        if detail := details.get(placed.position):
            samples = samples_at(ledger, run, placed.position)
            yield placed, [_as_error(sample, detail) for sample in samples]


def _is_answered(sample: SampleRecord) -> bool:
    return sample.outcome in ("pass", "fail", None)


def _as_error(sample: SampleRecord, detail: str) -> SampleRecord:
    if not _is_answered(sample):
        return sample
    cause = Cause.MODEL_NOT_CALLED
    return structs.replace(
        sample, outcome="error", cause=cause, detail=detail, checks=(), score=None
    )
