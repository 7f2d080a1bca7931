"""Blocks as a piece of HTML for a notebook, in which any text stays text."""

from collections.abc import Iterable
from html import escape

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

# Inline, since notebooks drop style sheets. The colours suit light and dark themes alike.
_STYLES = {
    "pass": "font-weight:bold;color:#2e9e4f",
    "fail": "font-weight:bold;color:#e5484d",
    "error": "font-weight:bold;color:#bf8700",
    "skip": "font-weight:bold;color:#1b95b5",
    "bold": "font-weight:bold",
    "dim": "opacity:0.7",
}


def as_html(blocks: Iterable[Block]) -> str:
    # Without these classes, Jupyter would set what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_draw, blocks))}</div>'


def _draw(block: Block) -> str:
    match block:
        case Heading(text, level):
            return _element(f"h{level + 1}", _line(text))
        case Items(lines):
            return _element("ul", "".join(_element("li", _line(line)) for line in lines))
        case Fields(pairs):
            fields = (_cell("th", label) + _cell("td", value) for label, value in pairs)
            return _element("table", "".join(_element("tr", field) for field in fields))
        case Table() if grid := block.grid():
            head = _element("thead", _row("th", grid[0]))
            body = _element("tbody", "".join(_row("td", row) for row in grid[1:]))
            return _element("table", head + body)
        case Table():
            return _draw(block.if_empty)
        case Verbatim(text):
            return _element("pre", escape(printable(text)))
        case Section(title, blocks):
            return _element("h4", _line(title)) + "".join(map(_draw, blocks))
        case _:
            return _element("p", _line(block))


def _element(tag: str, content: str) -> str:
    return content and f"<{tag}>{content}</{tag}>\n"


def _row(tag: str, cells: Iterable[Text]) -> str:
    return _element("tr", "".join(_cell(tag, cell) for cell in cells))


def _cell(tag: str, text: Text) -> str:
    return f'<{tag} style="text-align:left">{_line(text)}</{tag}>'


def _line(text: Text) -> str:
    return " ".join(map(_span, spans(text)))


def _span(span: str | Styled) -> str:
    if isinstance(span, str):
        return escape(one_line(span))
    return f'<span style="{_STYLES[span.style]}">{_span(span.text)}</span>'
