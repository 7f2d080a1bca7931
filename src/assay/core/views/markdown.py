"""Blocks as Markdown, in which any text stays text: no link, image, HTML or broken table."""

import re
from collections.abc import Iterable

from assay.core.views.blocks import (
    Block,
    Fields,
    Heading,
    Items,
    Section,
    Styled,
    Table,
    Text,
    Verbatim,
    spans,
)
from assay.core.views.text import one_line, printable

# An underscore inside a word starts nothing. `://`, `www.` and `@` would become links.
_ACTIVE = re.compile(r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+>-]")
# The place for a backslash in what would number a list or close a heading.
_AT_AN_END = re.compile(r"^[0-9]+(?=[.)](\s|$))|\s(?=#+$)")


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n".join(f"{drawn}\n" for drawn in map(_draw, blocks) if drawn)


def escape(text: str) -> str:
    escaped = _AT_AN_END.sub(r"\g<0>\\", _ACTIVE.sub(r"\\\g<0>", one_line(text).strip()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def _draw(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escape(text)}"
        case Items(lines):
            return "\n".join(f"- {line}" for line in map(_line, lines) if line)
        case Fields(pairs):
            return "\n".join(f"- {escape(label)}: {_line(value)}" for label, value in pairs)
        case Table() if grid := block.grid():
            header, *rows = (f"| {' | '.join(map(_line, row))} |" for row in grid)
            return "\n".join([header, "|---" * len(grid[0]) + "|", *rows])
        case Table():
            return escape(block.if_empty)
        case Verbatim(text, language):
            longest = max(map(len, re.findall("`+", text)), default=0)
            fence = "`" * max(3, longest + 1)
            return text and f"{fence}{language}\n{printable(text)}\n{fence}"
        case Section(title, blocks):
            return f"### {_line(title)}\n\n{as_markdown(blocks)}".rstrip("\n")
        case _:
            return _line(block)


def _line(text: Text) -> str:
    return " ".join(filter(None, map(_span, spans(text))))


def _span(span: str | Styled) -> str:
    if isinstance(span, str):
        return escape(span)
    text, mark = escape(span.text), "*" if span.style == "dim" else "**"
    return text and f"{mark}{text}{mark}"
