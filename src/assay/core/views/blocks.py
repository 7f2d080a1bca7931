"""A short document, written once and shown in a terminal or as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assay.core.views import markdown
from assay.core.views.text import heading, one_line, table


class Heading(NamedTuple):
    text: str


class Lines(NamedTuple):
    lines: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Lines | Table


def as_terminal(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield heading(one_line(text))
            case Lines(lines) if lines:
                yield from (*map(one_line, lines), "")
            case Table(header, rows) if rows:
                yield from (*table(header, [[*map(one_line, row)] for row in rows]), "")


def as_markdown(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield f"## {markdown.text(text)}\n"
            case Lines([line]):
                yield f"{markdown.text(line)}\n"
            case Lines(lines) if lines:
                yield from (*(f"- {markdown.text(line)}" for line in lines), "")
            case Table(header, rows) if rows:
                kept = [index for index in range(len(header)) if any(row[index] for row in rows)]
                head, *body = ([row[index] for index in kept] for row in (header, *rows))
                yield from (*markdown.table(head, body), "")
