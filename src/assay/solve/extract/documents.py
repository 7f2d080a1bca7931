"""The documents of an extraction, and the parts in which a long one is read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from assay.core.errors import InputError
from assay.core.files.reader import Contents, Line
from assay.solve.extract.locating import DocumentPart

_PART_BYTES = 5000  # With the question and the answer, that fits a window of 4,096 tokens.
_OVERLAP = 3  # Lines, so that a value at a cut is whole in one of the two parts.
_PIECE = re.compile(r".{1,300}(?:[.!?] |$)|.{1,300}\s|.{1,300}")
_LONGEST_LINE = 400


def files_in(paths: Iterable[Path], skipped: Iterable[Path]) -> Iterator[str]:
    """Every file but hidden ones, whatever its format: what cannot be read must be named."""
    seen = {os.path.realpath(path) for path in skipped}

    def walk(path: Path) -> Iterator[str]:
        if (real := os.path.realpath(path)) in seen:
            return
        seen.add(real)
        if not path.is_dir():
            yield str(path)
            return
        try:
            names = sorted(entry.name for entry in path.iterdir())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        for name in names:
            if not name.startswith(".") and not (path / name / "job.lock").exists():
                yield from walk(path / name)

    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        yield from walk(path)


def parts_of(contents: Contents, conventions: frozenset[str]) -> list[DocumentPart]:
    lines = [piece for line in contents.lines if line.text.strip() for piece in _pieces(line)]
    parts, start, size = [], 0, 0
    for end, line in enumerate(lines):
        size += len(line.text.encode()) + 1
        if size > _PART_BYTES and end - start > _OVERLAP:
            parts.append(DocumentPart(Contents(lines[start:end]), conventions, (start > 0, True)))
            start = end - _OVERLAP
            size = sum(len(each.text.encode()) + 1 for each in lines[start : end + 1])
    return [*parts, DocumentPart(Contents(lines[start:]), conventions, (start > 0, False))]


def _pieces(line: Line) -> list[Line]:
    """A line can be a paragraph, or a whole file."""
    texts = _PIECE.findall(line.text) if len(line.text) > _LONGEST_LINE else [line.text]
    return [line._replace(text=text.rstrip()) for text in texts if text.strip()]
