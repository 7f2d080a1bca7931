"""`{{ variables }}` in prompts and checks. A variable's value is never itself rendered."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.scalars import as_text
from assay.core.templates.errors import (
    MAX_RENDERED_CHARACTERS,
    TOO_LONG,
    cannot_render,
    missing_variable,
)

Variables = Mapping[str, Any]
T = TypeVar("T")

LIMITS = WorkLimits()

_SLOT = re.compile(r"\{\{ *([A-Za-z_][A-Za-z0-9_]*) *\}\}")
_NEEDS_JINJA = re.compile(r"\{\{|\{%|\r|\{\Z")
_JINJA_WORDS = frozenset({"true", "false", "none", "True", "False", "None", "self", "not"})


def _within_limits(function: Callable[..., T], *arguments: object) -> T:
    """For a template that loops or computes. Even compiling one works out its constants."""
    try:
        return within(LIMITS, function, *arguments)
    except PastLimit as error:
        raise cannot_render(error) from None


class Template:
    """Plain `{{ name }}` slots are filled here, as Jinja takes a millisecond to compile each."""

    __slots__ = ("_jinja", "_parts", "names")

    def __init__(self, text: str) -> None:
        self._parts = _SLOT.split(text)
        self.names = frozenset(self._parts[1::2])
        self._jinja = ""
        if is_template(text) and (
            self.names & _JINJA_WORDS or any(map(_NEEDS_JINJA.search, self._parts[::2]))
        ):
            from assay.core.templates.jinja import names_in_jinja

            self._jinja, self.names = text, _within_limits(names_in_jinja, text)

    def render(self, variables: Variables) -> str:
        if self._jinja:
            from assay.core.templates.jinja import render_jinja

            # The others are there by name alone, for the advice about a misspelling.
            used = {k: value if k in self.names else None for k, value in variables.items()}
            return _within_limits(render_jinja, self._jinja, used)
        parts, size = self._parts.copy(), 0
        for index in range(1, len(parts), 2):
            parts[index] = as_text(_look_up(parts[index], variables))
            if (size := size + len(parts[index])) > MAX_RENDERED_CHARACTERS:
                raise cannot_render(TOO_LONG)
        return "".join(parts)

    def value(self, variables: Variables) -> Any:
        """Like `render`, but a template that is one slot alone gives the value, list or not."""
        if not self._jinja and self._parts[::2] == ["", ""]:
            return _look_up(self._parts[1], variables)
        return self.render(variables)


def _look_up(name: str, variables: Variables) -> Any:
    try:
        return variables[name]
    except KeyError:
        raise missing_variable(name, variables) from None


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


template = lru_cache(maxsize=1024)(Template)


def render(text: str, variables: Variables) -> str:
    return template(text).render(variables) if is_template(text) else text


def fill(value: Any, variables: Variables) -> Any:
    """Render every text in a structure."""
    if isinstance(value, str):
        return template(value).value(variables) if is_template(value) else value
    if isinstance(value, list):
        return [fill(item, variables) for item in value]
    if isinstance(value, dict):
        return {key: fill(item, variables) for key, item in value.items()}
    return value


def strings_in(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [text for item in value for text in strings_in(item)]
    return []


def texts_in(value: Any) -> list[str]:
    """The templates in a structure."""
    return [text for text in strings_in(value) if is_template(text)]


def names_in(value: Any) -> frozenset[str]:
    return frozenset().union(*(template(text).names for text in texts_in(value)))
