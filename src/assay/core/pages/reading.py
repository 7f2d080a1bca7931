"""Reading a page as a person may have written it."""

import datetime
import difflib
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.front_matter import keys_in, split_front_matter
from assay.core.files.names import fold_name
from assay.core.files.place import Place
from assay.core.files.scalars import Unquoted, as_data, as_text
from assay.core.files.text import read_text
from assay.core.pages.record import GLOBAL, Page, folded

FORMAT = 1
MAX_PAGE_BYTES = 2**20

FORMAT_KEY = "assay_format"
KEYS = tuple(key for key in Page.__struct_fields__ if key not in ("body", "extra", "path"))
_REQUIRED = ("id", "type", "scope", "status")
_LISTS = ("triggers", "supersedes", "overrides", "cites", "origins", "symbols")
_SCOPE = re.compile(r"(project|domain) *: *([^\s:,][^:,\n]*)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CONFLICT = re.compile(r"(?ms)(?>.*?^(<{7} ))(?>.*?^={7}\n).*?^>{7} ")
# A key at the margin, with the lines that belong to its value.
ENTRY = re.compile(r"^([\w -]*[\w-]) *+:.*\n(?:\n*(?:[ \t]|- ).*\n)*", re.MULTILINE)


def read_page(path: Path) -> Page:
    """The page in a file. A mistake in it raises an InputError that names the file and line."""
    return parse_page(read_text(path, MAX_PAGE_BYTES), path)


def parse_page(text: str, path: Path) -> Page:
    if "<<<<<<< " in text and (conflict := _CONFLICT.match(text)):
        line = text.count("\n", 0, conflict.start(1)) + 1
        raise InputError(f"{path}:{line}: This is an unresolved merge conflict. Resolve it.")
    parts = split_front_matter(text, path)
    if parts.header is None:
        raise InputError(
            f"{path}:1: A page starts with front matter between two lines of ---, which gives "
            "its id, type, scope and status."
        )
    header = _Header(path, parts.header, parts.header_line)
    page = header.page(keys_in(parts, path))
    if not parts.body.strip():
        raise InputError(f"{path}:{parts.body_line}: The page says nothing. Add a `# Heading`.")
    return structs.replace(page, body=parts.body.strip("\n").rstrip())


def read_scope(written: str) -> str | None:
    """A scope in its one spelling, or None if this is no scope."""
    if (scope := folded(written)) == GLOBAL:
        return scope
    return f"{match[1]}:{match[2]}" if (match := _SCOPE.fullmatch(scope)) else None


class _Header(msgspec.Struct):
    path: Path
    text: str
    first_line: int

    def place(self, key: str) -> Place:
        at = next((e.start() for e in ENTRY.finditer(self.text) if fold_name(e[1]) == key), 0)
        return Place(self.path, (), self.first_line + self.text.count("\n", 0, at))

    def page(self, written: dict[str, Any]) -> Page:
        if (version := written.pop(FORMAT_KEY, FORMAT)) != FORMAT:
            raise self.place(FORMAT_KEY).error(
                f"This page has format {version}, and this Assay reads {FORMAT}. Upgrade Assay."
            )
        ours: dict[str, Any] = {}
        extra: dict[str, Any] = {}
        for name, value in written.items():
            if (key := fold_name(name)) not in KEYS:
                self._refuse_misspelling(name, value)
                extra[name] = value
            elif key in ours:
                raise self.place(key).error(f"The key {key!r} is repeated. Keep one.")
            elif value not in (None, "") and not (type(value) is Unquoted and value == "~"):
                ours[key] = self._value(key, value)
        if missing := [key for key in _REQUIRED if key not in ours]:
            raise self.place(missing[0]).error(
                f"The front matter lacks `{missing[0]}`. A page needs id, type, scope and status."
            )
        return structs.replace(self._typed(ours), extra=extra)

    def _typed(self, ours: dict[str, Any]) -> Page:
        try:
            return msgspec.convert(ours, Page, strict=False)
        except msgspec.ValidationError as error:
            blamed = re.search(r"at `\$\.(\w+)", str(error))
            return self.place(blamed[1] if blamed else "").read(ours, Page)

    def _refuse_misspelling(self, name: str, value: object) -> None:
        """Taken for a person's own key, `supercedes` would leave the old page in force."""
        meant = _key_meant_by(key := fold_name(name))
        if meant and (meant != "review_by" or _DATE.match(as_text(value))):
            raise self.place(key).error(f"Unknown key {name!r}. Did you mean {meant!r}?")

    def _value(self, key: str, value: Any) -> Any:
        if key in _LISTS:
            items = value if isinstance(value, list) else _text(value)
            items = items.split(",") if isinstance(items, str) else items
            if not isinstance(items, list) or any(isinstance(i, list | dict) for i in items):
                raise self.place(key).error(f"`{key}` is a list of texts, as in [one, another].")
            return [text for item in items if item is not None and (text := as_text(item).strip())]
        if key == "extracted_by" and isinstance(value, dict):
            return {name: _text(item) for name, item in value.items()}
        if key == "vetted" or not isinstance(text := _text(value), str):
            return as_data(value)
        return self._checked(key, text)

    def _checked(self, key: str, text: str) -> str:
        if key in ("type", "status"):
            return fold_name(text).replace("_", "-").replace("antipattern", "anti-pattern")
        if key == "scope":
            if scope := read_scope(text):
                return scope
            problem = f"{text!r} is not a scope. Write project:NAME, domain:NAME or global."
            raise self.place(key).error(problem)
        if key == "review_by":
            try:
                return datetime.datetime.fromisoformat(text.strip()).date().isoformat()
            except ValueError:
                problem = f"`review_by`: {text!r} is not a date. Write it as YYYY-MM-DD."
                raise self.place(key).error(problem) from None
        if key == "id" and not (text.strip() and text.isprintable() and "," not in text):
            raise self.place(key).error("An id is one line of text without a comma.")
        return text.strip() if key == "id" else text


@lru_cache(maxsize=256)  # Most pages of a base have the same keys.
def _key_meant_by(key: str) -> str | None:
    if difflib.get_close_matches(key, ("review_by", "review_date"), 1, 0.8):
        return None if key.startswith("reviewed") else "review_by"
    meant = difflib.get_close_matches(key, ("triggers", "supersedes", "overrides"), 1, 0.85)
    return meant[0] if meant else None


def _text(value: Any) -> Any:
    """A scalar as the text that was typed, so that `id: 007` is not a number."""
    return value if value is None or isinstance(value, list | dict) else as_text(value)
