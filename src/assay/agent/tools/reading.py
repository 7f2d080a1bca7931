"""The tools that only look: list, read and search."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import regex

from assay.agent.tools.base import Denied, ToolFailed
from assay.agent.tools.text_files import NotText, load
from assay.agent.tools.workspace import Entry, Workspace
from assay.core.encoding import shorten

MAX_RESULT = 8000  # Characters: about 2,000 tokens, which fits the usual local window.
NO_MATCH = "(Nothing matches.)"
_NAMES_OFFERED = 30
_SEARCH_SECONDS = 20
_LONGEST_PATTERN = 1000
# Listed, but entered only when they are asked for by name.
_BULKY = frozenset({".git", ".venv", "venv", "node_modules", "__pycache__", ".tox"})


def require_present(workspace: Workspace, path: Path) -> None:
    """A small model guesses at paths, so a wrong guess is answered with the right ones."""
    if not os.path.lexists(path):
        entries = islice(visible(workspace, workspace.root), _NAMES_OFFERED)
        names = ", ".join(workspace.name_of(entry) for entry, _ in entries)
        raise ToolFailed(f"there is no such path. The workspace holds: {names or 'nothing'}")


def list_folder(workspace: Workspace, folder: Path) -> str:
    require_present(workspace, folder)
    if not folder.is_dir():
        raise ToolFailed("it is a file, not a folder")
    names = (
        workspace.name_of(path) + "/" * stat.S_ISDIR(status.st_mode)
        for path, status in visible(workspace, folder)
    )
    lines, is_whole = _as_many_as_fit(names)
    more = [] if is_whole else ["(There are more. List a folder to see them.)"]
    return "\n".join([*sorted(lines), *more]) or "(The folder is empty.)"


def read_file(workspace: Workspace, path: Path, first: int) -> str:
    require_present(workspace, path)
    file = load(workspace, path)
    if not file.text:
        return "(The file is empty.)"
    lines = file.lines()
    if first > len(lines):
        raise ToolFailed(f"the file ends at line {len(lines)}")
    shown, is_whole = _as_many_as_fit(map(_cut_if_endless, lines[first - 1 :]))
    if not is_whole:
        shown.append(f"(The file has {len(lines)} lines. Go on at line {first + len(shown)}.)")
    return "\n".join(shown)


def search(workspace: Workspace, start: Path, pattern: str) -> str:
    require_present(workspace, start)
    unread: list[str] = []
    try:
        lines, is_whole = _as_many_as_fit(_matches(workspace, start, _compile(pattern), unread))
    except TimeoutError:
        raise ToolFailed("the search took too long; narrow the pattern or the path") from None
    more = [] if is_whole else ["(There are more. Narrow the pattern or the path.)"]
    if unread:
        more.append(
            f"(These are too large, or could not be read: {shorten(', '.join(unread), 200)}.)"
        )
    return "\n".join([*(lines or [NO_MATCH]), *more])


def _compile(pattern: str) -> "regex.Pattern[str]":
    """What is no regular expression is plain text. Counts are unrolled, so they are bounded."""
    size = len(pattern)
    if size > _LONGEST_PATTERN:
        raise ToolFailed(f"the pattern is longer than {_LONGEST_PATTERN} characters")
    for count in regex.findall(r"\{[\s,]*(\d[\d\s]*)", pattern):
        size *= max(1, int("".join(count.split())))
    if size > 100 * _LONGEST_PATTERN:
        raise ToolFailed("the pattern repeats too often")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError):
        return regex.compile(regex.escape(pattern))


def _matches(
    workspace: Workspace, start: Path, pattern: "regex.Pattern[str]", unread: list[str]
) -> Iterator[str]:
    deadline = time.monotonic() + _SEARCH_SECONDS
    files: Iterable[Path] = [start]
    if start.is_dir():
        files = (p for p, status in visible(workspace, start) if stat.S_ISREG(status.st_mode))
    for path in files:
        try:
            lines = load(workspace, path).lines()
        except (ToolFailed, Denied, OSError) as error:
            if path == start:
                raise
            if not isinstance(error, NotText):
                unread.append(workspace.name_of(path))
            continue
        for number, line in enumerate(lines, 1):
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            if found := pattern.search(line, timeout=left):
                excerpt = shorten(line[max(0, found.start() - 100) :], 300)
                yield f"{workspace.name_of(path)}:{number}: {excerpt}"


def visible(workspace: Workspace, folder: Path) -> Iterator[Entry]:
    entries = workspace.walk(folder, lambda p: not (p.name in _BULKY or workspace.is_hidden(p)))
    return (entry for entry in entries if not workspace.is_hidden(entry[0]))


def _cut_if_endless(line: str) -> str:
    return line if len(line) <= MAX_RESULT else f"{line[:MAX_RESULT]} (The line is cut here.)"


def _as_many_as_fit(lines: Iterable[str]) -> tuple[list[str], bool]:
    """At least one line, and whether that is all of them."""
    kept: list[str] = []
    size = 0
    for line in lines:
        size += len(line) + 1
        if kept and size > MAX_RESULT:
            return kept, False
        kept.append(line)
    return kept, True
