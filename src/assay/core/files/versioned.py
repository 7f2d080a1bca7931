"""Receipts and records of sources: JSON files that people can read, with a format version."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from assay.core.errors import InputError
from assay.core.files.text import read_text

T = TypeVar("T")


class _Versioned(Struct):
    format: int


def read_versioned(path: Path, kind: type[T], known_format: int) -> T:
    """Raises msgspec.DecodeError for a damaged file, and InputError for another format."""
    text = read_text(path)
    if (version := msgspec.json.decode(text, type=_Versioned).format) != known_format:
        raise InputError(f"{path} has format {version}, not {known_format}. Upgrade Assay.")
    return msgspec.json.decode(text, type=kind)
