"""Running an evaluation, with the ledger, reports, trends and tapes that a suite has."""

from assay.evals.results.metrics import METRICS
from assay.evals.results.run import RunResult
from assay.evals.tapes.recording import open_tapes, save_recordings
from assay.ledger.records import SuiteRules
from assay.ledger.runs import finish_run, new_run
from assay.qualify.evaluation import Evaluation
from assay.runtime.session import Session, Setup
from assay.runtime.trials import run_trials


async def evaluate(evaluation: Evaluation, setup: Setup, allow_offline: bool = False) -> RunResult:
    suites = [SuiteRules(name=f"eval-{evaluation.name}", path="", tape=setup.tape_mode)]
    result = RunResult(setup.config.state_dir, new_run(f"eval {evaluation.name}"))
    with evaluation.cleanup:
        trials = evaluation.trials()
        async with Session(setup) as session:
            for model in filter(None, (trial.model for trial in trials)):
                session.models.get(model)  # A bad reference leaves no run behind.
            open_tapes(session, suites)
            with session.running(result.record):
                setup.observer.began(result.name)
                # One at a time, as they build on each other. `-j` is for the calls within one.
                await run_trials(session, suites, trials)
                METRICS.put(session.ledger, result.name, evaluation.metrics())
                save_recordings(session, result)
                result.record.counts = result.counts
                finish_run(session.ledger, result.record, result.summary.exit_code(allow_offline))
        evaluation.conclude(result, setup.observer.notice)
    return result
