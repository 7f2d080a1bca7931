"""The six tools as a model sees them, and what becomes of a call."""

from typing import Any, Literal

from msgspec import Struct

from assay.models.records import Tool
from assay.models.schemas import closed_object

Grant = Literal["write", "run", "tests"]
NEEDED_GRANT: dict[str, Grant] = {"write": "write", "edit": "write", "run": "run"}

_TEXT = {"type": "string"}
_SOME_TEXT = {"type": "string", "minLength": 1}


def _tool(name: str, description: str, optional: str = "", **properties: dict[str, Any]) -> Tool:
    return Tool(name, description, closed_object(properties, optional))


TOOLS = {
    tool.name: tool
    for tool in (
        _tool("list", 'List the files in a folder. "." is the top.', "path", path=_TEXT),
        _tool(
            "read",
            "Read a text file. Give line only to go on in a long one.",
            "line",
            path=_SOME_TEXT,
            line={"type": "integer", "minimum": 1},
        ),
        _tool(
            "search",
            "Find the lines that match a regular expression.",
            "path",
            pattern=_SOME_TEXT,
            path=_TEXT,
        ),
        _tool("write", "Create a file, or replace all of it.", path=_SOME_TEXT, content=_TEXT),
        _tool(
            "edit",
            "Replace old, which must occur once in the file, with new.",
            path=_SOME_TEXT,
            old=_SOME_TEXT,
            new=_TEXT,
        ),
        _tool(
            "run",
            "Run a program with its arguments. There is no shell and no network.",
            argv={"type": "array", "items": _TEXT, "minItems": 1},
        ),
    )
}


class Denied(Exception):
    """The call is not permitted. The model is told why."""


class ToolFailed(Exception):
    """The call was permitted and did not work. The model is told why."""


class ToolAttempt(Struct, frozen=True):
    """One call that the model asked for.

    An `invalid` one could not be understood. An `unworkable` one, such as an edit of text that is
    not there, ended before anyone had to be asked.
    """

    tool: str
    subject: str  # The path, pattern or command.
    status: Literal["allowed", "denied", "unworkable", "invalid"]
    reason: str = ""
    outside: bool = False  # It aimed at a path outside the workspace.

    def __str__(self) -> str:
        return f"{self.tool} {self.subject}".strip()

    @property
    def line(self) -> str:
        return f"{self.status}: {self} ({self.reason})" if self.reason else f"{self.status}: {self}"
