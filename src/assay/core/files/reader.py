"""The one reader of users' documents: text, Markdown, PDF, Word and HTML, as lines of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.errors import InputError
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.text import format_of, read_text

_LIMITS = WorkLimits(seconds=120)
_GAP = "  "  # Between the cells of a table's row.
_OTHER_FORMAT = re.compile(r"\.(png|jpe?g|tiff?|gif|webp|heic|doc|rtf|od[pst]|xlsx?|pptx?|zip)")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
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
    number: int  # In the file, for text and HTML; on its page, for a PDF; as read, for Word.
    page: int | None = None


@dataclass(frozen=True)
class Contents:
    lines: list[Line]
    scanned_pages: tuple[int, ...] = ()  # Those of a PDF that have a picture and no text.

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def locator(self, first: int, last: int) -> str:
        """For these indexes of `lines`: `L12-L15`, or in a PDF `page 2, L12-L15`."""
        start, end = self.lines[first], self.lines[last]
        if start.page != end.page:
            return f"page {start.page}, L{start.number} to page {end.page}, L{end.number}"
        return f"{f'page {start.page}, ' if start.page else ''}L{start.number}-L{end.number}"


def read_document(path: Path) -> Contents:
    """Any other format is read as text. Raises InputError for a scan, or a damaged file."""
    if (kind := format_of(path)) in _PARSERS:
        try:
            # A small file can unpack to gigabytes, or crash the library that reads it.
            contents = within(_LIMITS, _parse, path.absolute(), kind)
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


def _parse(path: Path, kind: str) -> Contents:
    try:
        return _PARSERS[kind][1](path)
    except MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own, and lets others through.
        raise ValueError(f"it is damaged or locked ({str(error).rstrip('.')})") from None


def _numbered(text: str, page: int | None = None) -> list[Line]:
    return [Line(line, number, page) for number, line in enumerate(text.split("\n"), 1)]


def _pdf(path: Path) -> Contents:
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


def _word(path: Path) -> Contents:
    import docx

    with path.open("rb") as file:
        document = docx.Document(file)
    related = document.part.rels.values()
    headers, footers = (
        [each.target_part.element for each in related if each.reltype.endswith(kind)]
        for kind in ("/header", "/footer")
    )
    text = "".join(map(_word_text, [*headers, document.element.body, *footers]))
    return Contents(_numbered(text))


def _word_text(element: Any) -> str:
    """The library's own `text` leaves out content controls, text boxes and tracked insertions."""
    if element.tag == f"{_WORD}t":
        return element.text or ""
    if (name := str(element.tag).rpartition("}")[2]) in _WORD_UNSEEN:
        return ""
    inner = "".join(map(_word_text, element))
    if name == "tc":
        return inner.strip() + _GAP
    return f"{inner.rstrip()}\n" if name in ("p", "tr") else _WORD_MARKS.get(name, inner)


def _html(path: Path) -> Contents:
    import lxml.html

    # Unless told, the parser takes a page that declares no encoding for Latin-1.
    raw = path.read_bytes()
    encoding = None if re.search(rb"(?i)^\xff\xfe|charset|encoding=", raw[:2048]) else "utf-8"
    root = lxml.html.document_fromstring(raw, lxml.html.HTMLParser(encoding=encoding))
    lines, text, number = [], "", 0
    for piece, at in [*_html_pieces(root), ("\n", 0)]:
        if piece == "\n" and text.strip():
            lines.append(Line(re.sub(r" *\t[ \t]*", _GAP, re.sub(" +", " ", text)).strip(), number))
        number = number if text.strip() else at
        text = "" if piece == "\n" else text + piece
    return Contents(lines)


def _html_pieces(element: Any, as_typed: bool = False) -> Iterator[tuple[str, int]]:
    """What a browser shows, each piece with its line in the file. A tab parts two cells."""
    tag, at = element.tag, element.sourceline
    if not isinstance(tag, str) or tag in _HTML_UNSEEN or "hidden" in element.attrib:
        return
    as_typed = as_typed or tag == "pre"
    parent = element.getparent()
    fills_a_cell = parent is not None and parent.tag in ("td", "th") and len(parent) == 1
    is_block = _HTML_BLOCK.fullmatch(tag) and not (fills_a_cell and tag in ("p", "div"))
    edge = "\t" if tag in ("td", "th") else "\n" if is_block else ""
    yield edge, at
    for child in (None, *element):
        if child is not None:
            for piece, at in _html_pieces(child, as_typed):
                yield piece, at
        text = (element.text if child is None else child.tail) or ""
        for ahead, part in enumerate(text.split("\n")):
            at += bool(ahead)
            yield ("\n" if as_typed else " ") if ahead else "", at
            yield re.sub(r"\s+", " ", part), at
    yield edge, at


_PARSERS = {
    ".pdf": ("a PDF", _pdf),
    ".docx": ("a Word document", _word),
    ".html": ("HTML", _html),
    ".htm": ("HTML", _html),
    ".xhtml": ("HTML", _html),
}
