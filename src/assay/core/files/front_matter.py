"""Markdown with a block of YAML at its top."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.errors import InputError
from assay.core.files.text import read_text
from assay.core.files.yaml_reader import Keys, line_of, read_yaml

_OPENING = re.compile(r"\s*?^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)


class FrontMatter(NamedTuple):
    header: str | None  # None if the file has no front matter.
    header_line: int
    body: str
    body_line: int


def split_front_matter(text: str, path: Path) -> FrontMatter:
    if not (opening := _OPENING.match(text)):
        return FrontMatter(None, 1, text, 1)
    header_line = text.count("\n", 0, opening.end()) + 1
    if not (closing := _CLOSING.search(text, opening.end())):
        raise InputError(f"{path}:{header_line - 1}: The front matter is never closed with ---.")
    header, body = text[opening.end() : closing.start()], text[closing.end() :]
    return FrontMatter(header, header_line, body, text.count("\n", 0, closing.end()) + 1)


def read_markdown(path: Path) -> tuple[dict[str, Any] | None, FrontMatter]:
    """The front matter's keys, or None if it has none, and the parts of the file."""
    parts = split_front_matter(read_text(path), path)
    return None if parts.header is None else keys_in(parts, path), parts


def keys_in(parts: FrontMatter, path: Path) -> dict[str, Any]:
    keys = read_yaml(path, text=parts.header or "", first_line=parts.header_line) or {}
    if not isinstance(keys, dict):
        raise InputError(f"{path}:{parts.header_line}: Front matter is written as `key: value`.")
    return keys


def line_in_front_matter(path: Path, keys: Keys) -> int:
    parts = split_front_matter(read_text(path), path)
    return line_of(path, keys, parts.header or "", parts.header_line)
