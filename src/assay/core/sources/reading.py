"""Telling what a file holds, and reading it as a source."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.documents import is_document
from assay.core.files.reader import has_parser
from assay.core.files.text import format_of, open_text, read_text
from assay.core.pages.captures import MAX_SOURCE_BYTES, read_source
from assay.core.sources.chats import chat_in_lines, chat_text, chats_in
from assay.core.sources.documents import document_text
from assay.core.sources.github import github_text, is_github
from assay.core.sources.text import SourceText

_JSON = (".json", ".jsonl", ".ndjson")
_MAX_EXPORT_BYTES = 256 * 2**20
_EXPORT_KEY = re.compile(
    r'"(?:ts|mapping|messages|chat_messages|role|createdDateTime|timestamp|body|number)"\s*:'
)
_UNREAD_DOCUMENT = re.compile(r"\.(?:doc|rtf|od[pt]|pptx?|pages|epub|eml|mbox|one|canvas)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def source_in(path: Path) -> SourceText:
    """A file of no kind that is converted is read as the text that it is."""
    try:
        return known_source_in(path) or SourceText(read_source(path).split("\n"))
    except InputError:
        if path.is_file():
            refuse_unread_kind(path)
        raise


def refuse_unread_kind(path: Path) -> None:
    if (kind := path.suffix.lower()) == ".zip":
        raise InputError(f"{path} is an archive. Unpack it, and name its folder.") from None
    if _UNREAD_DOCUMENT.fullmatch(kind):
        raise InputError(
            f"{path} is of a kind that is not read. Export it as PDF or text."
        ) from None


def known_source_in(path: Path) -> SourceText | None:
    """None if the file is neither a document nor an export."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file.")
    if has_parser(path):
        source: SourceText | None = document_text(path)
    elif format_of(path) in _JSON:
        source = _export_in(path)
    elif is_document(path):
        lines = read_source(path).split("\n")
        chat = chat_in_lines(lines, path.stem) if format_of(path) == ".txt" else None
        source = chat_text([chat]) if chat else SourceText(lines)
    else:
        return None
    if source and source.stretches and len(source.text.encode()) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} holds more text than the limit of 8 MB. Split it.")
    return source


def source_text_or_none(path: Path) -> str | None:
    try:
        return source_in(path).text
    except InputError:
        return None


def _export_in(path: Path) -> SourceText | None:
    with open_text(path) as file:
        if not _EXPORT_KEY.search(file.read(2**17)):  # Most JSON is data, and may be large.
            return None
    try:
        items = list(_items(read_text(path, _MAX_EXPORT_BYTES)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if not items or not all(isinstance(item, dict) for item in items):
        return None
    # Slack keeps a channel in a folder, with a file for each day.
    title = f"#{path.absolute().parent.name}" if _DAY.fullmatch(path.stem) else path.stem
    try:
        if any(map(is_github, items[:20])):
            return github_text(items)
        chats = chats_in(items, title, lambda: _slack_names(path))
        return chat_text(chats) if chats else None
    except (
        KeyError,
        TypeError,
        AttributeError,
        ValueError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(
            f"{path} starts like an export of chats or issues, but an entry has another shape "
            f"({type(error).__name__}: {error}). Export it again."
        ) from None


def _items(text: str) -> Iterator[Any]:
    """A list, one object, or several of either in a row, as JSON Lines and `--paginate` give."""
    decoder, space, at = json.JSONDecoder(), re.compile(r"\s*"), 0
    while (found := space.match(text, at)) and found.end() < len(text):
        value, at = decoder.raw_decode(text, found.end())
        yield from value if isinstance(value, list) else [value]


def _slack_names(day: Path) -> dict[str, str]:
    users = day.absolute().parent.parent / "users.json"
    with suppress(OSError, InputError, ValueError, KeyError, TypeError, AttributeError):
        return _names_in(users, users.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=1)
def _names_in(users: Path, modified: int) -> dict[str, str]:
    return {user["id"]: user.get("real_name") or user["name"] for user in _items(read_text(users))}
