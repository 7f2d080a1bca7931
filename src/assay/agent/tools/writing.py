"""The tools that change a file: write and edit. A change is worked out before it is permitted."""

import difflib
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from assay.agent.tools.base import Denied, ToolFailed
from assay.agent.tools.text_files import TextFile, load, save, status_of
from assay.agent.tools.workspace import Workspace

_LONGEST_PREVIEW = 300
_UNDECODED = re.compile("[\udc80-\udcff]")  # A model is shown U+FFFD for each.


def version_of(status: os.stat_result | None) -> tuple[int, ...] | None:
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)


@dataclass(frozen=True, slots=True)
class FileChange:
    workspace: Workspace
    path: Path
    status: os.stat_result | None
    before: TextFile
    after: TextFile

    def preview(self) -> list[str]:
        name = self.workspace.name_of(self.path)
        before, after = (file.lines() if file.text else [] for file in (self.before, self.after))
        lines = list(difflib.unified_diff(before, after, name, name, lineterm=""))
        if (unshown := len(lines) - _LONGEST_PREVIEW) > 0:
            lines[_LONGEST_PREVIEW:] = [f"({unshown:,} more lines of the change are not shown.)"]
        if self.status and self.status.st_size and self.before == TextFile():
            size = self.status.st_size
            lines.append(f"This replaces all {size:,} bytes of {name}, which cannot be shown.")
        return lines

    @property
    def is_idle(self) -> bool:
        return bool(self.status and self.before.text) and self.before == self.after

    def apply(self) -> str:
        name = self.workspace.name_of(self.path)
        if version_of(status_of(self.workspace, self.path)) != version_of(self.status):
            raise ToolFailed("the file has just been changed by someone else; read it again")
        if self.is_idle:
            return f"{name} already holds that."
        save(self.workspace, self.path, self.after.encode(), self.status)
        return f"Wrote {name}."


def _writable_status(workspace: Workspace, path: Path) -> os.stat_result | None:
    status = status_of(workspace, path)
    if status and not status.st_mode & stat.S_IWUSR:
        raise Denied("the file is read-only")
    return status


def plan_write(workspace: Workspace, path: Path, content: str) -> FileChange:
    status, before = _writable_status(workspace, path), TextFile()
    with suppress(ToolFailed):  # It is new, or not text: there is no form to keep.
        before = load(workspace, path)
    if "\ufffd" in content and _UNDECODED.search(before.text):
        raise ToolFailed("the file is not UTF-8, so this would lose letters; use edit around them")
    after = replace(before, text=before.with_own_line_ends(content))
    return FileChange(workspace, path, status, before, after)


def plan_edit(workspace: Workspace, path: Path, old: str, new: str) -> FileChange:
    status, before = _writable_status(workspace, path), load(workspace, path)
    text = before.text
    spellings = (before.with_own_line_ends(old), old, old.replace("\n", "\r\n"))
    found = next((spelling for spelling in spellings if spelling in text), None)
    if found is None:
        raise ToolFailed("`old` is not in the file; read it, and copy the text exactly")
    if text.find(found) != text.rfind(found):
        raise ToolFailed("`old` occurs more than once; include more of the text around it")
    after = replace(before, text=text.replace(found, before.with_own_line_ends(new)))
    return FileChange(workspace, path, status, before, after)
