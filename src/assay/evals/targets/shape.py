"""Where a program's result has its answer, and the parts beside it, such as retrieved passages."""

from typing import Any

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.core.files.json_paths import follow
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.rendering import Variables, is_template
from assay.models.schemas import parse_json


class WrittenShape(Struct, kw_only=True, forbid_unknown_fields=True):
    """The keys that every program's target takes."""

    path: str | None = None
    parts: str | list[str] | dict[str, str] | None = None


class AnswerShape(Struct, frozen=True):
    path: str
    parts: dict[str, str] = {}  # Each one's name, and its path.

    def split(self, result: str) -> tuple[str, dict[str, Any] | None]:
        """The answer and its parts. Raises CallError."""
        path = self.path
        try:
            data = parse_json(result)
            answer, parts = follow(data, path), {}
            for name, path in self.parts.items():
                parts[name] = follow(data, path)
        except (ValueError, LookupError) as error:
            detail = f"The response has nothing at {path} ({error}): {shorten(result)}"
            raise CallError(Cause.TARGET_ERROR, detail) from None
        return "" if answer is None else as_text(answer), parts or None


def part_paths(written: WrittenShape) -> dict[str, str]:
    if isinstance(written.parts, dict):
        return written.parts
    names = [written.parts] if isinstance(written.parts, str) else written.parts or []
    return {name: name for name in names}


def read_shape(written: WrittenShape, inputs: Variables, place: Place) -> AnswerShape | None:
    paths = part_paths(written)
    for name, path in paths.items():
        if not name.isidentifier() or is_template(path):
            raise (place / "parts").error(
                f"A part needs a plain name and a fixed path, like `passages: data.sources`, "
                f"not {name!r}."
            )
        if name in inputs:
            raise (place / "parts").error(
                f"{name!r} is both a part of the answer and a variable of the case. Give the part "
                f"another name, like `parts: {{returned_{name}: {path}}}`."
            )
    if written.path is None and not paths:
        return None
    return AnswerShape("answer" if written.path is None else written.path, paths)
