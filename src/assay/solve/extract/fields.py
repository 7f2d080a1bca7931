"""The fields that a user's JSON Schema asks for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from assay.core.errors import InputError
from assay.solve.extract.labels import Label, beyond, naming_words, words_of

_MOST_NESTED = 8
_LONGEST_TEXT = 300


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str  # With dots, inside an object.
    path: tuple[str, ...]
    kind: str  # string, number, integer, boolean, date or array.
    description: str
    labels: tuple[Label, ...]  # Each is enough to name it.
    hints: Label  # The words of its description.
    is_required: bool
    schema: dict[str, Any]  # What its value must fit.
    columns: tuple["Field", ...] = ()  # Of an array. One of plain values has one, with no path.

    @property
    def longest(self) -> int:
        """In characters. With no limit, a small model may copy on to the end of the document."""
        return max(_LONGEST_TEXT, int(self.schema.get("maxLength", 0)))

    def is_named_by(self, label: Label) -> bool:
        return any(own <= label for own in self.labels)

    def more_in(self, label: Label) -> int:
        """How many words the label has that are not in the field's name or description."""
        return len(beyond(label, self.hints.union(*self.labels)))

    def is_described_by(self, label: Label) -> bool:
        return bool(beyond(label)) and not self.more_in(label)

    def shaped(self, value: Any) -> Any:
        """`value`, with each item of a list in the shape that the schema gives it."""
        has_objects = self.columns and self.columns[0].path
        return [nested(self.columns, item) for item in value] if has_objects else value


def nested(fields: Sequence[Field], values: Mapping[str, Any]) -> dict[str, Any]:
    """With the objects that dotted names stand for."""
    whole: dict[str, Any] = {}
    for field in (field for field in fields if field.name in values):
        inner = whole
        for key in field.path[:-1]:
            inner = inner.setdefault(key, {})
        inner[field.path[-1]] = field.shaped(values[field.name])
    return whole


def fields_of(schema: dict[str, Any]) -> list[Field]:
    """Raises InputError for a schema that describes no table."""
    top = _plain(schema, schema)
    if not top.get("properties"):
        raise InputError("The schema needs `properties`: one for each field to extract.")
    return list(_fields(top, schema, (), is_required=True, depth=0))


def _fields(
    parent: dict[str, Any],
    root: dict[str, Any],
    path: tuple[str, ...],
    is_required: bool,
    depth: int,
) -> Iterator[Field]:
    if depth > _MOST_NESTED:
        raise InputError(f"The schema's {path[0]!r} holds itself, or is nested too deeply.")
    for key, written in parent["properties"].items():
        own = _plain(written, root)
        needed = is_required and key in parent.get("required", ()) and not own.get("nullable")
        if own.get("properties"):
            yield from _fields(own, root, (*path, key), needed, depth + 1)
        else:
            yield _field(own, root, (*path, key), needed, depth)


def _field(
    own: dict[str, Any], root: dict[str, Any], path: tuple[str, ...], is_required: bool, depth: int
) -> Field:
    name, kind = ".".join(path), own.get("type", "array" if "items" in own else "string")
    columns: tuple[Field, ...] = ()
    if kind == "array" and path:
        items = _plain(own.get("items", {}), root)
        columns = (
            tuple(_fields(items, root, (), True, depth + 1))
            if items.get("properties")
            else (_field(items, root, (), True, depth + 1),)
        )
    if kind in ("object", "null") or any(column.kind == "array" for column in columns):
        raise InputError(
            f"The schema's {name or 'items'!r} cannot be extracted. A field is text, a number, a "
            "date, an object with `properties`, or a list of these with no list inside."
        )
    description = str(own.get("description") or own.get("title") or "")
    choices = [str(choice) for choice in own.get("enum", ()) if choice is not None]
    return Field(
        name=name,
        path=path,
        kind="date" if own.get("format") == "date" else kind,
        description=" ".join(
            [description, f"One of: {', '.join(choices)}" * bool(choices)]
        ).strip(),
        labels=tuple(filter(None, map(naming_words, (name, str(own.get("title", "")))))),
        hints=words_of(re.split(r"(?i)\bnot\b", description)[0]),
        is_required=is_required,
        schema=own
        | {key: root[key] for key in ("$defs", "definitions") if columns and key in root},
        columns=columns,
    )


def _plain(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """With one type: without the references and the "or null" that schema writers add."""
    own = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(_MOST_NESTED):
        if reference := own.pop("$ref", None):
            inner = root
            for key in reference.split("/")[1:]:
                inner = inner.get(key, {})
            inner = {key: value for key, value in inner.items() if key != "title"}
        elif options := own.pop("anyOf", None) or own.pop("oneOf", None) or own.pop("allOf", None):
            real = [
                each for each in options if isinstance(each, dict) and each.get("type") != "null"
            ]
            inner = (real[0] if real else {}) | {"nullable": len(real) < len(options)}
        else:
            break
        own = inner | own
    if isinstance(types := own.get("type"), list):
        real_type = next((each for each in types if each != "null"), "null")
        own |= {"type": real_type, "nullable": "null" in types}
    return own
