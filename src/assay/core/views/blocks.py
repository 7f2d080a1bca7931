"""What a view is made of. `terminal`, `markdown` and `html` each draw these.

A view yields blocks that hold raw text. Escaping is the drawer's work, never the view's. A string
is a block of one line, and so is a tuple of spans. Empty lines, lists and tables are left out.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Style = Literal["pass", "fail", "error", "skip", "dim", "bold"]


class Styled(Struct, frozen=True):
    text: str
    style: Style


Span = str | Styled | None
Text = Span | tuple[Span, ...]  # One line. Its spans are joined by spaces.


class Heading(Struct, frozen=True):
    text: str
    level: int = 2


class Items(Struct, frozen=True):
    """Lines that make a list."""

    lines: Sequence[Text]


class Fields(Struct, frozen=True):
    """Labelled values."""

    pairs: Sequence[tuple[str, Text]]


class Table(Struct, frozen=True):
    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    if_empty: str = ""

    def grid(self) -> list[list[Text]]:
        """The header and the rows, without the columns that are empty in every row."""
        kept = [i for i in range(len(self.header)) if any(spans(row[i]) for row in self.rows)]
        return [[row[i] for i in kept] for row in (self.header, *self.rows)] if kept else []


class Verbatim(Struct, frozen=True):
    """Text whose line breaks matter, such as an answer or a diff."""

    text: str
    language: str = ""


class Section(Struct, frozen=True):
    """A title and what belongs to it, such as a failed case and why it failed."""

    title: Text
    blocks: Sequence["Block"]


Block = Text | Heading | Items | Fields | Table | Verbatim | Section

_STYLE_OF: dict[str | None, Style] = {o: o for o in ("pass", "fail", "error", "skip")}


def spans(text: Text) -> list[str | Styled]:
    parts = text if isinstance(text, tuple) else (text,)
    return [part for part in parts if part and (isinstance(part, str) or part.text)]


def badge(outcome: str | None, word: str | None = None) -> Styled:
    """A word in the colour of an outcome. By default, the outcome in capitals."""
    return Styled(word or (outcome or "open").upper(), _STYLE_OF.get(outcome, "bold"))


def dim(text: str) -> Styled:
    return Styled(text, "dim")


def bold(text: str) -> Styled:
    return Styled(text, "bold")


def and_more(count: int, where: str = "--json has") -> str:
    """The line under a list that was cut short, if it was."""
    return f"And {count:,} more, which {where}." if count > 0 else ""
