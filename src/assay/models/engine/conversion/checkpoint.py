"""Reads the JSON files of a safetensors checkpoint."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
Json = dict[str, Any]


class UnconvertibleError(Exception):
    """The checkpoint cannot be converted faithfully. The message is a clause that says why."""


def read_json(path: Path, shape: type[T], *, required: bool = True) -> T:
    """Decode a file as `shape`. One that is absent and not required reads as an empty object."""
    if required and not path.is_file():
        raise UnconvertibleError(f"it has no {path.name}")
    try:
        return msgspec.json.decode(path.read_bytes() if path.is_file() else b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnconvertibleError(f"its {path.name} is not as expected ({error})") from error
