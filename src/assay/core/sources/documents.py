"""A PDF, Word document, web page or notebook, as paragraphs of Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from assay.core.files.reader import Line, read_document
from assay.core.files.text import format_of
from assay.core.sources.text import SourceText

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d+)?\W*")
_NUMBERED_HEADER = re.compile(r"(\d{1,4}) .*[^.]|.* (\d{1,4})")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){6} *\d+ *$")
_BULLET = re.compile("^ *[\u2022\u25aa\u25cf\u25e6\uf0b7] *")
_ENDED = re.compile(r"[.!?:\u3002]\W*$")
_FULL_LINE = 0.75  # Of the longest on its page. A shorter line ends a paragraph, or is a heading.


def document_text(path: Path) -> SourceText:
    contents, kind = read_document(path, as_markdown=True), format_of(path)
    source = SourceText()
    source.left_out["scanned page"] = len(contents.scanned_pages)
    rows = 0
    for line in _pdf_paragraphs(contents.lines) if kind == ".pdf" else contents.lines:
        is_row = line.text.startswith("|") and not line.page
        if not (line.runs_on or (is_row and rows)):
            source.end_paragraph()
        if kind == ".docx":
            place: tuple[str, int | None] = (f"paragraph {line.number}", None)
        else:
            place = (f"{contents.unit} {line.page}" if line.page else "", line.number)
        if line.text or line.runs_on:
            source.add_line(re.sub(" +", " ", line.text) if is_row else line.text, *place)
        rows = rows + 1 if is_row else 0
        if rows == 1:
            source.add_line("|" + " --- |" * (line.text.count("|") - 1), *place)
    source.end_paragraph()
    return source


def _pdf_paragraphs(lines: list[Line]) -> Iterator[Line]:
    """A PDF has only lines. A sentence stays whole over the end of a page."""
    before, was_full = "", False
    shown = (line for line in lines if line.text.strip())
    pages = [list(page) for _, page in groupby(shown, lambda line: line.page)]
    edges = Counter(line.text for page in pages for line in {*page[:2], *page[-2:]})
    numbered = Counter(_header_of(line) for page in pages for line in {page[0], page[-1]})
    for page in pages:
        longest = max(len(line.text) for line in page)
        for line in page:
            is_number = line in (page[0], page[-1]) and (
                _PAGE_NUMBER.fullmatch(line.text)
                or ((header := _header_of(line)) and numbered[header] > 2)
            )
            # A running header is kept on the first page, and elsewhere would cut into a sentence.
            is_running = edges[line.text] > max(len(pages) // 2, 2) and page is not pages[0]
            if is_number or is_running or _CONTENTS_ENTRY.search(line.text):
                continue
            text = _BULLET.sub("- ", line.text.strip())
            is_open = not _ENDED.search(before) and not text.startswith("- ")
            yield line._replace(text=text, runs_on=text[0].islower() or (is_open and was_full))
            before, was_full = text, len(text) >= _FULL_LINE * longest


def _header_of(line: Line) -> tuple[str, int] | None:
    """What stays the same from page to page in a header such as `Chapter 4: Backups 17`."""
    if not (found := _NUMBERED_HEADER.fullmatch(line.text.strip())):
        return None
    return found[0].strip("0123456789"), int(found[1] or found[2]) - (line.page or 0)
