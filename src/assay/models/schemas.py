"""JSON Schema validation that fetches nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from assay.core.encoding import shorten, to_json
from assay.core.errors import likely_meant
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP, require_shallow

if TYPE_CHECKING:
    from jsonschema_rs import Validator

LIMITS = WorkLimits()

# With these, a small schema can take hours over a small value.
_COSTLY = re.compile(rb'"(?:\$ref|\$dynamicRef|\$recursiveRef|pattern\w*|unevaluated\w+)":')

_MAPS_OF_SCHEMAS = "properties patternProperties definitions $defs dependencies dependentSchemas"
_SCHEMAS = """items prefixItems additionalItems unevaluatedItems contains additionalProperties
    unevaluatedProperties propertyNames if then else allOf anyOf oneOf not"""
_RULES = """$ref $dynamicRef $recursiveRef type enum const format pattern required dependentRequired
    multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems
    maxItems uniqueItems minContains maxContains minProperties maxProperties"""
# The last few are not the standard's, but pydantic, OpenAPI and Gemini write them.
_NOTES = """$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment title
    description default examples deprecated readOnly writeOnly contentMediaType contentEncoding
    contentSchema example discriminator nullable strict propertyOrdering property_ordering"""
_NOT_IN_OLD_DRAFTS = """prefixItems unevaluatedItems unevaluatedProperties dependentRequired
    dependentSchemas minContains maxContains $dynamicRef $recursiveRef"""
_FORMATS = """date-time date time duration email idn-email hostname idn-hostname ipv4 ipv6 uri
    uri-reference iri iri-reference uri-template uuid json-pointer relative-json-pointer regex
    int32 int64 float double byte binary password path file-path directory-path"""
_KEYWORDS = frozenset(f"{_MAPS_OF_SCHEMAS} {_SCHEMAS} {_RULES} {_NOTES}".split())


def read_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """A schema that a user wrote, out of OpenAI's wrappers. Raises ValueError with a message.

    The standard passes over what it does not know, so a misspelt keyword would check nothing.
    """
    for key, beside in (("json_schema", {"type"}), ("schema", {"name", "strict", "description"})):
        if isinstance(schema.get(key), dict) and schema.keys() <= {key, "type", *beside}:
            schema = schema[key]
    validator_for(schema)
    _refuse_what_is_ignored(to_json(schema))
    return schema


@lru_cache(maxsize=256)
def _refuse_what_is_ignored(encoded: bytes) -> None:
    schema = msgspec.json.decode(encoded)
    is_old = "/draft-0" in str(schema.get("$schema"))
    for keyword, value in _keywords_in(schema):
        if keyword not in _KEYWORDS and not keyword.startswith("x-"):
            advice = likely_meant(keyword, f"{_RULES} {_SCHEMAS} {_MAPS_OF_SCHEMAS}".split())
            raise ValueError(f"`{keyword}` is no keyword of JSON Schema. {advice}")
        if is_old and keyword in _NOT_IN_OLD_DRAFTS.split():
            raise ValueError(
                f"`{keyword}` checks nothing in this draft. Name 2020-12 in `$schema`."
            )
        if keyword == "format" and value not in (formats := _FORMATS.split()):
            raise ValueError(
                f"The format {value!r} cannot be checked. {likely_meant(str(value), formats)}"
            )
    if schema and schema.keys() <= {*_NOTES.split()}:
        raise ValueError("This schema has only notes, so it checks nothing. Give it a `type`.")


def _keywords_in(schema: Any) -> Iterator[tuple[str, Any]]:
    for item in schema if isinstance(schema, list) else ():
        yield from _keywords_in(item)
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        yield keyword, value
        if keyword in _MAPS_OF_SCHEMAS.split() and isinstance(value, dict):
            yield from _keywords_in([*value.values()])
        elif keyword in _SCHEMAS.split():
            yield from _keywords_in(value)


def closed_object(properties: dict[str, Any], optional: str = "") -> dict[str, Any]:
    """The schema of an object with these keys and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": [key for key in properties if key != optional],
        "additionalProperties": False,
    }


def validator_for(schema: object) -> "Validator":
    """Raises ValueError, with a message for the user, if `schema` is not a valid schema."""
    return _compile_within_limits(to_json(schema))


@lru_cache(maxsize=256)
def _compile_within_limits(schema: bytes) -> "Validator":
    if _COSTLY.search(schema):
        try:
            within(LIMITS, _try_to_compile, schema)
        except PastLimit as error:
            raise ValueError(f"This JSON Schema cannot be used: {error}. Simplify it.") from None
    return _compile(schema)


def _try_to_compile(schema: bytes) -> None:
    _compile(schema)


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError("a $ref may point only inside its own schema")


@lru_cache(maxsize=256)
def _compile(schema: bytes) -> "Validator":
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(
            msgspec.json.decode(schema), retriever=_refuse_to_fetch, validate_formats=True
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        problem = getattr(error, "message", str(error))
        raise ValueError(f"This is not a valid JSON Schema: {problem}") from None


def parse_json(text: str | bytes) -> Any:
    """Strict JSON. Raises ValueError with the reason."""
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise ValueError(f"it is {TOO_DEEP}") from None
    if len(text) > 2 * MAX_DEPTH:
        require_shallow(value)
    return value


def parsed_if_json(value: Any) -> Any:
    """What a text spells as JSON. Any other text or value is returned as it is."""
    if isinstance(value, str):
        with suppress(ValueError):
            return parse_json(value)
    return value


def violation(schema: object, value: object) -> str | None:
    """The first way in which `value` breaks `schema`. What cannot be checked is not accepted."""
    try:
        return find_violation(schema, value)
    except PastLimit as error:
        return f"it cannot be checked against the schema, as {error}"


def find_violation(schema: object, value: object) -> str | None:
    """Like `violation`, but raises PastLimit where there is no verdict."""
    if _COSTLY.search(encoded := to_json(schema)):
        return within(LIMITS, _first_violation, encoded, value)
    return _first_violation(encoded, value)


def _first_violation(schema: bytes, value: object) -> str | None:
    from jsonschema_rs import ValidationError, ValidationErrorKind

    validator = _compile(schema)
    try:
        validator.validate(value)
    except ValidationError as error:
        if isinstance(error.kind, ValidationErrorKind.BacktrackLimitExceeded):
            raise PastLimit("a `pattern` backtracks past its limit") from None
        where = ".".join(str(key) for key in error.instance_path)
        return shorten(f"at {where}: {error.message}" if where else error.message)
    except ValueError as unreadable:
        return str(unreadable)
    return None
