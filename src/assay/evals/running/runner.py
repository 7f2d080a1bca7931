"""A run from start to finish: plan it, identify its models, carry it out, decide it."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from assay.core.config import Config
from assay.core.encoding import to_json
from assay.core.errors import ExitCode, InputError, likely_meant
from assay.core.observer import Observer
from assay.evals.comparison.gate import admit_baseline, hold_to_baseline
from assay.evals.comparison.records import GATES
from assay.evals.comparison.sides import Side
from assay.evals.extensions import Extensions
from assay.evals.formats.discovery import load_suites
from assay.evals.results.run import RunResult
from assay.evals.running.bench import Bench
from assay.evals.running.execution import Execution
from assay.evals.running.options import Conduct, Selection
from assay.evals.running.plan import Plan
from assay.evals.running.resuming import UNANSWERED, run_to_resume
from assay.evals.running.sampling import LiveSampler, Sampler, StoredSampler
from assay.evals.suite import Suite
from assay.ledger.database import Ledger
from assay.ledger.queries import reopen_samples
from assay.ledger.records import RunRecord
from assay.ledger.runs import find_run, finish_run, new_run, working_on
from assay.models.pool import BackendOpener, ModelPool, open_backend

_ALREADY_FINISHED = (
    "--resume found this run finished. Only calls that an outage spoiled were made again, and "
    "the other results are its old ones."
)


@dataclass(frozen=True, kw_only=True)
class Runner:
    config: Config
    observer: Observer = field(default_factory=Observer)
    conduct: Conduct = field(default_factory=Conduct)
    extensions: Extensions = field(default_factory=Extensions)
    opener: BackendOpener = open_backend

    async def run(self, paths: Sequence[Path], selection: Selection) -> RunResult:
        record = new_run("run", paths=[str(path.resolve()) for path in paths])
        return await self.run_suites(self.load(paths), selection, record)

    async def regrade(self, name: str | None, model: str | None, judge: str | None) -> RunResult:
        """Apply the suites' present checks to a run's stored answers, as a new run."""
        with Ledger(self.config.state_dir, create=False) as ledger:
            original = find_run(ledger, name, of_suites=True)
        if not original.suites:
            raise InputError(f"The run {original.name} holds no answers to grade.")
        if not original.paths:
            raise InputError(
                f"The run {original.name} has no suite file whose checks could change."
            )
        options = original.options | {"changed": False, "tape": None}
        if judge:
            options["judge_model"] = judge
        if model:
            if model not in original.models:
                advice = likely_meant(model, original.models)
                raise InputError(f"The run {original.name} has no answers of {model}. {advice}")
            options["models"] = [model]
        selection = msgspec.convert(options, Selection)
        suites = self.load([Path(path) for path in original.paths])
        record = new_run("regrade", paths=original.paths)
        return await self.run_suites(
            suites, selection, record, lambda bench: StoredSampler(bench, original)
        )

    def load(self, paths: Sequence[Path]) -> Iterable[Suite]:
        return load_suites(paths, self.config.root, self.extensions)

    async def run_suites(
        self,
        suites: Iterable[Suite],
        selection: Selection,
        record: RunRecord,
        make_sampler: Callable[[Bench], Sampler] = LiveSampler,
        then: Callable[[Execution], Awaitable[None]] | None = None,
    ) -> RunResult:
        conduct = self.conduct
        pool = ModelPool(
            self.config,
            self.observer,
            yes=conduct.yes,
            concurrency=conduct.concurrency,
            opener=self.opener,
        )
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(pool)
            plan = stack.enter_context(closing(Plan(suites, selection, pool, self.extensions)))
            ledger = stack.enter_context(Ledger(self.config.state_dir))
            baseline = None
            if conduct.baseline is not None:
                baseline = admit_baseline(ledger, conduct.baseline, plan, selection)
            bench = Bench(pool, ledger, conduct.concurrency)
            stack.push_async_callback(bench.close)
            record.warnings = await _prepare(plan, bench)
            sampler = make_sampler(bench)
            await _describe(record, plan, selection, sampler)
            earlier = self._earlier_run(ledger, record, baseline)
            if earlier and earlier.finished:
                earlier.warnings = [*record.warnings, _ALREADY_FINISHED]
            record = earlier or record
            number = stack.enter_context(working_on(ledger, record))
            if earlier:
                reopen_samples(ledger, number, UNANSWERED)
                GATES.forget(ledger, record.name)
            self.observer.began(record.name)
            execution = Execution(plan, record, selection, sampler, bench)
            await execution.carry_out(resuming=earlier is not None)
            if then:
                await then(execution)
            result = RunResult(self.config.state_dir, record)
            record.counts = result.counts
            if selection.tape == "record":
                from assay.evals.tapes.recording import save_recordings

                save_recordings(bench.decks, result, self.observer)
            finish_run(ledger, record, self._decide(ledger, result, baseline))
            return result

    def _decide(self, ledger: Ledger, result: RunResult, baseline: Side | None) -> ExitCode:
        if baseline is None:
            return result.summary.exit_code(self.conduct.allow_offline)
        gate = hold_to_baseline(ledger, baseline, result, self.conduct.allow_offline)
        GATES.put(ledger, result.name, gate)
        return gate.exit_code

    def _earlier_run(
        self, ledger: Ledger, record: RunRecord, baseline: Side | None
    ) -> RunRecord | None:
        if not self.conduct.resume:
            return None
        earlier = run_to_resume(ledger, record)
        if earlier and baseline and earlier.name == baseline.run.name:
            raise InputError(
                f"--resume would continue {earlier.name}, which is the baseline itself. "
                "Name an earlier run as the baseline, or leave out --resume."
            )
        self.observer.notice(
            f"Resuming {earlier.name}." if earlier else "There is no run to resume. Starting one."
        )
        return earlier


async def _prepare(plan: Plan, bench: Bench) -> list[str]:
    """Do what must come before any call. Returns warnings."""
    if any(suite.tape for suite in plan.suites):
        from assay.evals.tapes.recording import open_decks

        bench.decks = open_decks(plan.suites, bench.models.observer)
    for check in plan.check_kinds.values():
        await check.prepare(bench)
    warnings = [await target.compare_version(bench) for target in plan.versioned_targets.values()]
    return [warning for warning in warnings if warning]


async def _describe(record: RunRecord, plan: Plan, selection: Selection, sampler: Sampler) -> None:
    record.options = msgspec.json.decode(to_json(selection))
    record.plan, record.suites = plan.digest, plan.suites
    for reference, suite in plan.users.items():
        if model := await sampler.identify(reference, suite.name):
            record.models[reference] = model
