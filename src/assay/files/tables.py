"""CSV, TSV and xlsx files as spreadsheets save them."""

import csv
import datetime
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from assay.errors import InputError
from assay.files.text import MAX_TEXT_BYTES, open_text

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
    sheets = {name: lines for name, lines in _sheets(path) if lines}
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
        reader = csv.reader(file, delimiter=separator, strict=strict, skipinitialspace=spaced)
        start = 1
        try:
            for cells in reader:
                # A table pasted from a chat keeps its code fence, which is no row.
                is_fence = len(cells) == 1 and cells[0].strip() == "```"
                if start > after and "".join(cells).strip() and not is_fence:
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}:{start}: The quotes in this row do not pair up ({error}). "
                'Put the cell in quotes, and write a quote inside it as "".'
            ) from None


def _sheets(path: Path) -> Iterator[tuple[str, list[Line]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_path(path)
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False)
                lines = enumerate(([_cell_text(cell) for cell in row] for row in rows), 1)
                yield sheet.name, [line for line in lines if "".join(line[1]).strip()]
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A spreadsheet shows 15 digits, and 7 where it stores 7.0.
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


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
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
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
