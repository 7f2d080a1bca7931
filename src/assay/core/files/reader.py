"""The one reader of users' documents: text, PDF, Word, HTML and notebooks, as lines of text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.errors import InputError
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.markup import SOFT_BREAK, WORD, mark_html, mark_word
from assay.core.files.text import format_of, read_text

_LIMITS = WorkLimits(seconds=120)
_GAP = "  "  # Between the cells of a table's row.
_OTHER_FORMAT = re.compile(r"\.(png|jpe?g|tiff?|gif|webp|heic|doc|rtf|od[pst]|xlsx?|pptx?|zip)")
_WORD_MARKS = {"tab": _GAP, "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A fallback repeats a text box for old readers, and `pPr` lists tab stops.
_WORD_UNSEEN = {"Fallback", "pPr", "del", "moveFrom"}
_HTML_UNSEEN = {"script", "style", "template", "head"}
_HTML_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|fig.*|footer|form"
    "|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)


class Line(NamedTuple):
    text: str
    number: int  # In the file, for text and HTML; on its page or in its cell; as read, for Word.
    page: int | None = None  # Or a notebook's cell.
    runs_on: bool = False  # From the line before, in one paragraph.


@dataclass(frozen=True)
class Contents:
    lines: list[Line]
    scanned_pages: tuple[int, ...] = ()  # Those of a PDF that have a picture and no text.
    unit: str = "page"

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def locator(self, first: int, last: int) -> str:
        """For these indexes of `lines`: `L12-L15`, or in a PDF `page 2, L12-L15`."""
        start, end = self.lines[first], self.lines[last]
        part = f"{self.unit} {start.page}, " if start.page else ""
        if start.page != end.page:
            return f"{part}L{start.number} to {self.unit} {end.page}, L{end.number}"
        return f"{part}L{start.number}-L{end.number}"


def has_parser(path: Path) -> bool:
    return format_of(path) in _PARSERS


def read_document(path: Path, *, as_markdown: bool = False) -> Contents:
    """Any other format is read as text. Raises InputError for a scan, or a damaged file.

    `as_markdown` marks headings, items, rows and code, and leaves out what is struck out.
    """
    if (kind := format_of(path)) in _PARSERS:
        try:
            # A small file can unpack to gigabytes, or crash the library that reads it.
            contents = within(_LIMITS, _parse, path.absolute(), kind, as_markdown)
        except (ValueError, PastLimit) as error:
            raise InputError(f"{path} cannot be read as {_PARSERS[kind][0]}: {error}.") from None
    elif _OTHER_FORMAT.fullmatch(kind) or "\0" in (text := read_text(path)):
        raise InputError(f"{path} is not text, PDF, Word (.docx) or HTML.")
    else:
        contents = Contents(_numbered(text))
    if not any(line.text.strip() for line in contents.lines):
        advice = " It is a scan: run OCR on it first." if contents.scanned_pages else ""
        raise InputError(f"{path} has no text.{advice}")
    return contents


def _parse(path: Path, kind: str, as_markdown: bool) -> Contents:
    try:
        return _PARSERS[kind][1](path, as_markdown)
    except MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own, and lets others through.
        raise ValueError(f"it is damaged or locked ({str(error).rstrip('.')})") from None


def _numbered(text: str, page: int | None = None) -> list[Line]:
    return [Line(line, number, page) for number, line in enumerate(text.split("\n"), 1)]


def _pdf(path: Path, as_markdown: bool) -> Contents:
    import pypdfium2

    lines, scanned = [], []
    with pypdfium2.PdfDocument(path) as pdf:
        for number, page in enumerate(pdf, 1):
            # PDFium joins a word that a hyphen breaks, and leaves this mark in the hyphen's place.
            text = re.sub("[\x02\ufffe]", "-\n", page.get_textpage().get_text_range())
            if text.strip():
                lines += _numbered(text.replace("\r\n", "\n"), number)
            elif any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            page.close()
    return Contents(lines, tuple(scanned))


def _word(path: Path, as_markdown: bool) -> Contents:
    import docx

    with path.open("rb") as file:
        document = docx.Document(file)
    related = document.part.rels.values()
    headers, footers = (
        [each.target_part.element for each in related if each.reltype.endswith(kind)]
        for kind in ("/header", "/footer")
    )
    parts = [*headers, document.element.body, *footers]
    if as_markdown:  # With the body first, its paragraphs are counted from 1.
        mark_word(document)
        parts = [document.element.body, *headers, *footers]
    text = "".join(map(_word_text, parts))
    return Contents(_numbered(text))


def _word_text(element: Any) -> str:
    """The library's own `text` leaves out content controls, text boxes and tracked insertions."""
    if element.tag == f"{WORD}t":
        return element.text or ""
    if (name := str(element.tag).rpartition("}")[2]) in _WORD_UNSEEN:
        return ""
    inner = "".join(map(_word_text, element))
    if name == "tc":
        return inner.strip() + _GAP
    return f"{inner.rstrip()}\n" if name in ("p", "tr") else _WORD_MARKS.get(name, inner)


def _html(path: Path, as_markdown: bool) -> Contents:
    return Contents(html_lines(path.read_bytes(), as_markdown=as_markdown))


def html_lines(raw: bytes, *, as_markdown: bool) -> list[Line]:
    import lxml.html

    # Unless told, the parser takes a page that declares no encoding for Latin-1.
    encoding = None if re.search(rb"(?i)^\xff\xfe|charset|encoding=", raw[:2048]) else "utf-8"
    # The parser tells the line of a comment, and not that of an end tag.
    raw = re.sub(rb"(</\w+)([ \t\r]*\n\s*)>", rb"\1><!--\2-->", raw)
    root = lxml.html.document_fromstring(raw, lxml.html.HTMLParser(encoding=encoding))
    if as_markdown:
        mark_html(root)
    lines, text, number, runs_on = [], "", 0, False
    for piece, at in [*_html_pieces(root, "\r" if as_markdown else " "), ("\n", 0)]:
        if is_end := piece in ("\n", "\r"):
            if shown := re.sub(r" *\t[ \t]*", _GAP, re.sub(" +", " ", text)).strip():
                lines.append(Line(shown, number, runs_on=runs_on))
            runs_on = piece == "\r" and (runs_on or bool(shown))
        number = number if text.strip() else at
        text = "" if is_end else text + piece
    return lines


def _html_pieces(element: Any, line_end: str) -> Iterator[tuple[str, int]]:
    """What a browser shows, each piece with its line in the file. A tab parts two cells.

    `line_end` stands for one in the file: LF starts a block, and CR a line within a block.
    """
    tag, at = element.tag, element.sourceline
    if not isinstance(tag, str) or tag in _HTML_UNSEEN or "hidden" in element.attrib:
        last = [element, *element.iterdescendants()][-1]
        if isinstance(last.tag, str):
            yield "", last.sourceline + (last.text or "").count("\n")
        else:  # A comment's line is its last.
            yield "", last.sourceline
        return
    if re.fullmatch("h[1-6]|tr", tag) and line_end == "\r":
        line_end = " "
    elif tag == "pre" and line_end == " ":
        line_end = "\n"
    parent = element.getparent()
    fills_a_cell = parent is not None and parent.tag in ("td", "th") and len(parent) == 1
    is_block = _HTML_BLOCK.fullmatch(tag) and not (fills_a_cell and tag in ("p", "div"))
    edge = "\t" if tag in ("td", "th") else "\n" if is_block else ""
    edge = line_end if tag == "br" and line_end == "\r" else edge
    yield edge, at
    for child in (None, *element):
        if child is not None:
            for piece, reached in _html_pieces(child, line_end):
                if reached > at and not piece and line_end == "\r":  # A tag or comment had lines.
                    yield line_end, reached
                yield piece, (at := reached)
        text = (element.text if child is None else child.tail) or ""
        for ahead, part in enumerate(text.split("\n")):
            at += bool(ahead)
            yield line_end if ahead else "", at
            for piece in re.split(f"({SOFT_BREAK})", re.sub(r"\s+", " ", part)):
                yield line_end if piece == SOFT_BREAK else piece, at
    yield edge, at


def _notebook(path: Path, as_markdown: bool) -> Contents:
    """Its prose and code. Outputs are left out: they tell of one run."""
    lines = []
    for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1):
        own = _numbered("".join(cell["source"]).replace("\r\n", "\n").rstrip(), number)
        if as_markdown and cell["cell_type"] != "markdown":
            own = [own[0]._replace(text="````"), *own, own[-1]._replace(text="````")]
        lines += [line._replace(runs_on=at > 0) for at, line in enumerate(own)]
    return Contents(lines, unit="cell")


_PARSERS = {
    ".ipynb": ("a notebook", _notebook),
    ".pdf": ("a PDF", _pdf),
    ".docx": ("a Word document", _word),
    ".html": ("HTML", _html),
    ".htm": ("HTML", _html),
    ".xhtml": ("HTML", _html),
}
