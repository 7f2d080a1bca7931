"""Templates with filters, loops or conditions, in Jinja's sandbox. `templates` adds the limits."""

import re
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import lru_cache, partial
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from assay.core.files.scalars import as_data, as_text
from assay.core.templates.errors import (
    MAX_RENDERED_CHARACTERS,
    TOO_LONG,
    TemplateError,
    cannot_render,
    missing_variable,
)
from assay.core.templates.figures import Cell, meant, with_figures


def _finalize(value: Any) -> str:
    if isinstance(value, jinja2.Undefined):
        return str(value)
    if callable(value):
        raise TypeError("it would print a method. Call it, as in name.title()")
    # `map` and `reverse` are lazy, and would be printed as their address.
    is_lazy = isinstance(value, Iterator | KeysView | ValuesView | ItemsView)
    return as_text(list(value) if is_lazy else value)


def _to_json(value: object, indent: int | None = None) -> str:
    """Jinja's own filter sorts keys and escapes for HTML, which would alter a prompt."""
    import json

    return json.dumps(as_data(value), ensure_ascii=False, indent=indent, default=_finalize)


def _as_number(
    kind: type[int] | type[float], value: Any, default: Any = None, base: int = 10
) -> Any:
    """Jinja's own `int` and `float` make 0 of what they cannot read, such as `1,200`."""
    from assay.core.numerals import read_number

    if isinstance(value, int | float):
        return kind(value)
    text = _finalize(value)
    try:
        return kind(read_number(text) if base == 10 else int(text, base))
    except ValueError:
        if default is None:
            raise
        return default


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "%"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "+" and isinstance(left, Cell) and isinstance(right, Cell):
            raise TypeError(f"{left} + {right} is text. Write `| int` to add, or `~` to join")
        # `1.50` is kept as it was typed, but in arithmetic it is a number.
        if all(isinstance(meant(side), int | float) for side in (left, right)):
            left, right = meant(left), meant(right)
        elif operator == "*" and isinstance(left, str) != isinstance(right, str):
            text = left if isinstance(left, str) else right
            # `1,200` would be repeated, as `"-" * 3` and `"0" * 3` are.
            if re.fullmatch(r"\W*\d[\d\W]*", text) and not text.isdecimal():
                raise TypeError(f"{text} is text. Write `| int` or `| float` to multiply it")
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the key, not the method of that name.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


_environment = _Environment(
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    finalize=_finalize,
    # Prompts hold `{#` for other reasons, and a comment would swallow text without a word.
    comment_start_string="\0{#",
    comment_end_string="#}\0",
)
_environment.filters |= {
    "tojson": _to_json,
    "regex_escape": lambda text: re.escape(_finalize(text)),
}
_environment.filters |= {"int": partial(_as_number, int), "float": partial(_as_number, float)}


@lru_cache(maxsize=1024)
def _compile(text: str) -> tuple[jinja2.Template, frozenset[str]]:
    try:
        tree = _environment.parse(text)
        names = frozenset(meta.find_undeclared_variables(tree))
        return _environment.from_string(tree), names
    except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:
        raise TemplateError(
            f"This is not a valid template: {error}. To keep braces as text, put them between "
            "{% raw %} and {% endraw %}."
        ) from None


def names_in_jinja(text: str) -> frozenset[str]:
    return _compile(text)[1]


def render_jinja(text: str, variables: Mapping[str, Any]) -> str:
    compiled, pieces, size = _compile(text)[0], [], 0
    try:
        for piece in compiled.generate(with_figures(dict(variables))):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_RENDERED_CHARACTERS:
                raise OverflowError(TOO_LONG)
    except MemoryError:
        raise
    except Exception as error:  # A filter can raise anything.
        undefined = re.fullmatch(r"'(\w+)' is undefined", str(error))
        if undefined:
            raise missing_variable(undefined[1], variables) from None
        raise cannot_render(error) from None
    return "".join(pieces)
