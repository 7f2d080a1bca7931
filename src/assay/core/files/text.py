"""Text files in, with errors that name the file."""

import io
import json
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from assay.core.errors import InputError

MAX_TEXT_BYTES = 64 * 2**20
MAX_DATA_BYTES = 512 * 2**20  # For JSON and YAML, which may hold all of a suite's cases.
MAX_UNPACKED_FREELY = 16 * 2**20
MAX_PACKING = 200  # Text packs to about a fifth, and a bomb to a thousandth.


class NotUnicode(InputError):
    """A caller that can be told another encoding adds how."""


def format_of(path: Path) -> str:
    """The suffix that says what a file holds: `.jsonl` for `a.JSONL.gz`."""
    return (path.with_suffix("") if _is_packed(path) else path).suffix.lower()


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open UTF-8 or UTF-16 text, or else text in `encoding`. Line ends become LF."""
    try:
        # Only once, since it may be a pipe, as from `<(git diff)`.
        with _open_bytes(path) as raw:
            marked = json.detect_encoding(raw.peek(4)[:4])
            with io.TextIOWrapper(raw, (marked == "utf-8" and encoding) or marked) as text:
                yield text
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            line = error.object[max(0, error.start - 20) : error.end + 20]
            near = f", near {line.decode('ascii', 'replace')!r}"
        if encoding:
            raise InputError(f"{path} is not {encoding} text{near}.") from None
        raise NotUnicode(f"{path} is not UTF-8 or UTF-16 text{near}. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _open_bytes(path: Path) -> Any:
    if not _is_packed(path):
        return path.open("rb")
    import gzip

    _size_of(path)
    return gzip.open(path)


def _size_of(path: Path) -> int:
    status = path.stat()
    if _is_packed(path):
        return _unpacked_size(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


@lru_cache(maxsize=16)
def _unpacked_size(path: Path, version: object) -> int:
    """Unpacking is far quicker than parsing, so a bomb or a cut download is found first."""
    import gzip
    import zlib

    size = 0
    try:
        with path.open("rb") as raw, gzip.open(raw) as file:
            while block := file.read(2**20):
                if (size := size + len(block)) > MAX_UNPACKED_FREELY + MAX_PACKING * raw.tell():
                    raise InputError(
                        f"{path} unpacks to more than the limit of {MAX_PACKING} times its size. "
                        "If that is as it should be, unpack it first."
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a gzip file: {error}.") from None
    return size


def read_text(path: Path, limit: int = MAX_TEXT_BYTES, encoding: str | None = None) -> str:
    with open_text(path, encoding) as file:
        # A pipe or a device has no size.
        has_size = require_size(path, limit) > 0
        if len(text := file.read() if has_size else file.read(limit + 1)) > limit:
            raise _too_large(path, limit)
        return text


def require_size(path: Path, limit: int) -> int:
    if (size := _size_of(path)) > limit:
        raise _too_large(path, limit)
    return size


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
