"""JSON and JSON Lines, under either name."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.formats.documents import Item, is_frame, rows_in
from assay.core.files.formats.options import RowOptions
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP, require_shallow
from assay.core.files.place import Place
from assay.core.files.scalars import read_scalar
from assay.core.files.text import (
    MAX_DATA_BYTES,
    MAX_TEXT_BYTES,
    format_of,
    lines_of,
    open_text,
    read_text,
)

_GAP = re.compile(r"\s*")


def read_json(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Item]:
    is_named_lines = format_of(path) != ".json"
    if _has_a_value_a_line(path, options.encoding, is_named_lines):
        items = _from_lines(path, options.encoding)
    else:
        text = read_text(path, MAX_DATA_BYTES, options.encoding)
        if text.startswith("[", start := _skip_gap(text, 0)):
            return _from_list(path, text, start)
        items = _from_values(path, text, start)
    first = list(islice(items, 2))
    place, document = first[0] if len(first) == 1 else (Place(path), None)
    if isinstance(document, dict) and (not is_named_lines or is_frame(document) or options.key):
        return iter(rows_in(document, place, wanted, options))
    return chain(first, items)


def read_json_value(path: Path) -> Any:
    """A file that is one value of any kind, such as a schema."""
    text = read_text(path)
    values = list(islice(_from_values(path, text, _skip_gap(text, 0)), 2))
    if len(values) != 1:
        raise InputError(f"{path}: This is not valid JSON: expected one value, and nothing else.")
    return values[0][1]


def _has_a_value_a_line(path: Path, encoding: str | None, is_named_lines: bool) -> bool:
    with open_text(path, encoding) as file:
        lines = filter(None, map(str.strip, iter(lambda: file.readline(MAX_TEXT_BYTES), "")))
        first = next(lines, "")
        if is_named_lines and not (first == "{" or first.startswith("[")):
            return True
        if first.endswith(("}", "]")) and next(lines, ""):
            with suppress(InputError):
                return _decode(first, 0, Place(path))[1] == len(first)
    return False


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated")
    return mapping


_decoder = json.JSONDecoder(
    object_pairs_hook=without_repeats,
    parse_float=read_scalar,
    parse_constant=lambda word: None if word == "NaN" else word,  # pandas's missing value.
)


def _decode(text: str, start: int, place: Place) -> tuple[Any, int]:
    """The JSON value at `start`, and where the next thing begins."""
    try:
        value, end = _decoder.raw_decode(text, start)
        if text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH:
            require_shallow(value)
    except json.JSONDecodeError as error:
        line = (place.line or 1) + text.count("\n", start, error.pos)
        near = text[max(start, error.pos - 20) : error.pos + 20]
        problem = f"This is not valid JSON: {error.msg}, in {near!r}."
        if text.startswith(("```", "//", "/*", "#"), error.pos):
            problem += " Leave out any comment or code fence."
        raise InputError(f"{place.path}:{line}: {problem}") from None
    except ValueError as error:
        raise place.error(f"This is not valid JSON: {error}.") from None
    except RecursionError:
        raise place.error(f"This is {TOO_DEEP}.") from None
    return value, _skip_gap(text, end)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _from_lines(path: Path, encoding: str | None) -> Iterator[Item]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(lines_of(file, path), 1):
            if line := line.strip():
                place = Place(path, (), number)
                value, end = _decode(line, 0, place)
                if end != len(line):
                    raise place.error("Expected one JSON object on each line, and nothing after.")
                yield place, value


def _from_values(path: Path, text: str, position: int) -> Iterator[Item]:
    """One value, or one after another, as `jq` prints them."""
    line, counted_to = 1, 0
    while position < len(text):
        line, counted_to = line + text.count("\n", counted_to, position), position
        value, position = _decode(text, position, place := Place(path, (), line))
        yield place, value


def _from_list(path: Path, text: str, start: int) -> Iterator[Item]:
    position = _skip_gap(text, start + 1)
    line, counted_to = 1, 0
    while not text.startswith("]", position):
        line, counted_to = line + text.count("\n", counted_to, position), position
        value, position = _decode(text, position, place := Place(path, (), line))
        if text.startswith(",", position):
            position = _skip_gap(text, position + 1)
        elif not text.startswith("]", position):
            raise place.error("Expected a comma after this row, or the ] that ends the list.")
        yield place, value
    if (end := _skip_gap(text, position + 1)) < len(text):
        line += text.count("\n", counted_to, end)
        raise InputError(f"{path}:{line}: Expected nothing after the list, such as a comment.")
