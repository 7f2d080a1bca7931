"""Trials: cases that are measured by code of ours, then stored and shown as a suite's are."""

import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Literal, Self

from assay.core.encoding import digest
from assay.core.errors import CallError, Cause
from assay.core.fingerprints import fingerprint
from assay.ledger.records import CaseRecord, CheckResult, SampleRecord, SuiteRules, Usage
from assay.ledger.tables import RUNS
from assay.ledger.writer import Writer
from assay.runtime.scheduler import side_by_side
from assay.runtime.session import Session, model_record
from assay.runtime.tally import CaseTally


@dataclass(frozen=True, slots=True)
class Measurement:
    outcome: Literal["pass", "fail", "skip"]  # A skip had nothing to be tried on.
    reason: str  # One line on what was found.
    score: float | None = None
    shown: str = ""  # What was looked at, for `assay show` and the report page.

    @classmethod
    def of(cls, passed: bool, reason: str, score: float | None = None, shown: str = "") -> Self:
        return cls("pass" if passed else "fail", reason, score, shown)


@dataclass(frozen=True, kw_only=True)
class Trial:
    id: str
    expected: str  # What would pass, in words that follow "expected".
    # Its session's calls join the case's trace and tape. A CallError makes the case an error.
    measure: Callable[[Session], Awaitable[Measurement]]
    model: str | None = None  # If it cannot be reached, the case skips unmeasured.
    basis: object = None  # What else the result rests on, so that a trend shows a change of it.
    tags: tuple[str, ...] = ()
    suite: str | None = None  # By default, the run's first.


async def run_trials(
    session: Session,
    suites: Sequence[SuiteRules],
    trials: Sequence[Trial],
    *,
    label: str = "Samples",
    at_once: int = 1,
    is_over: Callable[[], bool] = lambda: False,
) -> None:
    """Fill the session's run: first the trials of no model, then each model's, in order.

    The caller finishes the run. Trials that are left when `is_over` says so are not stored.
    """
    record, writer = session.record, Writer(session.ledger)
    models = list(dict.fromkeys([None, *(trial.model for trial in trials)]))
    absent = await _describe(session, suites, trials)

    async def run_one(numbered: tuple[int, Trial]) -> None:
        position, trial = numbered
        tally = CaseTally(_case_of(trial, position, session))
        sample = SampleRecord(
            run=tally.record.run, position=position, repeat=1, seed=0, at=time.time(), usage=Usage()
        )
        if error := absent.get(trial.model):
            sample.outcome = "skip" if error.cause is Cause.UNREACHABLE else "error"
            sample.cause, sample.detail = error.cause, error.detail
        else:
            key = tally.record.suite, trial.id, trial.model, None
            await _measure(trial, session.for_sample(key, sample), sample)
        tally.count(sample)
        record.counts[str(sample.outcome)] = record.counts.get(str(sample.outcome), 0) + 1
        writer.add(tally.record, sample)
        await writer.commit()
        advance(1)

    ordered = sorted(enumerate(trials, 1), key=lambda pair: models.index(pair[1].model))
    with session.observer.progress(label, len(trials)) as advance:
        for model, turn in groupby(ordered, lambda pair: pair[1].model):
            await side_by_side(takewhile(lambda _: not is_over(), turn), run_one, at_once)
            if model and model != models[-1]:  # The next model needs its memory.
                await session.models.get(model).close()


async def _describe(
    session: Session, suites: Sequence[SuiteRules], trials: Iterable[Trial]
) -> dict[str | None, CallError]:
    """Store what the run is made of. Returns why each model that is not to be had is not."""
    record = session.record
    record.suites = list(suites)
    by_name = {suite.name: suite for suite in suites}
    absent: dict[str | None, CallError] = {}
    for trial in trials:
        suite, model = by_name[trial.suite or suites[0].name], trial.model
        suite.planned += 1
        if not model or model in suite.models:
            continue
        suite.models.append(model)
        try:
            record.models[model] = model_record(await session.identify(model, suite.name))
        except CallError as error:
            if not session.replays(suite.name):  # A replay says so at the first call, if any.
                absent[model] = error
    session.ledger.save(RUNS, record)
    return absent


def _case_of(trial: Trial, position: int, session: Session) -> CaseRecord:
    suite, asked = trial.suite or session.record.suites[0].name, digest(trial.basis)
    model = session.record.models.get(trial.model or "")
    return CaseRecord(
        run=session.journal.run,
        position=position,
        suite=suite,
        id=trial.id,
        prompt=None,
        model=trial.model,
        tier="stable",
        tags=trial.tags,
        request_digest=asked,
        fingerprint=fingerprint(model.identity if model else "", asked),
        grading_digest=digest(trial.expected),
        repeats=1,
        needed=1,
        source="tape" if session.replays(suite) else "live",
    )


async def _measure(trial: Trial, session: Session, sample: SampleRecord) -> None:
    sample.usage = session.spent
    try:
        found = await trial.measure(session)
    except CallError as error:
        sample.outcome, sample.cause, sample.detail = "error", error.cause, error.detail
        return
    sample.outcome, sample.score = found.outcome, found.score
    sample.output, sample.finish = found.shown or found.reason, "stop"
    if found.outcome == "skip":
        sample.cause, sample.detail = Cause.NO_TEST_INPUT, found.reason
    else:
        check = CheckResult("evaluation", found.outcome, trial.expected, found.reason, found.score)
        sample.checks = (check,)
