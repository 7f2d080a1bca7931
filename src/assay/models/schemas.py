"""JSON Schema validation that fetches nothing."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from assay.encoding import shorten, to_json

if TYPE_CHECKING:
    from jsonschema_rs import Validator


def validator_for(schema: object) -> "Validator":
    """Raises ValueError, with a message for the user, if `schema` is not a valid schema."""
    return _compile(to_json(schema))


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
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def violation(schema: object, value: object) -> str | None:
    """The first way in which `value` breaks `schema`, if any."""
    validator = validator_for(schema)
    try:
        if validator.is_valid(value):
            return None
        error = next(validator.iter_errors(value))
    except ValueError as unreadable:
        return str(unreadable)
    where = ".".join(str(key) for key in error.instance_path)
    return shorten(f"at {where}: {error.message}" if where else error.message)
