"""Starting or resuming a job, and saying how it ended."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec

from assay.core.encoding import to_json
from assay.core.errors import CallError, ExitCode, InputError
from assay.core.files.writing import write_json_file
from assay.core.fingerprints import differences
from assay.core.threads import block_on
from assay.models.model import Model
from assay.runtime.scheduler import all_of
from assay.runtime.session import Session, Setup, open_session
from assay.solve.checkpoint import (
    PARTIAL_FILE,
    RESULT_FILE,
    Checkpoint,
    ModelUse,
    Terms,
    open_checkpoint,
)
from assay.solve.monolith import ask_whole
from assay.solve.options import Options
from assay.solve.pins import Inputs, refuse_changes
from assay.solve.proposer import Proposer
from assay.solve.report import Report, Status, Unsolved
from assay.solve.rounds import Rounds
from assay.solve.steps import Steps
from assay.solve.task import HasMonolith, Task

_DEFAULTS = Options()
_SECONDS_BETWEEN_WRITES = 1
_WORK_FOR_EACH_WRITE = 30  # Times as long as the last write took, so that a big job stays linear.


class Ended(Protocol):
    @property
    def exit_code(self) -> ExitCode: ...


Result = TypeVar("Result", bound=Ended)
Work = Callable[[Session, Any, Model, Path, Options], Awaitable[Result]]


async def run_job(
    session: Session, task: Task, model: Model, folder: Path, options: Options = _DEFAULTS
) -> Report:
    """Work the job in `folder`, from where it stands, as far as `options` allow.

    A pause, a stuck step and a failing server are told by the report, whose `state` holds all that
    was accepted. InputError is raised for changed inputs, or if another process has the job.
    The session's exit code is left to the caller.
    """
    given = task.inputs()
    session = session.reading(given.values() if isinstance(given, Mapping) else map(Path, given))
    inputs = Inputs(task)
    with open_checkpoint(folder, terms_of(task, inputs, options)) as checkpoint:
        return await _Run(session, task, inputs, model, checkpoint, options).finish()


async def solve_async(
    task: Task,
    folder: Path | str,
    model: str | None = None,
    options: Options = _DEFAULTS,
    setup: Setup | None = None,
) -> Report:
    """`run_job` in a session of its own. Without `model`, the role `default` is used."""
    setup = setup or Setup(concurrency=options.concurrency)
    return await in_own_session(run_job, task, Path(folder), model, options, setup)


async def in_own_session(
    work: Work[Result], task: Task, folder: Path, model: str | None, options: Options, setup: Setup
) -> Result:
    async with open_session("solve", setup) as session:
        result = await work(session, task, session.model(model), folder, options)
        session.exit_code = result.exit_code
    return result


def solve(
    task: Task,
    folder: Path | str,
    model: str | None = None,
    options: Options = _DEFAULTS,
    setup: Setup | None = None,
) -> Report:
    """`solve_async`, for code that blocks."""
    return block_on(solve_async(task, folder, model, options, setup))


def terms_of(task: Task, inputs: Inputs, options: Options) -> Terms:
    is_monolith = options.strategy == "monolith"
    if is_monolith and not isinstance(task, HasMonolith):
        raise InputError("The strategy `monolith` needs a task with a `monolith()` method.")
    kind = type(task).__name__ if inputs.may_change and not is_monolith else ""
    return Terms(inputs.pins, is_monolith, kind)


def models_of(session: Session, model: Model, options: Options) -> list[Model]:
    return [model, session.models.get(options.escalate_to)] if options.escalate_to else [model]


def _as_json(value: object) -> object:
    """For what has no JSON form of its own, such as the state itself, or a path."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


def _shown(value: object) -> msgspec.Raw:
    """A verifier may keep any object, and showing it must neither use it up nor end the job."""
    try:
        return msgspec.Raw(to_json(value))
    except (TypeError, ValueError, RecursionError):
        return msgspec.Raw(to_json(ascii(value)))


def _write(path: Path, value: object) -> None:
    write_json_file(path, msgspec.Raw(msgspec.json.encode(value, enc_hook=_as_json)))


class _Run:
    def __init__(
        self,
        session: Session,
        task: Task,
        inputs: Inputs,
        model: Model,
        checkpoint: Checkpoint,
        options: Options,
    ) -> None:
        self._inputs = inputs
        self._session = session
        self._task = task
        self._models = models_of(session, model, options)
        self._checkpoint = checkpoint
        self._options = options
        self._steps = Steps(task, inputs, checkpoint)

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
            rounds = await self._work()
            if self._steps.pending():
                if rounds.fault:
                    raise rounds.fault
                checkpoint.job.ended_stuck = not rounds.pause
                checkpoint.commit()
                return self._report("paused" if rounds.pause else "stuck", detail=rounds.pause)
        then, now = self._inputs.pins, Inputs(self._task).pins
        if self._inputs.may_change and (changes := differences(then, now)):
            raise InputError(f"While the job ran, {changes}. Run it again to redo those steps.")
        refuse_changes(then, now, checkpoint.folder)
        result = self._task.result(self._steps.state)
        _write(checkpoint.folder / RESULT_FILE, result)
        (checkpoint.folder / PARTIAL_FILE).unlink(missing_ok=True)
        return self._report("complete", result=result)

    async def _work(self) -> Rounds:
        """However it ends, an unfinished job leaves what it has accepted for users to read."""
        ended = asyncio.Event()

        async def work() -> None:
            await rounds.work(self._session.observer)
            ended.set()

        async def keep_writing() -> None:
            took, written = 0.0, self._checkpoint.this_run.calls
            while not ended.is_set():
                wait = max(_SECONDS_BETWEEN_WRITES, took * _WORK_FOR_EACH_WRITE)
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), wait)
                if not ended.is_set() and written < (calls := self._checkpoint.this_run.calls):
                    began = time.monotonic()
                    self._write_partial()
                    took, written = time.monotonic() - began, calls

        try:
            proposers = await self._proposers()
            rounds = Rounds(self._task, self._steps, self._checkpoint, self._options, proposers)
            await all_of([work(), keep_writing()])
        finally:
            self._write_partial()
        return rounds

    def _write_partial(self) -> None:
        if not (pending := self._steps.pending()):
            return
        state, stuck = self._steps.state, self._stuck(pending)
        own = getattr(self._task, "partial_result", None)
        accepted = own(state, stuck) if own else {k: _shown(v) for k, v in state.items()}
        document = {"partial": True, "pending": len(pending), "stuck": stuck, "accepted": accepted}
        _write(self._checkpoint.folder / PARTIAL_FILE, document)

    def _stuck(self, pending: list[str]) -> tuple[Unsolved, ...]:
        return tuple(
            Unsolved(record.step, record.tries, record.reason, record.cause)
            for record in map(self._checkpoint.record_of, pending)
            if record.strikes >= self._options.max_tries
        )

    async def _proposers(self) -> list[Proposer]:
        checkpoint, state = self._checkpoint, self._steps.state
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
            retried = [r for r in checkpoint.steps.values() if r.strikes and r.step not in state]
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
            stuck=self._stuck(pending),
            first_tries={
                r.step: r.tries == 1 and r.step in self._steps.state for r in records if r.tries
            },
            **ending,
        )
