"""Writing the marks of Markdown into a parsed page or Word document, before its text is read."""

import re
from typing import Any

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
SOFT_BREAK = "\ue000"  # Ends a line where the file has no line end.

_STRUCK = (
    "//del | //s | //strike | //*[contains(@style, 'line-through')]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')]"
)
# Menus and buttons, and the mark that documentation tools put after each heading.
_CONTROLS = "//nav | //*[@role='navigation'] | //button | //select | //a[@class='headerlink']"
_IS_ON = "[not(@w:val='0' or @w:val='false')]"


def mark_html(root: Any) -> None:
    for element in root.xpath(f"{_STRUCK} | {_CONTROLS}"):
        element.set("hidden", "")
    for element in root.xpath("//code[not(ancestor::pre)]"):
        _around(element, "`", "`")
    for element in root.xpath("//h1|//h2|//h3|//h4|//h5|//h6"):
        _around(element, f"{'#' * int(element.tag[1])} ")
    for element in root.xpath("//li"):
        _around(element, "- ")
    for element in root.xpath("//pre"):
        _around(element, f"````{SOFT_BREAK}", f"{SOFT_BREAK}````")
    # A table that holds tables or headings only lays out the page.
    for row in root.xpath("//tr[not(.//table or .//h1 or .//h2 or .//h3)]"):
        for cell in (cells := row.xpath("td|th")):
            for block in cell.xpath(".//p|.//div|.//br|.//li|.//ul|.//ol|.//pre"):
                block.tag, block.tail = "span", f" {block.tail or ''}"
            cell.tag, cell.text = "span", f" | {cell.text or ''}"
        if cells:
            cells[-1].tail = " |"


def _around(element: Any, before: str, after: str = "") -> None:
    """Next to its first and last words, so that a mark is on their line."""
    words = (
        ".//text()[normalize-space()][not(parent::script or parent::style or ancestor::*[@hidden])]"
    )
    for end, pattern, mark in ((0, r"^\s*", rf"\g<0>{before}"), (-1, r"\s*$", rf"{after}\g<0>")):
        if texts := element.xpath(words):
            text = texts[end]
            marked = re.sub(pattern, mark, text, count=1)
            setattr(text.getparent(), "tail" if text.is_tail else "text", marked)


def mark_word(document: Any) -> None:
    from docx.text.paragraph import Paragraph

    body = document.element.body
    for run in body.xpath(f".//w:r[w:rPr[w:strike{_IS_ON}|w:dstrike{_IS_ON}|w:vanish{_IS_ON}]]"):
        run.getparent().remove(run)
    for line_break in body.xpath(".//w:br|.//w:cr"):
        line_break.tag = f"{WORD}tab"
    for element in body.xpath(".//w:p[not(ancestor::w:tc)][.//w:t]"):
        style = getattr(Paragraph(element, document).style, "name", None) or ""
        if heading := re.fullmatch(r"Title|Heading ([1-6])", style):
            element.insert(0, _word_text(body, f"{'#' * int(heading[1] or 1)} "))
        elif re.match("List (?:Bullet|Number)", style) or element.xpath("w:pPr/w:numPr"):
            element.insert(0, _word_text(body, "- "))
    for row in body.xpath(".//w:tr"):
        for cell in row.iter(f"{WORD}tc"):
            for paragraph in list(cell.iter(f"{WORD}p")):
                paragraph.tag = f"{WORD}r"
                paragraph.append(_word_text(body, " "))
            cell.insert(0, _word_text(body, "| "))
        row.append(_word_text(body, "|"))


def _word_text(body: Any, text: str) -> Any:
    element = body.makeelement(f"{WORD}t")
    element.text = text
    return element
