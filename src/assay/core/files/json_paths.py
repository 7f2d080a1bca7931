"""Paths into JSON data, like `choices[0].message.content` or `sources[*].text`."""

import re
from typing import Any

_STEP = re.compile(r"""\[["'](.{0,1000}?)["']\]|\[(-?\d+)\]|([^.\[\]]+)""")


def follow(data: Any, path: str) -> Any:
    """The value at `path`. Raises LookupError, whose message names the step that is not there."""
    path, star, rest = path.partition("[*]")
    for quoted, index, name in _STEP.findall(re.sub(r"^\$(?=[.\[]|$)", "", path)):
        step = quoted or index or name
        if isinstance(data, dict) and step in data:
            data = data[step]
        elif isinstance(data, list) and _is_index(step, len(data)):
            data = data[int(step)]
        else:
            raise LookupError(f"there is no {step!r}")
    if star and not isinstance(data, list):
        raise LookupError(f"{path} is no list")
    return [follow(item, rest) for item in data] if star else data


def _is_index(step: str, length: int) -> bool:
    return bool(re.fullmatch(r"-?\d{1,18}", step)) and -length <= int(step) < length
