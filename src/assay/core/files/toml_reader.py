"""TOML, and the line on which one of its keys stands."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP, require_shallow
from assay.core.files.text import read_text

MAX_TOML_BYTES = 2**20
_LINES_TRIED = 200


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        # The parser's memory grows with the square of a dotted key's parts.
        if any(line.partition("=")[0].count(".") > 16 * MAX_DEPTH for line in text.split("\n")):
            raise RecursionError
        require_shallow(tables := tomllib.loads(text))
    except RecursionError:
        raise InputError(f"{path}: This is {TOO_DEEP}.") from None
    except ValueError as error:
        raise InputError(
            f"{path}: This is not valid TOML: {error}. Put text in straight quotes, and a "
            "Windows path in 'single' ones; leave out any code fence or no-break space."
        ) from None
    return tables


def line_in_toml(path: Path, keys: Sequence[str | int]) -> int | None:
    """The parser keeps no lines, so this finds the one that, renamed, takes the key away."""
    if not (keys and path.is_file()):
        return None
    lines, key = read_text(path, MAX_TOML_BYTES).split("\n"), str(keys[-1])
    word = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")
    with suppress(ValueError):
        is_there = _has(tomllib.loads("\n".join(lines)), keys)
        holding = (index for index, line in enumerate(lines) if is_there and word.search(line))
        for index in islice(holding, _LINES_TRIED):
            renamed = [*lines[:index], word.sub(r"\g<0>_", lines[index]), *lines[index + 1 :]]
            with suppress(ValueError):
                if not _has(tomllib.loads("\n".join(renamed)), keys):
                    return index + 1
    return line_in_toml(path, keys[:-1])


def _has(value: Any, keys: Sequence[str | int]) -> bool:
    return not keys or (
        isinstance(value, dict) and keys[0] in value and _has(value[keys[0]], keys[1:])
    )
