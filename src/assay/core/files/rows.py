"""A file of rows, in any supported format, as a stream of mappings."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP, require_shallow
from assay.core.files.place import YAML_SUFFIXES, Place, space_advice
from assay.core.files.scalars import read_scalar
from assay.core.files.tables import fold_name, read_delimited, read_workbook
from assay.core.files.text import MAX_DATA_BYTES, lines_of, open_text, read_text
from assay.core.files.yaml_reader import read_yaml_items

Row = tuple[Place, dict[str, Any]]

TABLE_READERS = {".csv": read_delimited, ".tsv": read_delimited, ".xlsx": read_workbook}
_GAP = re.compile(r"\s*")


def read_rows(path: Path, wanted: Collection[str] = ()) -> Iterator[Row]:
    """Rows with their places. A table's columns are found by `wanted` and named by `fold_name`."""
    suffix = path.suffix.lower()
    if suffix in TABLE_READERS:
        for line, record in TABLE_READERS[suffix](path, {fold_name(name) for name in wanted}):
            yield Place(path, (), line), record
        return
    for place, row in _structured_rows(path, suffix):
        if not isinstance(row, dict):
            raise place.error(f"Each row must be a mapping of names to values.{space_advice(row)}")
        yield place, row


def _structured_rows(path: Path, suffix: str) -> Iterator[tuple[Place, Any]]:
    if suffix in YAML_SUFFIXES:
        return ((Place(path, (index,)), row) for index, row in enumerate(read_yaml_items(path)))
    if suffix in (".jsonl", ".ndjson"):
        return _json_lines(path)
    if suffix == ".json":
        return _json_list(path)
    raise InputError(f"{path}: Rows are read from .csv, .tsv, .xlsx, .json, .jsonl and .yaml.")


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated")
    return mapping


_decoder = json.JSONDecoder(
    object_pairs_hook=without_repeats, parse_float=read_scalar, parse_constant=str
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
        raise InputError(f"{place.path}:{line}: {problem}") from None
    except ValueError as error:
        raise place.error(f"This is not valid JSON: {error}.") from None
    except RecursionError:
        raise place.error(f"This is {TOO_DEEP}.") from None
    return value, _skip_gap(text, end)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _json_lines(path: Path) -> Iterator[tuple[Place, Any]]:
    with open_text(path) as file:
        for number, line in enumerate(lines_of(file, path), 1):
            if line := line.strip():
                place = Place(path, (), number)
                if line.startswith("["):
                    raise place.error("Expected an object on each line. A list goes in .json.")
                value, end = _decode(line, 0, place)
                if end != len(line):
                    raise place.error("Expected one JSON object on each line, and nothing after.")
                yield place, value


def _json_list(path: Path) -> Iterator[tuple[Place, Any]]:
    text = read_text(path, MAX_DATA_BYTES).rstrip()
    position = _skip_gap(text, 0)
    if not (text.startswith("[", position) and text.endswith("]")):
        raise InputError(
            f"{path}:1: Expected one JSON list, with no comment or code fence around it. For a row "
            "on each line, use .jsonl."
        )
    position = _skip_gap(text, position + 1)
    line, counted_to = 1, 0
    while position < len(text) - 1:
        line += text.count("\n", counted_to, position)
        counted_to = position
        place = Place(path, (), line)
        value, position = _decode(text, position, place)
        if text.startswith(",", position):
            position = _skip_gap(text, position + 1)
        elif position != len(text) - 1:
            raise place.error("Expected a comma after this row.")
        yield place, value
