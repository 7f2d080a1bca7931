"""Text files in, with errors that name the file."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from assay.core.errors import InputError

MAX_TEXT_BYTES = 64 * 2**20
MAX_DATA_BYTES = 512 * 2**20  # For JSON and YAML, which may hold all of a suite's cases.


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 or UTF-16 text, with or without a byte-order mark. Line ends become LF."""
    try:
        with (
            path.open("rb") as raw,  # Only once, since it may be a pipe, as from `<(git diff)`.
            io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4])) as text,
        ):
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    with open_text(path) as file:
        require_size(path, limit)
        # A pipe or a device has no size.
        if len(text := file.read() if path.is_file() else file.read(limit + 1)) > limit:
            raise _too_large(path, limit)
        return text


def require_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise _too_large(path, limit)


def _too_large(path: Path, limit: int) -> InputError:
    return InputError(f"{path} is larger than the limit of {limit // 2**20} MB.")


def lines_of(file: TextIO, path: Path) -> Iterator[str]:
    """For a file that streams, and so has a limit on each line in place of one on its size."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_TEXT_BYTES + 1), ""), 1):
        if len(line) > MAX_TEXT_BYTES:
            raise InputError(f"{path}:{number}: This line is longer than the limit of 64 MB.")
        yield line


def read_standard_input() -> str:
    raw = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(raw) > MAX_TEXT_BYTES:
        raise InputError(f"Standard input is over the limit of {MAX_TEXT_BYTES // 2**20} MB.")
    try:
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8 or UTF-16 text.") from None


def text_or_standard_input(argument: str) -> str:
    return read_standard_input() if argument == "-" else argument
