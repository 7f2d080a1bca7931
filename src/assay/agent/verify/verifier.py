"""Running the user's command on the work, and keeping only work that passed."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from assay.agent.tools.base import Denied
from assay.agent.tools.changes import Changes, State
from assay.agent.tools.commands import Command
from assay.agent.tools.survey import Survey
from assay.agent.tools.toolbox import encodable
from assay.agent.tools.workspace import Workspace
from assay.agent.verify.guard import VerifierGuard
from assay.agent.verify.leftovers import FOUND, PATCH
from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.core.files.writing import write_whole
from assay.core.observer import Observer
from assay.runtime.sandbox.base import NoSandbox
from assay.runtime.session import Session
from assay.runtime.turn_marks import defused

_NOT_FOUND = 127
# Times and addresses differ from run to run, and would spoil a tape.
_UNSTEADY = re.compile(
    r" in \d+\.\d+ ?s\b( \([\d:]+\))?| at 0x[0-9a-f.]{6,}|(?<====)=+|\x1b\[[\d;]*m"
)


@dataclass(frozen=True, slots=True)
class CommandRun:
    """One run of the command."""

    passed: bool
    report: str
    state: State

    @property
    def merit(self) -> tuple[bool, int, int]:
        """For comparing failures, by the counts that test runners print."""
        passes = re.findall(r"(\d{1,9}) pass(?:ed|ing)", self.report)
        failures = re.findall(r"(\d{1,9}) fail(?:ed|ing)|failures=(\d{1,9})", self.report)
        failed = int("".join(failures[-1])) if failures else 10**9
        return self.passed, int(passes[-1]) if passes else 0, -failed


class Verifier:
    def __init__(
        self,
        command: str,
        seconds: float,
        workspace: Workspace,
        changes: Changes,
        guard: VerifierGuard,
        session: Session,
        user: Observer,
        *,
        may_change_tests: bool,
    ) -> None:
        self.command = command
        self._seconds = seconds
        self._workspace = workspace
        self._changes = changes
        self._guard = guard
        self._may_change_tests = may_change_tests
        self._session = session
        self._user = user
        self._checks: list[CommandRun] = []
        self._checked: Survey | None = None
        self._always_written: set[Path] = set()

    async def check(self) -> CommandRun:
        """The command runs on a copy, unless no file has changed since it last did."""
        if self._checked and not Survey(self._workspace).changed_since(self._checked):
            return self._checks[-1]
        if (sandbox := await self._session.sandbox.get()) is None:
            raise CallError(Cause.UNSUPPORTED, "There is no sandbox to verify the work in.")
        try:
            argv = ["/bin/sh", "-c", self.command]
            command = Command(argv, self._workspace, sandbox, writable=True, seconds=self._seconds)
            async with command.on_a_copy() as copy:
                written = copy.touched() & command.before.entries.keys()
        except (Denied, NoSandbox, OSError) as error:
            raise CallError(Cause.UNSUPPORTED, f"The work cannot be verified: {error}") from None
        report = defused(encodable(_UNSTEADY.sub("", command.report())))
        if not self._checks:
            self._always_written = written
            if command.exit_code == _NOT_FOUND and not self._may_change_tests:
                raise CallError(Cause.UNSUPPORTED, f"The sandbox cannot run that command. {report}")
        rewritten = [p for p in written - self._always_written if self._is_guarded_code(p)]
        if rewritten:
            report = f"The code rewrote {self._workspace.name_of(min(rewritten))}.\n{report}"
        check = CommandRun(command.exit_code == 0 and not rewritten, report, self._changes.state())
        self._checks.append(check)
        self._checked = command.before
        summary = f"{'passed' if check.passed else 'failed'}: {self.command}"
        details = "" if check.passed else f" ({shorten(report.splitlines()[-1], 200)})"
        self._session.journal.note("verify", summary=summary + details, output=report)
        self._user.notice(f"  {summary}{details}")
        return check

    def _is_guarded_code(self, path: Path) -> bool:
        """Tests may well write their own data."""
        is_code = path.suffix in (".py", ".sh", ".js", ".ts", ".ini", ".toml", ".cfg")
        return is_code and not self._may_change_tests and self._guard.covers(path)

    def rests_on(self, path: Path) -> bool:
        return self._guard.covers(path)

    async def feedback(self) -> str:
        check = await self.check()
        verdict = "passes." if check.passed else f"fails. {check.report}"
        return f"The work is verified by `{self.command}`, which now {verdict}"

    @property
    def has_passed(self) -> bool:
        last = self._checks[-1] if self._checks else None
        return bool(last and last.passed and last.state == self._changes.state())

    def settle(self, folder: Path | None) -> Path | None:
        """Take back work that has not passed. Gives the patch of the best attempt, in `folder`."""
        changes, patch = self._changes, b""
        if not (is_kept := self.has_passed):
            try:
                tried = sorted((c for c in self._checks if c.state), key=lambda check: check.merit)
                patch = changes.patch(tried[-1].state if tried else changes.state())
            finally:
                changes.go_back({})
        if (is_kept or not self._tell_what_stays(folder)) and folder:
            shutil.rmtree(folder, ignore_errors=True)
            if not is_kept and changes.found:
                self._user.notice("The workspace is as it was found.")
        return self._keep(patch, folder / PATCH) if folder and patch else None

    def _tell_what_stays(self, folder: Path | None) -> bool:
        shared = self._changes.shared
        stuck = self._changes.state().keys() - shared
        where = f" The files as they were found are in {folder / FOUND}." if folder else ""
        for paths, why in (
            (shared, "being changed by someone else too"),
            (stuck, "because they cannot be written, as when the disk is full"),
        ):
            if names := ", ".join(sorted(map(self._workspace.name_of, paths))):
                self._user.notice(f"Not put back, {why}: {names}.{where}")
        return bool(shared or stuck)

    def _keep(self, patch: bytes, path: Path) -> Path | None:
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(path, patch)
        except OSError as error:
            self._user.notice(f"The best attempt cannot be kept in {path}: {error.strerror}.")
            return None
        self._user.notice(f"The best attempt, for `patch -p1` in the workspace: {path}")
        return path
