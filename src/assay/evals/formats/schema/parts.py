"""The pieces that the suite's JSON Schema is put together from."""

from typing import Any

import msgspec
from msgspec import Struct

Schema = dict[str, Any]

TEXT: Schema = {"type": ["string", "number", "boolean"]}  # `contains: 42` is text all the same.
TEMPLATE: Schema = {"type": "string", "pattern": r"\{[{%]"}
FILE: Schema = {
    "type": "object",
    "properties": {"file": {"type": "string"}},
    "required": ["file"],
    "additionalProperties": False,
}


def either(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def list_of(item: Schema, at_least: int = 0) -> Schema:
    return {"type": "array", "items": item} | ({"minItems": at_least} if at_least else {})


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def record(kind: type[Struct], /, **forms: Schema) -> Schema:
    """The schema of a record that a reader uses, with `forms` for some of its keys."""
    described = msgspec.json.schema(kind)["$defs"][kind.__name__]
    keys = {key: _without_null(value) for key, value in described["properties"].items()}
    if strays := forms.keys() - keys.keys():
        raise KeyError(f"{kind.__name__} has no {strays}")
    schema = {"type": "object", "properties": keys | forms, "additionalProperties": False}
    return schema | ({"required": described["required"]} if described.get("required") else {})


def with_templates(schema: Schema) -> Schema:
    """A record in which a variable may stand for any value."""
    keys = {
        key: either(value, TEMPLATE) if value else {} for key, value in schema["properties"].items()
    }
    return schema | {"properties": keys}


def _without_null(schema: Schema) -> Schema:
    """A record's None means that the key was left out, and is no value to suggest."""
    schema = {key: value for key, value in schema.items() if key != "default"}
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice != {"type": "null"}]
    return choices[0] if len(choices) == 1 else either(*choices)


TEXT_OR_FILE = either(TEXT, FILE)
