"""Unquoted values keep the text that was typed, and are numbers only where data is wanted."""

import math
import re
from typing import Any

from assay.core.encoding import to_json_text

# YAML reads `id: 7` as a number, but it is a name all the same.
Name = str | int | float | bool

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_NUMBER_STARTS = frozenset("+-.0123456789")
_LONGEST_NUMBER = 100
_WORDS = {"true": True, "false": False, "null": None}
_RESPELLED_WORDS = {"True": True, "TRUE": True, "False": False, "FALSE": False, "~": None, "": None}
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?) *(ms|s|m|h|d|)")
_SECONDS_IN = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


class Unquoted(str):
    """Text such as `1.10`, `007` or `True`, whose value would be spelled another way."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return bool(_RESPELLED_WORDS.get(self, True))


NO_VALUE = Unquoted("")  # An empty cell in text, and null in data.


def with_nulls(variables: dict[str, Any]) -> dict[str, Any]:
    """With None again for each cell that was missing."""
    return {
        name: None if type(value) is Unquoted and value == NO_VALUE else value
        for name, value in variables.items()
    }


def read_scalar(typed: str) -> Any:
    """The value of an unquoted scalar, such that `as_text` gives back what was typed."""
    if typed in _WORDS:
        return _WORDS[typed]
    if typed[:1] in _NUMBER_STARTS and len(typed) < _LONGEST_NUMBER and _NUMBER.fullmatch(typed):
        number = _number(typed)
        if not math.isfinite(number):
            return typed
        return number if repr(number) == typed else Unquoted(typed)
    return Unquoted(typed) if typed and typed in _RESPELLED_WORDS else typed


def _number(typed: str) -> int | float:
    return int(typed) if typed.lstrip("+-").isdigit() else float(typed)


def as_text(value: object) -> str:
    """A value as it stands in a prompt or a check: lists and mappings as JSON."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return repr(value)
    return to_json_text(as_data(value))


def as_data(value: Any) -> Any:
    """A value as JSON data, for schemas and request bodies, where `0.50` is a number."""
    if isinstance(value, Unquoted):
        if value in _RESPELLED_WORDS:
            return _RESPELLED_WORDS[value]
        is_padded = re.match(r"[-+]?0[0-9]", value)  # `007` is a code, not seven
        return str(value) if is_padded else _number(value)
    if isinstance(value, dict):
        return {key: as_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_data(item) for item in value]
    return value


def as_seconds(value: object) -> float:
    """Read `90`, `90s`, `30m`, `2h` or `7d`."""
    match = _DURATION.fullmatch(str(value).strip().lower())
    if not match:
        raise ValueError(f"{value!r} is not a duration. Write it like 90s, 30m or 2h.")
    return float(match[1]) * _SECONDS_IN[match[2]]
