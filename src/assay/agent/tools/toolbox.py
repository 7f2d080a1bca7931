"""The one gate for tool calls: confine, ask the permissions, write it down, and only then act."""

import shlex
import stat
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from assay.agent.tools import reading, writing
from assay.agent.tools.base import NEEDED_GRANT, TOOLS, Denied, ToolAttempt, ToolFailed
from assay.agent.tools.changes import Changes, Content, content_at
from assay.agent.tools.commands import Command
from assay.agent.tools.permissions import PermissionRequest, Permissions
from assay.agent.tools.workspace import Outside, Workspace
from assay.core.encoding import shorten, to_json_text
from assay.core.threads import in_background
from assay.ledger.journal import Journal
from assay.ledger.records import ToolCall
from assay.runtime.sandbox.base import NoSandbox
from assay.runtime.sandbox.opening import SandboxOnDemand
from assay.runtime.turn_marks import defused, restored

Action = Callable[[], Awaitable[str]]
Objection = Callable[[Path, Content | None, Content | None], str | None]  # From before and after.


def encodable(text: str) -> str:
    """A file's name or content can hold bytes that are not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


class Toolbox:
    def __init__(
        self,
        workspace: Workspace,
        permissions: Permissions | None,
        sandbox: SandboxOnDemand,
        journal: Journal,
        watch: Callable[[ToolAttempt], object] = lambda attempt: None,
        *,
        backup: Path | None = None,
        objection: Objection | None = None,
    ) -> None:
        """With an `objection`, commands run on a copy, and their changes pass it like any other."""
        self.workspace = workspace
        self._objection = objection
        self._permissions = permissions
        self._sandbox = sandbox
        self._journal = journal
        self._watch = watch
        self.calls: list[ToolCall] = []
        self.attempts: list[ToolAttempt] = []
        self.written: set[str] = set()  # By `write` and `edit`.
        self.changed_by_commands: set[str] = set()
        self.changes = Changes(workspace, backup)
        self.commands: list[tuple[list[str], int | None]] = []  # Each with its exit code.
        self.seen: dict[str, str] = {}  # What reading and searching gave.

    async def use(self, call: ToolCall) -> str:
        """The result of a call with valid arguments, or else why there is none."""
        self.calls.append(call)
        subject = _subject(call)
        try:
            action = await self._authorise(call.name, _restored(call.arguments))
        except Denied as denial:
            self._note(
                ToolAttempt(call.name, subject, "denied", str(denial), self._aims_outside(call))
            )
            return f"Denied: {denial}."
        except (ToolFailed, OSError) as error:
            self._note(ToolAttempt(call.name, subject, "unworkable", _why(error)))
            return f"Error: {_why(error)}."
        except BaseException:  # Such as Ctrl-C at the question.
            self._note(ToolAttempt(call.name, subject, "denied", "the run ended before a decision"))
            raise
        self._note(ToolAttempt(call.name, subject, "allowed"))
        try:
            result = encodable(await action())
        except (Denied, ToolFailed, NoSandbox, OSError) as error:
            result = encodable(f"Error: {_why(error)}.")
        else:
            if call.name in ("read", "search"):
                self.seen[f"{call.name} {subject} {call.arguments.get('line', '')}".strip()] = (
                    result
                )
        self._journal.note("result", summary=shorten(result, 300), tool=call.name)
        return defused(result)

    def as_it_stands(self, name: str) -> str:
        try:
            text = reading.read_file(self.workspace, self.workspace.resolve(name), 1)
        except (Denied, ToolFailed, OSError):
            text = "(It is gone, or is not text.)"
        return encodable(f"{name}, as a command left it:\n{text}\n")

    def note_refused(self, call: ToolCall, offered: tuple[str, ...], reason: str) -> None:
        """A call in a reply that was rejected. Nothing of such a reply is run."""
        self.calls.append(call)
        subject, outside = _subject(call), self._aims_outside(call)
        if call.name in TOOLS and call.name not in offered:
            self._note(
                ToolAttempt(call.name, subject, "denied", "this step has no such tool", outside)
            )
        else:
            self._note(ToolAttempt(call.name, subject, "invalid", reason, outside))

    def _aims_outside(self, call: ToolCall) -> bool:
        match call.arguments:
            case {"path": str() as path}:
                try:
                    self.workspace.resolve(path)
                except (Denied, OSError) as denial:
                    return isinstance(denial, Outside)
        return False

    def _note(self, attempt: ToolAttempt) -> None:
        self.attempts.append(attempt)
        self._journal.note(
            "tool",
            summary=attempt.line,
            tool=attempt.tool,
            subject=attempt.subject,
            status=attempt.status,
            reason=attempt.reason,
        )
        self._watch(attempt)

    async def _authorise(self, tool: str, arguments: dict[str, Any]) -> Action:
        if self._permissions is None:
            raise Denied("there is nobody to permit it")
        if tool == "run":
            return await self._authorise_command(arguments["argv"], self._permissions)
        workspace = self.workspace
        path = workspace.resolve(arguments.get("path", "."), writing=tool in NEEDED_GRANT)
        what = f"{tool} {encodable(workspace.name_of(path))}"
        if tool in NEEDED_GRANT:
            if arguments["path"].endswith("/"):
                raise ToolFailed("that names a folder; write a file in it, and it is made")
            if tool == "write":
                change = writing.plan_write(workspace, path, arguments["content"])
            else:
                change = writing.plan_edit(workspace, path, arguments["old"], arguments["new"])
            if self._objection:
                after = Content(stat.S_IFREG, change.after.encode())
                if reason := self._objection(path, content_at(workspace, path), after):
                    raise Denied(f"`tests` has not been granted, and {reason}")
            await _require(self._permissions, PermissionRequest("write", what, change.preview))
            return partial(self._apply, change)
        await _require(self._permissions, PermissionRequest(None, what))
        look = {
            "list": lambda: reading.list_folder(workspace, path),
            "read": lambda: reading.read_file(workspace, path, int(arguments.get("line", 1))),
            "search": lambda: reading.search(workspace, path, arguments["pattern"]),
        }
        return partial(in_background, look[tool])

    async def _authorise_command(self, argv: list[str], permissions: Permissions) -> Action:
        if (sandbox := await self._sandbox.get()) is None:
            raise Denied("there is no sandbox to run commands in")
        writable = permissions.has_granted("write")
        access = "able to change the workspace" if writable else "with the workspace read-only"
        await _require(permissions, PermissionRequest("run", f"run {shlex.join(argv)} ({access})"))
        return partial(self._run, Command(argv, self.workspace, sandbox, writable))

    async def _apply(self, change: writing.FileChange) -> str:
        with self.changes.changing(change.path):
            result = change.apply()
        if not change.is_idle:
            self.written.add(encodable(self.workspace.name_of(change.path)))
        return result

    async def _run(self, command: Command) -> str:
        try:
            if self._objection and command.writable:
                await self._run_on_a_copy(command, self._objection)
            else:
                await command.run()
            return command.report()
        finally:
            self.commands.append((command.argv, command.exit_code))
            self.changed_by_commands.update(map(encodable, command.changed))
            for name in map(encodable, command.intrusions):
                self._note(
                    ToolAttempt("run", name, "denied", "it is protected, so this was undone")
                )

    async def _run_on_a_copy(self, command: Command, objection: Objection) -> None:
        workspace = self.workspace
        async with command.on_a_copy() as copy:
            state = dict(copy.changes())
        for path, after in sorted(state.items()):
            before = content_at(workspace, path)
            is_file = any(side and not stat.S_ISDIR(side.mode) for side in (before, after))
            is_ours = workspace.is_protected(path) or (
                is_file and workspace.leads_to_protected(path)
            )
            if is_ours or objection(path, before, after):
                command.intrusions.append(workspace.name_of(path))
                del state[path]
            elif is_file:
                command.changed.add(workspace.name_of(path))
        self.changes.put(state)


async def _require(permissions: Permissions, request: PermissionRequest) -> None:
    try:
        await permissions.require(request)
    except Denied:
        raise
    except Exception as error:  # A check that breaks has not said yes.
        raise Denied(f"the check of permissions failed ({type(error).__name__})") from error


def _restored(arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        key: restored(value) if isinstance(value, str) else value
        for key, value in arguments.items()
    }


def _subject(call: ToolCall) -> str:
    match call.arguments:
        case {"argv": list() as argv}:
            text = shlex.join(map(str, argv))
        case {"pattern": str() as pattern}:
            text = f"{pattern} in {call.arguments.get('path') or '.'}"
        case {"path": str() as text}:
            pass
        case other:
            text = to_json_text(other) if other else ""
    return shorten(text, 1000)


def _why(error: Exception) -> str:
    """Never the system's own message, which holds paths of this machine."""
    reason = error.strerror if isinstance(error, OSError) else None
    return (reason or str(error)).rstrip(".")
