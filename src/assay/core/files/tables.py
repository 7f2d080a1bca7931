"""CSV, TSV and xlsx files as spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from assay.core.errors import InputError
from assay.core.files.text import MAX_TEXT_BYTES, lines_of, open_text

MAX_COLUMNS = 16_384  # As in Excel.
_ROWS_SEARCHED_FOR_HEADER = 20

Line = tuple[int, list[str]]
Record = tuple[int, dict[str, str]]


def fold_name(name: str) -> str:
    """The form in which column names are compared: `Order ID ` is `order_id`."""
    return "_".join(name.casefold().replace("-", " ").split())


def read_delimited(path: Path, wanted: Collection[str]) -> Iterator[Record]:
    """Rows under the header that best names the `wanted` columns, which settles the separator."""
    separators = "\t,;" if path.suffix.lower() == ".tsv" else ",;\t"
    tops = {
        separator: list(islice(_lines(path, separator, strict=False), _ROWS_SEARCHED_FOR_HEADER))
        for separator in separators
    }
    separator = max(separators, key=lambda separator: _fit(tops[separator], wanted))
    if top := tops[separator]:
        header = _find_header(top, wanted)
        # A header typed as `a, b, c` shows that the space belongs to the separator.
        spaced = len(header[1]) > 1 and all(cell.startswith(" ") for cell in header[1][1:])
        yield from _records(path, header, _lines(path, separator, after=header[0], spaced=spaced))


def read_workbook(path: Path, wanted: Collection[str]) -> Iterator[Record]:
    from assay.core.files.workbooks import read_sheets

    sheets = {name: lines for name, lines in read_sheets(path).items() if lines}
    tops = {name: lines[:_ROWS_SEARCHED_FOR_HEADER] for name, lines in sheets.items()}
    matches = {name: _fit(top, wanted)[0] for name, top in tops.items()}
    best = [name for name in sheets if matches[name] == max(matches.values())]
    if len(best) > 1:
        raise InputError(
            f"{path}: The sheets {best[0]!r} and {best[1]!r} could both hold the rows. "
            "Hide or remove one."
        )
    for name in best:
        header = _find_header(tops[name], wanted)
        yield from _records(path, header, (line for line in sheets[name] if line[0] > header[0]))


def _lines(
    path: Path, separator: str, *, strict: bool = True, after: int = 0, spaced: bool = False
) -> Iterator[Line]:
    csv.field_size_limit(MAX_TEXT_BYTES)
    with open_text(path) as file:
        reader = csv.reader(
            lines_of(file, path), delimiter=separator, strict=strict, skipinitialspace=spaced
        )
        start = 1
        try:
            for cells in reader:
                if not strict:  # A trial with the wrong separator may cut one cell into many.
                    del cells[MAX_COLUMNS + 1 :]
                # A table pasted from a chat keeps its code fence, which is no row.
                is_fence = len(cells) == 1 and cells[0].strip() == "```"
                if start > after and "".join(cells).strip() and not is_fence:
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(f"{path}:{start}: A cell is over the limit of 64 MB.") from None
            raise InputError(
                f"{path}:{start}: The quotes in this row do not pair up ({error}). "
                'Put the cell in quotes, and write a quote inside it as "".'
            ) from None


def _header_score(cells: list[str], wanted: Collection[str]) -> tuple[int, int]:
    names = {fold_name(cell) for cell in cells} - {""}
    return sum(name in names for name in wanted), len(names)


def _find_header(top: list[Line], wanted: Collection[str]) -> Line:
    # `id` is also a likely value, so alone it marks a header only below rows as narrow as titles.
    others = [name for name in wanted if name != "id"]
    eligible, widest = [], 0
    for line in top:
        matches, width = _header_score(line[1], others)
        if matches or width > widest:
            eligible.append(line)
        widest = max(widest, width)
    best = max(eligible, key=lambda line: _header_score(line[1], wanted), default=top[0])
    return best if _header_score(best[1], wanted)[0] else top[0]


def _fit(top: list[Line], wanted: Collection[str]) -> tuple[int, int, bool]:
    """How well one reading of a file's first rows makes a table."""
    if not top:
        return 0, 0, False
    number, header = _find_header(top, wanted)
    rows_fit = all(len(cells) <= len(header) for line, cells in top if line > number)
    # With no known name to go by, the first row might be a title: keep the likely separator,
    # so that the wider rows below it are refused and not read as one column.
    matches, width = _header_score(header, wanted)
    return matches, width, rows_fit and matches > 0


def _records(path: Path, header: Line, lines: Iterable[Line]) -> Iterator[Record]:
    header_line, names = header[0], [fold_name(cell) for cell in header[1]]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path}:{header_line}: This is past the limit of 16,384 columns.")
    if repeated := next((name for name, n in Counter(names).items() if name and n > 1), None):
        raise InputError(f"{path}:{header_line}: The column {repeated!r} is repeated. Rename one.")
    named = [(index, name) for index, name in enumerate(names) if name]
    for number, cells in lines:
        if len(cells) != len(named) or len(named) != len(names):
            cells += [""] * (len(names) - len(cells))
            for index, cell in enumerate(cells):
                if cell.strip() and not (index < len(names) and names[index]):
                    raise InputError(
                        f"{path}:{number}: Column {index + 1} holds {cell[:40]!r} but has no name "
                        f"in the header (line {header_line}). Name the column, put quotes around "
                        "a cell that holds the separator, or remove a title above the header."
                    )
        yield number, {name: cells[index] for index, name in named}
