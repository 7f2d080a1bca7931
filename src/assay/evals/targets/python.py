"""`target: {python: file.py:function}`."""

from pathlib import Path
from typing import Any, Self

from assay.core.encoding import to_json_text
from assay.core.errors import CallError, Cause
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.rendering import Variables
from assay.evals.folder import Folder
from assay.evals.targets.base import OutsideTarget
from assay.evals.targets.pins import Use, pin_files
from assay.evals.targets.shape import WrittenShape, read_shape
from assay.ledger.records import Usage
from assay.runtime.session import Session
from assay.runtime.workers.local import LocalFunction
from assay.runtime.workers.source import Function


class _Written(WrittenShape):
    python: Any
    model: str | None = None


def _use(name: str, was_written: bool) -> Use:
    return "written" if was_written else "code" if name.endswith(".py") else "data"


class PythonTarget(OutsideTarget, frozen=True, tag="python"):
    # Each call in flight needs a process, and the user's module may load a model of its own.
    concurrency = 1
    function: Function
    inputs: dict[str, Any]

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        target = place.read(written, _Written)
        function = folder.function(target.python, place / "python")
        return cls(function, dict(inputs), shape=read_shape(target, inputs, place))

    @property
    def is_local(self) -> bool:
        return isinstance(self.function, LocalFunction)

    def shown(self) -> str:
        return to_json_text({"python": str(self.function), "vars": self.inputs})

    def code_digest(self, session: Session) -> str:
        return self.function.code_digest

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        opened: dict[str, bool] | None = {} if session.record.is_resumable else None
        returned = await session.target_workers.call(self.function, [self.inputs], seconds, opened)
        if opened:
            pin_files(session, {Path(name).resolve(): _use(name, opened[name]) for name in opened})
        if problem := returned.crash or returned.assertion:
            cause = Cause.TIMEOUT if returned.timed_out else Cause.TARGET_ERROR
            cause = Cause.UNREACHABLE if returned.outage else cause
            raise CallError(cause, f"{self.function} gave no answer: {problem}.")
        return "" if returned.value is None else as_text(returned.value)
