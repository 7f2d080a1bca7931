"""The one way in which a proposal becomes state, when it is new and when it is read back."""

import inspect
from copy import deepcopy
from types import MappingProxyType
from typing import Any

from assay.core.encoding import count_of, shorten
from assay.core.errors import AssayError, InputError
from assay.core.observer import Observer
from assay.models.schemas import read_schema, violation
from assay.runtime.loop import Rejected
from assay.solve.checkpoint import Checkpoint, Tally
from assay.solve.task import State, Task


def checked_schema(task: Task, step: str) -> dict[str, Any] | None:
    schema = task.schema(step)
    try:
        return None if schema is None else read_schema(schema)
    except ValueError as error:
        raise InputError(f"The schema of the step {step!r}: {error}") from None


class Steps:
    def __init__(self, task: Task, checkpoint: Checkpoint) -> None:
        self._task = task
        self._checkpoint = checkpoint
        self._values: dict[str, Any] = {}
        self.state: State = MappingProxyType(self._values)

    def pending(self) -> list[str]:
        steps = dict.fromkeys(self._task.pending(self.state))
        for step in steps:
            if not isinstance(step, str):
                raise InputError(f"A step's name must be text, but `pending` gave {step!r}.")
        return [step for step in steps if step not in self._values]

    async def verify(self, step: str, proposal: Any) -> Any:
        """The verifier gets a copy, so that what is stored is what the model said."""
        value = self._task.verify(step, deepcopy(proposal), self.state)
        value = await value if inspect.isawaitable(value) else value
        is_error = issubclass(value if isinstance(value, type) else type(value), BaseException)
        if value is False or is_error:  # Meant as a no, it would otherwise be kept as a yes.
            raise AssayError(
                f"`verify` returned {shorten(repr(value))} for the step {step!r}, so nothing was "
                "accepted. To reject, raise Rejected(reason). To keep such a value, wrap it in a "
                "dict or a tuple."
            )
        return value

    def accept(self, step: str, proposal: Any, value: Any, model: str) -> None:
        record = self._checkpoint.record_of(step)
        record.tries += 1
        record.position = self._checkpoint.job.tally.accepted
        record.proposal, record.model = proposal, model
        record.strikes, record.feedback, record.reason, record.cause = 0, [], "", None
        self._checkpoint.commit(record, spent=Tally(accepted=1))
        self._values[step] = value

    async def restore(self, observer: Observer) -> None:
        """Verify the stored steps again, in their order.

        One that fails stays out of the state, but in the store until another proposal is accepted:
        the fault may be in a verifier that was just edited.
        """
        stored = [r for r in self._checkpoint.steps.values() if r.position is not None]
        reachable: set[str] = set()
        failures = []
        for record in sorted(stored, key=lambda record: record.position or 0):
            if record.step not in reachable:
                reachable.update(self.pending())
            try:
                if record.step not in reachable:
                    raise Rejected("No verified step leads to it.")
                schema = checked_schema(self._task, record.step)
                if schema is not None and (problem := violation(schema, record.proposal)):
                    raise Rejected(problem)
                self._values[record.step] = await self.verify(record.step, record.proposal)
            except Rejected as rejected:
                failures.append(f"{record.step} no longer verifies: {shorten(str(rejected))}")
        if failures:
            observer.notice(
                f"{count_of(len(failures), 'stored step')} will be asked again. {failures[0]}"
            )
