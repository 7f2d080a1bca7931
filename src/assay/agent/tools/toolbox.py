"""The one gate for tool calls: confine, ask the permissions, write it down, and only then act."""

import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from assay.agent.permissions import PermissionRequest, Permissions
from assay.agent.tools import reading, writing
from assay.agent.tools.base import NEEDED_GRANT, TOOLS, Denied, ToolAttempt, ToolFailed
from assay.agent.tools.commands import Command
from assay.agent.tools.workspace import Outside, Workspace
from assay.core.encoding import shorten, to_json_text
from assay.core.threads import in_background
from assay.ledger.journal import Journal
from assay.ledger.records import ToolCall
from assay.runtime.sandbox.base import NoSandbox
from assay.runtime.sandbox.opening import SandboxOnDemand
from assay.runtime.turn_marks import defused, restored

Action = Callable[[], Awaitable[str]]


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
    ) -> None:
        self._workspace = workspace
        self._permissions = permissions
        self._sandbox = sandbox
        self._journal = journal
        self._watch = watch
        self.calls: list[ToolCall] = []
        self.attempts: list[ToolAttempt] = []
        self.written: set[str] = set()  # By `write` and `edit`.
        self.changed_by_commands: set[str] = set()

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
        self._journal.note("result", summary=shorten(result, 300), tool=call.name)
        return defused(result)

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
                    self._workspace.resolve(path)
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
            raise Denied("there is no permission permissions")
        if tool == "run":
            return await self._authorise_command(arguments["argv"], self._permissions)
        workspace = self._workspace
        path = workspace.resolve(arguments.get("path", "."), writing=tool in NEEDED_GRANT)
        what = f"{tool} {encodable(workspace.name_of(path))}"
        if tool in NEEDED_GRANT:
            if arguments["path"].endswith("/"):
                raise ToolFailed("that names a folder; write a file in it, and it is made")
            if tool == "write":
                change = writing.plan_write(workspace, path, arguments["content"])
            else:
                change = writing.plan_edit(workspace, path, arguments["old"], arguments["new"])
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
        return partial(self._run, Command(argv, self._workspace, sandbox, writable))

    async def _apply(self, change: writing.FileChange) -> str:
        result = change.apply()
        if not change.is_idle:
            self.written.add(encodable(self._workspace.name_of(change.path)))
        return result

    async def _run(self, command: Command) -> str:
        try:
            return await command.run()
        finally:
            self.changed_by_commands.update(map(encodable, command.changed))
            for name in map(encodable, command.intrusions):
                self._note(
                    ToolAttempt("run", name, "denied", "it is protected, so this was undone")
                )


async def _require(permissions: Permissions, request: PermissionRequest) -> None:
    try:
        await permissions.require(request)
    except Denied:
        raise
    except Exception as error:  # A permissions that breaks has not said yes.
        raise Denied(f"the permission permissions failed ({type(error).__name__})") from error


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
