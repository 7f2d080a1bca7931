"""The one sandbox. Whatever a model wrote or chose runs here, or does not run."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from assay.core.config import Config
from assay.core.errors import AssayError, ExitCode
from assay.core.processes.running import Finished, run_command
from assay.runtime.sandbox.mounts import Mount, plan_mounts

# The supervisor ends a command this long after we stopped waiting, should the wrapper outlive us.
_GRACE_SECONDS = 1


class NoSandbox(AssayError):
    """Commands cannot be confined here, so they are refused."""

    exit_code = ExitCode.FAILED


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    seconds: float = 60
    memory_bytes: int = 2 * 2**30
    processes: int = 256  # Threads count too.
    output_bytes: int = 2**20  # For each of the two streams.
    file_bytes: int = 2**30  # For each file written.


_DEFAULT_LIMITS = Limits()


class Sandbox(ABC):
    """No network, a clean environment, one folder to work in, and limits."""

    def __init__(self, config: Config) -> None:
        self._private = [Path(os.path.expanduser("~")), config.state_dir]  # noqa: PTH111
        self._python = sys.executable
        self._project = config.root

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def _furniture(self, venv: Path | None) -> list[Path]:
        """What of this machine every command sees, read-only."""

    @abstractmethod
    def _enter(self, mounts: Sequence[Mount], workspace: Path, limits: Limits) -> list[str]:
        """The command that runs whatever follows it in confinement."""

    @abstractmethod
    def _environment(self, venv: Path | None) -> Mapping[str, str]:
        """The environment of that command."""

    async def run(
        self,
        argv: Sequence[str],
        *,
        workspace: Path,
        writable: bool = True,
        read_only: Sequence[Path] = (),
        hidden: Sequence[Path] = (),
        copy: Path | None = None,
        venv: Path | None = None,
        stdin: bytes = b"",
        limits: Limits = _DEFAULT_LIMITS,
    ) -> Finished:
        """Run `argv` in `workspace`, with no shell. `sys.executable` works as its first word.

        `read_only` paths are visible where they are, and read-only even inside the workspace.
        `hidden` paths show nothing. A program that is not there exits with 127. One that passes
        the limit on processes or on total memory exits with 137, and standard error says which.
        A `copy` of the workspace is seen in its place, and takes all that is written. The programs
        of `venv`, a virtual environment, come first on the path.
        """
        workspace = Path(os.path.realpath(workspace))
        mounts = plan_mounts(
            Mount(workspace, workspace, "rw" if writable else "ro"),
            read_only=[*self._furniture(venv), *read_only],
            hidden=[*self._private, *hidden],
        )
        if copy:
            mounts = [
                m._replace(source=copy / m.path.relative_to(workspace)) if m.mode == "rw" else m
                for m in mounts
            ]
        program = self._python if argv[0] == sys.executable else argv[0]
        entry = [*self._enter(mounts, workspace, limits), *self._supervisor(limits)]
        try:
            return await run_command(
                [*entry, str(workspace), program, *argv[1:]],
                seconds=limits.seconds,
                stdin=stdin,
                cwd=self._project,  # Where a wrapper's relative paths start.
                env=self._environment(venv),
                max_output=limits.output_bytes,
            )
        except OSError as error:
            raise NoSandbox(f"Cannot start {entry[0]}: {error.strerror}.") from None

    def _supervisor(self, limits: Limits) -> list[str]:
        source = files(__package__).joinpath("supervisor.py").read_text("utf-8")
        seconds = limits.seconds + _GRACE_SECONDS
        bounds = (seconds, limits.memory_bytes, limits.processes, limits.file_bytes)
        # -I and -S: nothing in the workspace can be imported before the limits are on.
        return [self._python, "-I", "-S", "-c", source, *map(str, bounds)]


def sandbox_programs(config: Config) -> list[Path]:
    """Where the sandbox's own programs are, or would be looked for. They run unconfined."""
    wrapper = config.sandbox.get("wrapper")
    words = [*map(str, wrapper)] if wrapper and isinstance(wrapper, list) else ["bwrap"]
    on_path = (Path(folder, words[0]).absolute() for folder in os.get_exec_path())
    return [*on_path, *filter(os.path.isfile, (config.root / word for word in words))]
