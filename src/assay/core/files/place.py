"""Where a value came from, and typed reading that blames that place."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from assay.core.errors import InputError, likely_meant
from assay.core.files.text import format_of

YAML_SUFFIXES = (".yaml", ".yml")
MARKDOWN_SUFFIXES = (".md", ".markdown")

T = TypeVar("T")

_PLAIN_WORDS = {
    " | null`": "`",
    "`str | int | float | bool`": "text",
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a mapping",
    "`null`": "nothing",
    "Invalid enum value": "Unknown value",
    "Object missing required field": "Missing the key",
}


def expand_home(written: str) -> Path:
    """`Path.expanduser` raises for a name like `~$cases.xlsx`, which is no user's home."""
    return Path(os.path.expanduser(written.replace("\0", "\\0")))  # noqa: PTH111


class Place(msgspec.Struct, frozen=True, gc=False):
    """A file, and either a line or the keys that lead to a value in it."""

    path: Path
    keys: tuple[str | int, ...] = ()
    line: int | None = None

    def __truediv__(self, key: str | int) -> "Place":
        return Place(self.path, (*self.keys, key), self.line)

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.path}:{self.line}"
        if format_of(self.path) in YAML_SUFFIXES:
            from assay.core.files.yaml_reader import line_of

            return f"{self.path}:{line_of(self.path, self.keys)}"
        if self.path.suffix.lower() in MARKDOWN_SUFFIXES and self.keys:
            from assay.core.files.front_matter import line_in_front_matter

            return f"{self.path}:{line_in_front_matter(self.path, self.keys)}"
        where = str(self.path)
        if self.path.suffix.lower() == ".toml":
            from assay.core.files.toml_reader import line_in_toml

            where += f":{line}" if (line := line_in_toml(self.path, self.keys)) else ""
        return f"{where} ({'.'.join(map(str, self.keys))})" if self.keys else where

    def error(self, problem: str) -> InputError:
        return InputError(f"{self}: {problem}")

    @contextmanager
    def blamed_for(self, *kinds: type[Exception]) -> Iterator[None]:
        """Such an exception becomes an InputError that names this place."""
        try:
            yield
        except kinds as error:
            raise self.error(str(error)) from None

    def read(self, value: object, kind: type[T]) -> T:
        """Convert the value at this place to `kind`."""
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{self._explain(str(error), value, kind)}{space_advice(value)}"
            ) from None

    def _explain(self, message: str, value: Any, kind: type) -> InputError:
        problem, _, route = message.partition(" - at `$")
        place = self
        for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", route):
            place /= key or int(index)
            with suppress(LookupError, TypeError):
                value = value[place.keys[-1]]
        if isinstance(value, str) and not value:  # In YAML, a key with nothing after it.
            problem = problem.replace("got `str`", "got `null`")
        if unknown := re.match(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
            known = () if route else getattr(kind, "__struct_encode_fields__", ())
            advice = likely_meant(unknown[1], known) if known else "Remove it."
            return (place / unknown[1]).error(f"Unknown key {unknown[1]!r}. {advice}")
        for jargon, plain in _PLAIN_WORDS.items():
            problem = problem.replace(jargon, plain)
        names = [key for key in place.keys if isinstance(key, str)]
        subject = f"`{names[-1]}`: " if names else ""
        return place.error(f"{subject}{problem.rstrip('.')}.{_choices(kind, names)}")


def space_advice(value: object) -> str:
    """With a no-break space after its colon, `key: value` looks right and is one text."""
    items = value.values() if isinstance(value, dict) else [value]
    has_one = any(isinstance(item, str) and ":\xa0" in item for item in items)
    return " A no-break space follows a colon here: retype it." if has_one else ""


def _choices(kind: type, names: list[str]) -> str:
    """The values of a field that has a closed vocabulary."""
    described = msgspec.inspect.type_info(kind)
    for field in getattr(described, "fields", ()):
        if [field.encode_name] == names[-1:]:
            options = getattr(field.type, "types", (field.type,))
            values = [value for option in options for value in getattr(option, "values", ())]
            return f" Choose from: {', '.join(values)}." if values else ""
    return ""
