"""The terminal's views in the form that the page's script draws, so that both say the same."""

from collections.abc import Iterable
from typing import Any

from assay.core.views.blocks import (
    Block,
    Fields,
    Heading,
    Items,
    Section,
    Table,
    Text,
    Verbatim,
    spans,
)
from assay.core.views.text import one_line


def as_page_blocks(blocks: Iterable[Block]) -> list[dict[str, Any]]:
    return [drawn for block in blocks if (drawn := as_page_block(block))]


def as_page_block(block: Block) -> dict[str, Any] | None:
    match block:
        case Heading(text):
            return {"heading": one_line(text)}
        case Items(lines):
            return {"lines": [*map(_line, lines)]} if lines else None
        case Table():
            grid = [[*map(_line, row)] for row in block.grid()]
            return {"header": grid[0], "rows": grid[1:]} if grid else None
        case Fields() | Section() | Verbatim():
            raise TypeError(f"The page cannot draw {type(block).__name__}.")
        case _:
            return {"lines": [_line(block)]} if spans(block) else None


def _line(text: Text) -> list[tuple[str, str | None]]:
    """Each span with its style."""
    return [
        (one_line(span), None) if isinstance(span, str) else (one_line(span.text), span.style)
        for span in spans(text)
    ]


def without_blanks(**fields: Any) -> dict[str, Any]:
    """Most samples lack most fields, and the page holds many thousands."""
    return {name: value for name, value in fields.items() if value}
