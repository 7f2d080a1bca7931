"""Reading and replacing a workspace's text files, in the form in which they were saved."""

import codecs
import os
import re
import secrets
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assay.agent.tools.base import Denied, ToolFailed
from assay.agent.tools.workspace import Workspace
from assay.core.files.writing import DRAFT_SUFFIX, lock_file, remove_abandoned_drafts

MAX_FILE_BYTES = 16 * 2**20

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class NotText(ToolFailed):
    pass


@dataclass(frozen=True, slots=True)
class TextFile:
    text: str = ""  # With its own line ends. Bytes that are not UTF-8 are kept as escapes.
    mark: bytes = b""

    @classmethod
    def decode(cls, content: bytes) -> "TextFile":
        mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        with suppress(UnicodeDecodeError):
            text = content[len(mark) :].decode(_MARKS.get(mark, "utf-8"), "surrogateescape")
            if "\0" not in text:
                return cls(text, mark)
        raise NotText("the file is not text")

    def encode(self) -> bytes:
        return self.mark + self.text.encode(_MARKS.get(self.mark, "utf-8"), "surrogateescape")

    def lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.text.removesuffix("\n").removesuffix("\r"))

    def with_own_line_ends(self, text: str) -> str:
        is_crlf = 2 * self.text.count("\r\n") > self.text.count("\n")
        return re.sub(r"\r?\n", "\r\n", text) if is_crlf else text


def _require_plain_file(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise ToolFailed("it is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise Denied("it is not an ordinary file")


def status_of(workspace: Workspace, path: Path) -> os.stat_result | None:
    """None if there is no such file. Raises for anything but an ordinary one."""
    try:
        status = path.lstat() if path == workspace.root else _status_below(workspace, path)
    except FileNotFoundError:
        return None
    _require_plain_file(status)
    return status


def _status_below(workspace: Workspace, path: Path) -> os.stat_result:
    with workspace.open_folder(path.parent) as folder:
        return os.lstat(path.name, dir_fd=folder)


def load(workspace: Workspace, path: Path) -> TextFile:
    if status_of(workspace, path) is None:  # Merely opening a device can have an effect.
        raise ToolFailed("there is no such file; use list to see the files")
    with workspace.open_folder(path.parent) as folder:
        descriptor = os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    with os.fdopen(descriptor, "rb") as file:
        status = os.fstat(descriptor)
        _require_plain_file(status)
        if status.st_size > MAX_FILE_BYTES:
            raise ToolFailed(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB")
        return TextFile.decode(file.read(MAX_FILE_BYTES))


def save(workspace: Workspace, path: Path, content: bytes, earlier: os.stat_result | None) -> None:
    """A new file takes the old one's place, so a hard link to it elsewhere is not changed."""
    partial = f".{secrets.token_hex(8)}{DRAFT_SUFFIX}"
    remove_abandoned_drafts(path.parent)
    with workspace.open_folder(path.parent, create=True) as folder:
        descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                lock_file(descriptor, wait=True)
                if earlier:
                    with suppress(PermissionError):
                        os.fchown(descriptor, earlier.st_uid, earlier.st_gid)
                    os.fchmod(descriptor, earlier.st_mode & 0o777)
                file.write(content)
                file.flush()
                os.fsync(descriptor)
                os.replace(partial, path.name, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(partial, dir_fd=folder)
