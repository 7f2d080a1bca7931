"""`target: {command: [argv]}`."""

import os
import shutil
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta

from assay.core.encoding import shorten, to_json_text
from assay.core.errors import CallError, Cause
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.processes.running import run_command
from assay.core.templates.rendering import Variables, is_template, render
from assay.evals.folder import Folder
from assay.evals.functions import absolute
from assay.evals.targets.base import OutsideTarget
from assay.evals.targets.scripts import digest_of_scripts, pinning_scripts
from assay.evals.targets.shape import WrittenShape, read_shape
from assay.ledger.records import Usage
from assay.runtime.session import Session

_OUTAGE_CODE = 75  # EX_TEMPFAIL, of sysexits.h.


class _Written(WrittenShape):
    command: Annotated[list[Any], Meta(min_length=1)]
    model: str | None = None


@lru_cache(maxsize=64)
def _on_path(program: str) -> bool:
    return shutil.which(program) is not None


class CommandTarget(OutsideTarget, frozen=True, tag="command"):
    argv: tuple[str, ...]
    stdin: str
    folder: str

    @classmethod
    def read(cls, written: dict[str, Any], inputs: Variables, place: Place, folder: Folder) -> Self:
        target = place.read(written, _Written)
        program, *arguments = map(as_text, target.command)
        if is_template(program):
            raise place.error("The program's name cannot come from a variable: data is not code.")
        argv = (program, *(render(argument, inputs) for argument in arguments))
        stdin = as_text(inputs["prompt"]) if "prompt" in inputs else to_json_text(inputs)
        return cls(argv, stdin, str(absolute(folder.path)), shape=read_shape(target, inputs, place))

    def require_ready(self, place: Place) -> None:
        program = self.argv[0]
        is_path = Path(program).name != program
        if not (Path(self.folder, program).is_file() if is_path else _on_path(program)):
            raise place.error(f"There is no program {program!r}. Write ./name for one beside this.")

    def shown(self) -> str:
        return to_json_text({"command": self.argv, "stdin": self.stdin})

    def code_digest(self, session: Session) -> str:
        return digest_of_scripts(session, self.argv, Path(self.folder))

    async def produce(self, seconds: float, session: Session, usage: Usage) -> str:
        program, added = self.argv[0], session.target_workers.environment
        env = os.environ | added if added else None
        try:
            with pinning_scripts(session, self.argv, Path(self.folder)):
                finished = await run_command(
                    self.argv, seconds=seconds, stdin=self.stdin.encode(), cwd=self.folder, env=env
                )
        except (OSError, ValueError) as error:
            raise CallError(Cause.TARGET_ERROR, f"{program} could not start: {error}.") from None
        if finished.stopped_for == "time":
            raise CallError(Cause.TIMEOUT, f"{program} ran for more than {seconds:g} s.")
        if finished.stopped_for == "output":
            raise CallError(Cause.TARGET_ERROR, f"{program} printed more than 32 MB.")
        if finished.exit_code:
            said = shorten(
                session.without_keys(finished.stderr.decode(errors="replace"))[-400:], 400
            )
            detail = f"{program} ended with code {finished.exit_code}. {said}".strip()
            is_outage = finished.exit_code == _OUTAGE_CODE
            raise CallError(Cause.UNREACHABLE if is_outage else Cause.TARGET_ERROR, detail)
        return finished.stdout.decode(errors="replace").rstrip("\r\n")
