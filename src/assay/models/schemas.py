"""JSON Schema validation that fetches nothing."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from assay.core.encoding import shorten, to_json
from assay.core.files.bounded import Limits, PastLimit, within
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP, require_shallow

if TYPE_CHECKING:
    from jsonschema_rs import Validator

LIMITS = Limits()

# With these, a small schema can take hours over a small value.
_COSTLY = re.compile(rb'"(?:\$ref|\$dynamicRef|\$recursiveRef|pattern\w*|unevaluated\w+)":')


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
        return jsonschema_rs.validator_for(msgspec.json.decode(schema), retriever=_refuse_to_fetch)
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
