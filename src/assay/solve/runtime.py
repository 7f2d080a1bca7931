"""Starting or resuming a job, and saying how it ended."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from assay.core.errors import CallError, InputError
from assay.core.files.writing import replacing
from assay.core.threads import block_on
from assay.models.model import Model
from assay.runtime.session import Session, Setup, open_session
from assay.solve.checkpoint import RESULT_FILE, Checkpoint, ModelUse, Terms, open_checkpoint
from assay.solve.monolith import ask_whole
from assay.solve.options import Options
from assay.solve.pins import pin, refuse_changes
from assay.solve.proposer import Proposer
from assay.solve.report import Report, Status, Unsolved
from assay.solve.rounds import Rounds
from assay.solve.steps import Steps
from assay.solve.task import HasMonolith, Task

_DEFAULTS = Options()


async def run_job(
    session: Session, task: Task, model: Model, folder: Path, options: Options = _DEFAULTS
) -> Report:
    """Work the job in `folder`, from where it stands, as far as `options` allow.

    A pause, a stuck step and a failing server are told by the report, whose `state` holds all that
    was accepted. InputError is raised for changed inputs, or if another process has the job.
    The session's exit code is left to the caller.
    """
    inputs = task.inputs()
    session = session.reading(inputs.values() if isinstance(inputs, Mapping) else map(Path, inputs))
    with open_checkpoint(folder, terms_of(task, options)) as checkpoint:
        return await _Run(session, task, model, checkpoint, options).finish()


async def solve_async(
    task: Task,
    folder: Path | str,
    model: str | None = None,
    options: Options = _DEFAULTS,
    setup: Setup | None = None,
) -> Report:
    """`run_job` in a session of its own. Without `model`, the role `default` is used."""
    setup = setup or Setup(concurrency=options.concurrency)
    async with open_session("solve", setup) as session:
        report = await run_job(session, task, session.model(model), Path(folder), options)
        session.exit_code = report.exit_code
    return report


def solve(
    task: Task,
    folder: Path | str,
    model: str | None = None,
    options: Options = _DEFAULTS,
    setup: Setup | None = None,
) -> Report:
    """`solve_async`, for code that blocks."""
    return block_on(solve_async(task, folder, model, options, setup))


def terms_of(task: Task, options: Options) -> Terms:
    is_monolith = options.strategy == "monolith"
    if is_monolith and not isinstance(task, HasMonolith):
        raise InputError("The strategy `monolith` needs a task with a `monolith()` method.")
    return Terms(inputs=pin(task), is_monolith=is_monolith)


def models_of(session: Session, model: Model, options: Options) -> list[Model]:
    return [model, session.models.get(options.escalate_to)] if options.escalate_to else [model]


def _as_json(value: object) -> object:
    """For what has no JSON form of its own, such as the state itself, or a path."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


class _Run:
    def __init__(
        self, session: Session, task: Task, model: Model, checkpoint: Checkpoint, options: Options
    ) -> None:
        self._session = session
        self._task = task
        self._models = models_of(session, model, options)
        self._checkpoint = checkpoint
        self._options = options
        self._steps = Steps(task, checkpoint)

    async def finish(self) -> Report:
        try:
            if self._checkpoint.terms.is_monolith and isinstance(self._task, HasMonolith):
                proposer, *_ = await self._proposers()
                text = await ask_whole(self._task, self._checkpoint, proposer)
                return self._report("complete", result=text)
            return await self._step_by_step()
        except CallError as error:
            return self._report("error", detail=error.detail, cause=error.cause)

    async def _step_by_step(self) -> Report:
        checkpoint, observer = self._checkpoint, self._session.observer
        await self._steps.restore(observer)
        if self._steps.pending():
            # It would pass for the result of steps that no longer stand.
            (checkpoint.folder / RESULT_FILE).unlink(missing_ok=True)
            proposers = await self._proposers()
            rounds = Rounds(self._task, self._steps, checkpoint, self._options, proposers)
            await rounds.work(observer)
            if self._steps.pending():
                if rounds.fault:
                    raise rounds.fault
                checkpoint.job.ended_stuck = not rounds.pause
                checkpoint.commit()
                return self._report("paused" if rounds.pause else "stuck", detail=rounds.pause)
        refuse_changes(checkpoint.terms.inputs, pin(self._task), checkpoint.folder)
        result = self._task.result(self._steps.state)
        document = msgspec.json.format(msgspec.json.encode(result, enc_hook=_as_json))
        with replacing(checkpoint.folder / RESULT_FILE) as file:
            file.write(f"{document.decode()}\n")
        return self._report("complete", result=result)

    async def _proposers(self) -> list[Proposer]:
        checkpoint = self._checkpoint
        proposers = [
            Proposer(
                self._session,
                model,
                await model.probe(),
                self._options,
                count=lambda spent: checkpoint.commit(spent=spent),
            )
            for model in self._models
        ]
        has_new_model = self._note_model(proposers[0])
        retried = []
        if has_new_model or checkpoint.job.ended_stuck:
            retried = [r for r in checkpoint.steps.values() if r.strikes]
        for record in retried:
            record.strikes = 0
        checkpoint.job.ended_stuck = False
        checkpoint.commit(*retried)
        return proposers

    def _note_model(self, proposer: Proposer) -> bool:
        """Whether the job had another model until now."""
        job = self._checkpoint.job
        now = ModelUse(proposer.reference, proposer.info.identity, job.tally.rounds + 1)
        last = job.models[-1] if job.models else None
        if last and (last.reference, last.identity) == (now.reference, now.identity):
            return False
        job.models.append(now)
        if last:
            to = "other weights" if last.reference == now.reference else now.reference
            summary = f"The job's model has changed from {last.reference} to {to}."
            self._session.observer.notice(summary)
            self._session.journal.note("model change", summary=summary, before=last, after=now)
        return last is not None

    def _report(self, status: Status, **ending: Any) -> Report:
        checkpoint = self._checkpoint
        records = [] if checkpoint.terms.is_monolith else checkpoint.steps.values()
        pending = [] if checkpoint.terms.is_monolith else self._steps.pending()
        return Report(
            status=status,
            folder=checkpoint.folder,
            strategy=self._options.strategy,
            total=checkpoint.job.tally,
            this_run=checkpoint.this_run,
            models=checkpoint.job.models,
            state=self._steps.state,
            pending=len(pending),
            stuck=tuple(
                Unsolved(record.step, record.tries, record.reason, record.cause)
                for record in map(checkpoint.record_of, pending)
                if record.strikes >= self._options.max_tries
            ),
            first_tries={
                r.step: r.tries == 1 and r.step in self._steps.state for r in records if r.tries
            },
            **ending,
        )
