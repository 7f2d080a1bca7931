"""A run from start to finish: plan it, identify its models, carry it out, decide it."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, closing

import msgspec

from assay.core.encoding import to_json
from assay.core.errors import UNANSWERED, ExitCode, InputError
from assay.evals.comparison.sides import Side
from assay.evals.results.run import StoredRun
from assay.evals.results.slices import SLICED_BY
from assay.evals.running.baseline import admit_baseline
from assay.evals.running.execution import Execution
from assay.evals.running.gate import confirm_falls, hold_to_baseline, open_gate
from assay.evals.running.options import RunOptions, Selection
from assay.evals.running.plan import Plan
from assay.evals.running.race import Race
from assay.evals.running.resuming import pin_surroundings, run_to_resume
from assay.evals.running.reuse import judge_fingerprint
from assay.evals.running.sampling import LiveSampler, Sampler, StoredSampler
from assay.evals.suite import LoadedSuite
from assay.ledger.database import Ledger
from assay.ledger.queries import reopen_samples
from assay.ledger.records import RunRecord
from assay.ledger.runs import finish_run
from assay.ledger.variables import store_variables
from assay.runtime.session import Session, Setup

_ALREADY_FINISHED = (
    "--resume found this run finished. Only calls that an outage spoiled were made again, and "
    "the other results are its old ones."
)


_USUAL = RunOptions()


async def run_suites(
    setup: Setup,
    suites: Iterable[LoadedSuite],
    selection: Selection,
    record: RunRecord,
    options: RunOptions = _USUAL,
    *,
    answers_of: RunRecord | None = None,
    then: Callable[[Execution], Awaitable[None]] | None = None,
) -> StoredRun:
    """With `answers_of`, that run's stored answers are graded, and nothing is asked again."""
    async with AsyncExitStack() as stack:
        session = await stack.enter_async_context(Session(setup))
        plan = stack.enter_context(closing(Plan(suites, selection, session)))
        plan.require_slices(options.by)
        race = Race(plan, selection, options) if selection.race else None
        ledger, baseline = session.ledger, None
        if options.baseline is not None:
            baseline = admit_baseline(ledger, options.baseline, plan, selection)
        record.warnings = await _prepare(session, plan)
        sampler: Sampler = LiveSampler(session)
        if answers_of:
            sampler = StoredSampler(session, answers_of, plan.jobs())
        await _describe(session, record, plan, selection, sampler)
        earlier = _earlier_run(session, record, baseline) if options.resume else None
        if earlier and plan.has_local_target:
            raise InputError(
                f"Cannot resume {earlier.name}: its target is a callable, and nothing shows "
                "whether that has changed. Run it afresh, or name it as file.py:function."
            )
        record = earlier or record
        stack.enter_context(session.running(record))
        pin_surroundings(session)
        if earlier:
            reopen_samples(ledger, session.journal.run, UNANSWERED)
        store_variables(ledger, session.journal.run, plan.variables())
        if options.by:
            SLICED_BY.put(ledger, record.name, options.by)
        open_gate(ledger, record, baseline)
        setup.observer.began(record.name)
        execution = Execution(session, plan, selection, sampler)
        await execution.carry_out(resuming=earlier is not None, race=race)
        if baseline:
            await confirm_falls(ledger, baseline, execution)
        if then:
            await then(execution)
        result = StoredRun(setup.config.state_dir, record)
        record.counts = result.counts
        if session.tapes:
            from assay.evals.tapes.recording import save_recordings

            save_recordings(session, result)
        finish_run(ledger, record, _decide(ledger, result, baseline, options.allow_offline))
        return result.by(options.by)


def _decide(
    ledger: Ledger, result: StoredRun, baseline: Side | None, allow_offline: bool
) -> ExitCode:
    if baseline is None:
        return result.summary.exit_code(allow_offline)
    return hold_to_baseline(ledger, baseline, result, allow_offline).exit_code


def _earlier_run(session: Session, record: RunRecord, baseline: Side | None) -> RunRecord | None:
    earlier = run_to_resume(session, record)
    if earlier and baseline and earlier.name == baseline.run.name:
        raise InputError(
            f"--resume would continue {earlier.name}, which is the baseline itself. "
            "Name an earlier run as the baseline, or leave out --resume."
        )
    session.observer.notice(
        f"Resuming {earlier.name}." if earlier else "There is no run to resume. Starting one."
    )
    if earlier and earlier.finished:
        earlier.warnings = [*record.warnings, _ALREADY_FINISHED]
    return earlier


async def _prepare(session: Session, plan: Plan) -> list[str]:
    """Do what must come before any call. Returns warnings."""
    if any(suite.tape for suite in plan.suites):
        from assay.evals.tapes.recording import open_tapes

        open_tapes(session, plan.suites)
    for check in plan.check_kinds.values():
        await check.prepare(session)
    targets = plan.versioned_targets.values()
    warnings = [await target.compare_version(session) for target in targets]
    return [*plan.warnings, *filter(None, warnings)]


async def _describe(
    session: Session, record: RunRecord, plan: Plan, selection: Selection, sampler: Sampler
) -> None:
    record.options = msgspec.json.decode(to_json(selection))
    record.plan, record.suites = plan.digest, plan.suites
    for reference, suite in plan.users.items():
        # A judge speaks now, even of an earlier run's answers.
        is_asked = any(turn.model == reference for turn in plan.turns)
        source = sampler if is_asked else LiveSampler(session)
        if model := await source.identify(reference, suite.name):
            record.models[reference] = model
            if reference in plan.judges:
                model.as_judge = judge_fingerprint(session, reference, model.identity)
