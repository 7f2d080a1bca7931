"""The one way in which a proposal becomes state, when it is new and when it is read back."""

import inspect
from collections.abc import Iterable
from copy import deepcopy
from types import MappingProxyType
from typing import Any

from assay.core.encoding import count_of, shorten
from assay.core.errors import AssayError, InputError
from assay.core.observer import Observer
from assay.models.schemas import read_schema, violation
from assay.runtime.loop import Rejected
from assay.solve.checkpoint import Checkpoint, StepRecord, Tally
from assay.solve.pins import Inputs
from assay.solve.task import State, Task


def checked_schema(task: Task, step: str) -> dict[str, Any] | None:
    schema = task.schema(step)
    try:
        return None if schema is None else read_schema(schema)
    except ValueError as error:
        raise InputError(f"The schema of the step {step!r}: {error}") from None


class Steps:
    def __init__(self, task: Task, inputs: Inputs, checkpoint: Checkpoint) -> None:
        self._task = task
        self._inputs = inputs
        self._checkpoint = checkpoint
        self._after = getattr(task, "steps_after", None)
        self._values: dict[str, Any] = {}
        self.state: State = MappingProxyType(self._values)

    def pending(self) -> list[str]:
        return self._open(self._task.pending(self.state))

    def after(self, step: str) -> list[str]:
        """The steps that can be asked now that this one is accepted."""
        return self._open([step]) if step in self._values else []

    def _open(self, steps: Iterable[str]) -> list[str]:
        found: dict[str, None] = {}
        for step in steps:
            if not isinstance(step, str):
                raise InputError(f"A step's name must be text, but `pending` gave {step!r}.")
            if step not in self._values:
                found[step] = None
            elif self._after:
                found |= dict.fromkeys(self._open(self._after(step, self.state)))
        return list(found)

    def record_of(self, step: str) -> StepRecord:
        """For a try. Rejections count only while the step's inputs stay the same."""
        record, reads = self._checkpoint.record_of(step), self._inputs.read_by(step)
        if reads != self._was_shown(record):
            record = self._checkpoint.steps[step] = StepRecord(step)
        record.reads = reads
        return record

    def _was_shown(self, record: StepRecord) -> tuple[str, ...]:
        return record.reads or self._inputs.read_by(record.step, self._checkpoint.terms.inputs)

    async def verify(self, step: str, proposal: Any, probabilities: dict[str, float] | None) -> Any:
        """The verifier gets a copy, so that what is stored is what the model said."""
        more = [probabilities] if probabilities else []
        value = self._task.verify(step, deepcopy(proposal), self.state, *more)
        value = await value if inspect.isawaitable(value) else value
        is_error = issubclass(value if isinstance(value, type) else type(value), BaseException)
        if value is False or is_error:  # Meant as a no, it would otherwise be kept as a yes.
            raise AssayError(
                f"`verify` returned {shorten(repr(value))} for the step {step!r}, so nothing was "
                "accepted. To reject, raise Rejected(reason). To keep such a value, wrap it in a "
                "dict or a tuple."
            )
        return value

    def accept(self, record: StepRecord, value: Any) -> None:
        record.tries += 1
        record.position = self._checkpoint.job.tally.accepted
        record.strikes, record.feedback, record.reason, record.cause = 0, [], "", None
        self._checkpoint.commit(record, spent=Tally(accepted=1))
        self._keep(record, value)

    def _keep(self, record: StepRecord, value: Any) -> None:
        self._values[record.step] = value
        record.proposal = record.probabilities = None  # They are needed again only on a resume.

    async def restore(self, observer: Observer) -> None:
        """Verify the stored steps again, in their order.

        One that fails stays out of the state, but in the store until another proposal is accepted:
        the fault may be in a verifier that was just edited.
        """
        stored = [r for r in self._checkpoint.steps.values() if r.position is not None]
        marks = self._inputs.marks() if stored and self._inputs.may_change else None
        reachable, known_at = set[str](), -1
        failures = []
        for record in sorted(stored, key=lambda record: record.position or 0):
            step = record.step
            if marks is not None and not marks.issuperset(record.reads):
                continue
            if step not in reachable and known_at < (0 if self._after else len(self._values)):
                reachable.update(self.pending())
                known_at = len(self._values)
            if marks is not None and (
                step not in reachable or self._was_shown(record) != self._inputs.read_by(step)
            ):
                continue
            try:
                if step not in reachable:
                    raise Rejected("No verified step leads to it.")
                schema = checked_schema(self._task, step)
                if schema is not None and (problem := violation(schema, record.proposal)):
                    raise Rejected(problem)
                self._keep(record, await self.verify(step, record.proposal, record.probabilities))
                reachable.update(self.after(step))
            except Rejected as rejected:
                failures.append(f"{step} no longer verifies: {shorten(str(rejected))}")
        if failures:
            observer.notice(
                f"{count_of(len(failures), 'stored step')} will be asked again. {failures[0]}"
            )
