"""Blocks as the lines of a terminal, in which no text can move the cursor or set a colour."""

from collections.abc import Iterable, Iterator, Sequence

import click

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
    bold,
    dim,
    spans,
)
from assay.core.views.text import one_line, printable

_COLOURS = {"pass": "green", "fail": "red", "error": "yellow", "skip": "cyan"}


def as_terminal(blocks: Iterable[Block]) -> Iterator[str]:
    """A blank line stands before a heading, and after a table or a section."""
    started = wants_gap = False
    for block in blocks:
        if lines := list(_draw(block)):
            if wants_gap or (started and isinstance(block, Heading)):
                yield ""
            yield from lines
            started, wants_gap = True, isinstance(block, Table | Section)


def _draw(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield _line(bold(text))
        case Items(lines):
            yield from filter(None, map(_line, lines))
        case Fields(pairs):
            yield from _columns([[dim(label), value] for label, value in pairs])
        case Table() if grid := block.grid():
            header, *rows = grid
            yield from _columns([[dim(str(name)) for name in header], *rows])
        case Table():
            yield from _draw(block.if_empty)
        case Verbatim(text):
            yield from printable(text).split("\n") if text else ()
        case Section(title, blocks):
            yield _line(title)
            yield from (f"  {line}" for inner in blocks for line in _draw(inner))
        case _:
            yield from filter(None, [_line(block)])


def _line(text: Text) -> str:
    return " ".join(map(_span, spans(text)))


def _span(span: str | Styled) -> str:
    if isinstance(span, str):
        return one_line(span)
    if span.style == "dim":
        return click.style(one_line(span.text), dim=True)
    return click.style(one_line(span.text), _COLOURS.get(span.style), bold=True)


def _columns(rows: Sequence[Sequence[Text]]) -> Iterator[str]:
    # A tab has no width of its own, so it would push the columns out of line.
    cells = [[_line(cell).replace("\t", "\\t") for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c + " " * (width - _width(c)) for c, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def _width(cell: str) -> int:
    text = click.unstyle(cell)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
