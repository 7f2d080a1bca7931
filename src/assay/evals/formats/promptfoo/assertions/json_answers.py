"""JSON as promptfoo finds it in an answer, and schemas as its validator reads them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.bounded import PastLimit
from assay.core.files.nesting import MAX_DEPTH
from assay.core.files.place import Place
from assay.core.files.yaml_reader import read_yaml
from assay.evals.formats.promptfoo.config import javascript
from assay.models.schemas import read_schema

_LONGEST_OBJECT = 100_000
_MOST_FALSE_STARTS = 1_000
_COMMENT_OR_STRING = re.compile(r'("(?:\\.|[^"\\\n])*"|\b\w+://\S*)|//.*')
_decoder = json.JSONDecoder(parse_constant=str)

_DRAFT = "http://json-schema.org/draft-07/schema#"


def objects_in(text: str) -> Iterator[Any]:
    """The outermost objects. Loose ones count too: unquoted, with comments, or left open."""
    ends, depths = _brace_ends(text)
    position = false_starts = 0
    while (start := text.find("{", position)) >= 0:
        position = start + 1
        try:
            found, position = _decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            if (false_starts := false_starts + 1) > _MOST_FALSE_STARTS:
                raise PastLimit("it has more than 1,000 braces that open no JSON") from None
            closing = "}" * min(depths.get(start, 0), MAX_DEPTH + 1)
            end = min(ends.get(start, len(text)), start + _LONGEST_OBJECT)
            if (found := _loose_object(text[start:end] + closing)) is None:
                continue
            position = end
        yield found


def _brace_ends(text: str) -> tuple[dict[int, int], dict[int, int]]:
    """Where each brace is closed; and for each that is not, how many are missing."""
    ends, opened = {}, []
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            ends[opened.pop()] = brace.end()
    return ends, {start: len(opened) - index for index, start in enumerate(opened)}


def _loose_object(text: str) -> Any:
    if "//" in text:
        text = _COMMENT_OR_STRING.sub(r"\1", text)
    with suppress(InputError):
        return javascript.data(read_yaml(Path(), text=text))
    return None


def _with_nulls(schema: Any) -> Any:
    """promptfoo's validator also takes OpenAPI's `nullable`."""
    if isinstance(schema, list):
        return [*map(_with_nulls, schema)]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _with_nulls(value) for key, value in schema.items()}
    if schema.get("nullable") is True and isinstance(kind := schema.get("type"), str):
        return schema | {"type": sorted({kind, "null"})}
    return schema


def read_draft_7(value: Any, place: Place) -> dict[str, Any] | None:
    if isinstance(value, str):
        value = javascript.data(read_yaml(place.path, text=value))
    if value is None or value is False:
        return None
    if not isinstance(value, dict):
        raise place.error("Expected a JSON Schema.")
    with place.blamed_for(ValueError):
        return read_schema({"$schema": _DRAFT} | _with_nulls(value)) if value else None
