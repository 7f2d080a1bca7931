"""Running an evaluation as a suite, which gives it the ledger, reports, trends and tapes."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from assay.core.encoding import digest
from assay.core.errors import CallError, Cause
from assay.core.files.place import Place
from assay.core.templates.rendering import Variables
from assay.evals.cases.case import Case, ModelChoice, TargetTemplate
from assay.evals.cases.folder import Folder
from assay.evals.checks.base import Answer, Check
from assay.evals.results.metrics import METRICS
from assay.evals.results.run import RunResult
from assay.evals.running.bench import Bench
from assay.evals.running.execution import Execution
from assay.evals.running.jobs import Job
from assay.evals.running.options import Selection
from assay.evals.running.runner import Runner
from assay.evals.running.sampling import LiveSampler
from assay.evals.suite import Suite
from assay.evals.targets.base import Target
from assay.ledger.records import CheckResult, SampleRecord, SuiteRules
from assay.ledger.runs import new_run
from assay.models.records import Fault, Reply
from assay.models.tapes.files import TapeMode
from assay.qualify.evaluation import Evaluation, Trial


async def evaluate(evaluation: Evaluation, runner: Runner, tape: TapeMode | None) -> RunResult:
    with evaluation.cleanup:
        trials = _Trials({(trial.id, trial.model): trial for trial in evaluation.trials()})
        suite = _suite_of(f"eval-{evaluation.name}", trials.by_case.values(), runner)

        def make_sampler(bench: Bench) -> LiveSampler:
            bench.shared[_Trials] = trials
            return LiveSampler(bench)

        async def store_metrics(execution: Execution) -> None:
            METRICS.put(execution.bench.ledger, execution.run.name, evaluation.metrics())

        record = new_run(f"eval {evaluation.name}")
        result = await runner.run_suites(
            [suite], Selection(tape=tape), record, make_sampler, store_metrics
        )
        evaluation.conclude(result, runner.observer.notice)
        return result


@dataclass
class _Trials:
    by_case: dict[tuple[str, str | None], Trial]
    # `-j` is for the calls within a trial. The trials themselves build on each other.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class _Measure(Target, frozen=True, tag="evaluation"):
    concurrency: ClassVar[int] = 1

    basis: str

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        return cls(written["basis"])

    async def ask(self, job: Job, sample: SampleRecord, bench: Bench) -> Reply | Fault:
        trials: _Trials = bench.shared[_Trials]
        session = bench.session_for(job, sample)
        reply = Reply(usage=session.spent, finish="stop")
        try:
            async with trials.turn:
                finding = await trials.by_case[job.id, job.model].measure(session)
        except CallError as error:
            return Fault(error.cause, error.detail, reply)
        reply.text = finding.shown or finding.reason
        if finding.outcome == "skip":
            sample.outcome, sample.cause = "skip", Cause.NO_TEST_INPUT
            sample.detail = finding.reason
        else:
            passed = finding.outcome == "pass"
            sample.evidence = {"passed": passed, "reason": finding.reason, "score": finding.score}
        return reply


class _MeasureWithModel(_Measure, frozen=True, tag="evaluation with a model"):
    uses_model: ClassVar[bool] = True


class _AsExpected(Check, frozen=True, tag="evaluation"):
    words: str

    def expected(self) -> str:
        return self.words

    async def grade(self, answer: Answer) -> CheckResult:
        return self.verdict(**answer.sample.evidence or {})


def _suite_of(name: str, trials: Iterable[Trial], runner: Runner) -> Suite:
    # No such file exists. Its name places the tape, as tapes/NAME.jsonl in the project.
    root = runner.config.root
    place, folder = Place(Path(root, name)), Folder(root, root, runner.extensions)

    def case_of(trial: Trial) -> Case:
        kind = _MeasureWithModel if trial.model else _Measure
        return Case(
            place=place,
            id=trial.id,
            tags=trial.tags,
            models=ModelChoice((trial.model,), place) if trial.model else None,
            target=TargetTemplate(kind, {"basis": digest(trial.basis)}, place, folder),
            checks=(_AsExpected(trial.expected),),
        )

    rules = SuiteRules(name=name, path=str(place.path))
    return Suite(rules, Case(place=place), [*map(case_of, trials)], set())
