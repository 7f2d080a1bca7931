"""What calamine does not tell of a workbook: cells' formats, and formulas with no value."""

import posixpath
from functools import cache
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from assay.core.files.formats.cell_formats import BUILT_IN

Cell = tuple[int, int]  # Row and column, from 0.


class WorkbookMarkup:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        links = self._elements("_rels/.rels")
        book = next(
            (
                link["Target"]
                for _, link in links
                if link.get("Type", "").endswith("/officeDocument")
            ),
            "xl/workbook.xml",
        )
        folder, name = posixpath.split(book)
        links = self._elements(f"{folder}/_rels/{name}.rels")
        parts = {a["Id"]: posixpath.join(folder, a["Target"]) for _, a in links if "Id" in a}
        self._sheets, self._is_calculated = {}, True
        for tag, attributes in self._elements(book):
            if tag == "sheet":
                self._sheets[attributes["name"]] = parts[attributes["id"]]
            elif attributes.get("fullCalcOnLoad") in ("1", "true"):
                self._is_calculated = False
        styles = (a["Id"] for _, a in links if a.get("Type", "").endswith("/styles"))
        self._formats = self._cell_formats(parts.get(next(styles, ""), "xl/styles.xml"))

    def sheet(self, name: str) -> "SheetMarkup":
        with self._archive.open(self._name_of(self._sheets[name])) as part:
            return SheetMarkup(part, self._formats, self._is_calculated)

    def _name_of(self, part: str) -> str:
        return self._names.get(posixpath.normpath(part).lstrip("/").lower(), "")

    def _elements(self, part: str) -> list[tuple[str, dict[str, str]]]:
        """In the order of the file, without namespaces, which differ between writers."""
        elements: list[tuple[str, dict[str, str]]] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: elements.append(
            (_local(tag), {_local(key): value for key, value in attributes.items()})
        )
        if name := self._name_of(part):
            parser.Parse(self._archive.read(name), True)
        return elements

    def _cell_formats(self, part: str) -> dict[str, str]:
        """The code of each style that has one."""
        codes, numbers, section = dict(BUILT_IN), [], ""
        for tag, attributes in self._elements(part):
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif (section, tag) == ("numFmts", "numFmt"):
                codes[int(attributes["numFmtId"])] = attributes["formatCode"]
            elif (section, tag) == ("cellXfs", "xf"):
                numbers.append(int(attributes.get("numFmtId", 0)))
        return {str(style): codes[n] for style, n in enumerate(numbers) if n in codes}


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class SheetMarkup:
    def __init__(self, part: IO[bytes], codes: dict[str, str], is_calculated: bool) -> None:
        self.formats: dict[Cell, str] = {}
        self.uncalculated: str | None = None
        self._codes = codes
        # A writer that leaves calculating to the spreadsheet stores 0 in the meantime.
        self._placeholders = ("",) if is_calculated else ("", "0")
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._stored: list[str] | None = None
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(part)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = _local(tag)
        if tag == "c":
            self._cell, self._column = attributes, self._column + 1
            if name := attributes.get("r"):
                letters = name.rstrip("0123456789")
                self._row, self._column = int(name[len(letters) :]) - 1, _column_at(letters)
            if code := self._codes.get(attributes.get("s", "0")):
                self.formats[self._row, self._column] = code
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f" and not self.uncalculated:
            self._stored = None
            self._parser.EndElementHandler = self._end_in_formula
        elif tag in ("v", "is") and self._parser.EndElementHandler:
            self._stored = []
            self._parser.CharacterDataHandler = self._stored.append

    def _end_in_formula(self, tag: str) -> None:
        if _local(tag) == "c":
            self._parser.EndElementHandler = self._parser.CharacterDataHandler = None
            is_text = self._cell.get("t") in ("str", "inlineStr")  # Which may well be empty.
            stored = self._stored
            if stored is None or (not is_text and "".join(stored).strip() in self._placeholders):
                self.uncalculated = self._cell.get("r", f"row {self._row + 1}")


@cache
def _column_at(letters: str) -> int:
    return sum((ord(c) - ord("@")) * 26**i for i, c in enumerate(letters.upper()[::-1])) - 1
