"""CSV and TSV, as spreadsheets and programs write them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from pathlib import Path

from assay.core.errors import InputError, warn_of_input
from assay.core.files.formats.options import RowOptions, option_advice
from assay.core.files.formats.tables import (
    MAX_COLUMNS,
    ROWS_SEARCHED_FOR_HEADER,
    Line,
    Record,
    find_header,
    header_score,
    read_records,
)
from assay.core.files.text import MAX_TEXT_BYTES, NotUnicode, format_of, lines_of, open_text

_CHARACTERS_SEARCHED_FOR_HEADER = 2**20
_LINES_SAMPLED = 1000
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_FENCE = re.compile(r"\s*```\w*\s*")  # A table pasted from a chat keeps it.


def read_delimited(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Record]:
    """Rows under the header that best names the `wanted` columns, which settles the separator."""
    csv.field_size_limit(MAX_TEXT_BYTES)
    separators = "\t,;" if format_of(path) == ".tsv" else ",;\t"
    encoding = options.encoding or encoding_of(path)
    readers = [_Reader(path, encoding, separator) for separator in separators]
    tops = {reader: reader.top() for reader in readers}
    reader = max(readers, key=lambda reader: _fit(tops[reader], wanted, options))
    if not (top := tops[reader]):
        return
    number, titles = header = find_header(top, wanted, options)
    # A header typed as `a, b, c` shows that the space belongs to the separator.
    spaced = len(titles) > 1 and all(cell.startswith(" ") for cell in titles[1:])
    reader = replace(reader, after=number, spaced=spaced)
    if reader.separator == "\t" and reader.has_stray_quotes(len(titles)):
        reader = replace(reader, is_raw=True)
    yield from read_records(path, header, reader.lines, wanted)


def encoding_of(path: Path) -> str | None:
    """None for Unicode. Of the others, only Excel's plain "CSV" is read unasked, and announced."""
    try:
        with open_text(path) as file:
            while file.read(2**20):
                pass
        return None
    except NotUnicode:
        from chardetng_py import detect

        raw = b""
        with suppress(InputError), open_text(path, "latin-1") as file:  # Each byte as it is.
            lines = islice(filterfalse(str.isascii, lines_of(file, path)), _LINES_SAMPLED)
            raw = "".join(lines).encode("latin-1", "replace")
        is_damaged_utf8 = not raw.decode(errors="ignore").isascii()
        if not raw or is_damaged_utf8 or detect(raw) != "windows-1252":
            raise
    sample = next(word for word in raw.split() if not word.isascii()).decode("cp1252", "replace")
    warn_of_input(
        f"{path} is not UTF-8, so it is read as Windows-1252, as in "
        f"{sample[:40]!r}. If that is wrong, save it as "
        f"'CSV UTF-8', or {option_advice(path, 'encoding: NAME')}."
    )
    return "windows-1252"


def _fit(top: list[Line], wanted: Collection[str], options: RowOptions) -> tuple[int, int, bool]:
    """How well one reading of a file's first rows makes a table."""
    if not top:
        return 0, 0, False
    number, header = find_header(top, wanted, options)
    if options.columns:
        return sum(len(cells) == len(header) > 1 for _, cells in top), 0, False
    rows_fit = all(len(cells) <= len(header) for line, cells in top if line > number)
    # With no known name to go by, the first row might be a title: keep the likely separator,
    # so that the wider rows below it are refused and not read as one column.
    matches, width = header_score(header, wanted)
    return matches, width, rows_fit and matches > 0


@dataclass(frozen=True)
class _Reader:
    path: Path
    encoding: str | None
    separator: str
    after: int = 0  # The header's line.
    spaced: bool = False
    is_raw: bool = False  # Its writer knew no quoting, so each line is a row.

    def top(self) -> list[Line]:
        """A trial, in which a wrong separator may make one cell of the whole file, or millions."""

        def first(lines: Iterator[str]) -> Iterator[str]:
            room = _CHARACTERS_SEARCHED_FOR_HEADER
            for line in lines:
                yield line[:_CHARACTERS_SEARCHED_FOR_HEADER]
                if line.strip() and (room := room - len(line)) <= 0:
                    return

        rows = islice(self._rows(first(self._text()), strict=False), ROWS_SEARCHED_FOR_HEADER)
        return [(number, cells[: MAX_COLUMNS + 1]) for number, cells in rows]

    def lines(self) -> Iterator[Line]:
        return self._raw_rows() if self.is_raw else self._rows(self._text(), strict=True)

    def has_stray_quotes(self, width: int) -> bool:
        """Whether every line has the header's number of tabs, and some quote encloses no cell."""
        has_strays = False
        for line in islice(self._text(), self.after, None):
            if line.count("\t") != width - 1:
                if line.strip() and not _FENCE.fullmatch(line):
                    return False
            elif not has_strays and '"' in line:
                cells = line.rstrip("\n").split("\t")
                has_strays = any('"' in cell and not _QUOTED.fullmatch(cell) for cell in cells)
        if has_strays and width == 1:  # No tab tells a new row from a line break in a cell.
            with suppress(InputError):
                return not all(self.lines())
        return has_strays

    def _text(self) -> Iterator[str]:
        with open_text(self.path, self.encoding) as file:
            yield from lines_of(file, self.path)

    def _raw_rows(self) -> Iterator[Line]:
        for number, line in enumerate(self._text(), 1):
            if number > self.after and line.strip() and not _FENCE.fullmatch(line):
                yield number, [_unescaped(cell) for cell in line.rstrip("\n").split("\t")]

    def _rows(self, text: Iterable[str], *, strict: bool) -> Iterator[Line]:
        reader = csv.reader(
            text, delimiter=self.separator, strict=strict, skipinitialspace=self.spaced
        )
        start, after, has_tabs = 1, self.after, strict and self.separator == "\t"
        try:
            for cells in reader:
                is_fence = len(cells) == 1 and _FENCE.fullmatch(cells[0])
                if start > after and "".join(cells).strip() and not is_fence:
                    if has_tabs and reader.line_num > start:
                        self._refuse_merged_rows(start, cells)
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                problem = "A cell is over the limit of 64 MB."
                raise InputError(f"{self.path}:{start}: {problem}") from None
            raise self._unpaired(start, f"do not pair up ({error})") from None

    def _refuse_merged_rows(self, start: int, cells: list[str]) -> None:
        lines = "\t".join(cells).split("\n")
        if len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines):
            raise self._unpaired(start, f"join {len(lines)} lines that could each be a row")

    def _unpaired(self, line: int, problem: str) -> InputError:
        return InputError(
            f"{self.path}:{line}: The quotes in this row {problem}. "
            'Put the cell in quotes, and write a quote inside it as "".'
        )


def _unescaped(cell: str) -> str:
    """Among stray quotes, only doubled ones show that a cell was quoted on purpose."""
    is_quoted = '""' in cell[1:-1] and _QUOTED.fullmatch(cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell
