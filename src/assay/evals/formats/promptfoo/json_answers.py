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
from assay.evals.formats.promptfoo import javascript
from assay.evals.formats.promptfoo.format import unsupported
from assay.models.schemas import validator_for

_LONGEST_OBJECT = 100_000
_MOST_FALSE_STARTS = 1_000
_COMMENT_OR_STRING = re.compile(r'("(?:\\.|[^"\\\n])*"|\b\w+://\S*)|//.*')
_decoder = json.JSONDecoder(parse_constant=str)

_DRAFT = "http://json-schema.org/draft-07/schema#"
_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "definitions", "$defs", "dependencies")
_SCHEMAS = (
    *("items", "additionalItems", "contains", "additionalProperties", "propertyNames"),
    *("if", "then", "else", "allOf", "anyOf", "oneOf", "not"),
)
_PLAIN_KEYWORDS = """
    $schema $id $ref $comment title description default examples deprecated readOnly writeOnly
    type enum const format pattern required multipleOf minimum maximum exclusiveMinimum
    exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minProperties
    maxProperties contentMediaType contentEncoding propertyOrdering property_ordering
""".split()  # noqa: SIM905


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


def read_schema(value: Any, place: Place) -> dict[str, Any] | None:
    """In draft 7, where `format` is enforced. A misspelled keyword would check nothing."""
    if isinstance(value, str):
        value = javascript.data(read_yaml(place.path, text=value))
    if value is None:
        return None
    if not isinstance(value, dict):
        raise place.error("Expected a JSON Schema.")
    _refuse_unknown_keywords(value, place)
    schema = {"$schema": _DRAFT} | value
    try:
        validator_for(schema)
    except ValueError as error:
        raise place.error(str(error)) from None
    return schema


def _refuse_unknown_keywords(schema: Any, place: Place) -> None:
    for item in schema if isinstance(schema, list) else ():
        _refuse_unknown_keywords(item, place)
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        if keyword in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            _refuse_unknown_keywords(list(value.values()), place)
        elif keyword in _SCHEMAS:
            _refuse_unknown_keywords(value, place)
        elif keyword not in _PLAIN_KEYWORDS:
            raise unsupported(keyword, place, "It is no keyword of JSON Schema draft 7.")
