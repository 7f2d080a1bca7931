"""The rows of an xlsx file, as its user sees them."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from assay.core.errors import InputError, likely_meant, warn_of_input
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.formats.cell_formats import shown
from assay.core.files.formats.options import RowOptions, option_advice
from assay.core.files.formats.tables import (
    ROWS_SEARCHED_FOR_HEADER,
    Line,
    Record,
    find_header,
    header_score,
    read_records,
)
from assay.core.files.formats.workbook_markup import Cell, SheetMarkup, WorkbookMarkup
from assay.core.files.names import fold_name

LIMITS = WorkLimits(seconds=60)
MAX_UNPACKED_BYTES = 512 * 2**20


class _Sheet(NamedTuple):
    lines: list[Line]
    uncalculated: str | None  # The first formula that has no stored value.


def read_workbook(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Record]:
    named = options.sheet if isinstance(options.sheet, list) else [options.sheet]
    names = [str(name) for name in named if name is not None]
    try:
        # A sheet is read as a full rectangle, which one far cell makes gigabytes.
        sheets = within(LIMITS, _read, path.absolute(), names)
    except PastLimit as error:
        raise InputError(
            f"Cannot read {path}: {error}. Clear any stray cell far from the table, or save the "
            "sheet as CSV."
        ) from None
    except (ValueError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}") from None
    for name in names or _sheet_of_rows(path, sheets, wanted, options):
        lines, uncalculated = sheets[name]
        if uncalculated:
            raise InputError(
                f"{path}: The formula in {name}!{uncalculated} has no stored value. Open the "
                "file in a spreadsheet and save it, which calculates its formulas."
            )
        if lines:
            header = find_header(lines[:ROWS_SEARCHED_FOR_HEADER], wanted, options)
            below = [line for line in lines if line[0] > header[0]]
            yield from read_records(path, header, below.__iter__, wanted)


def _sheet_of_rows(
    path: Path, sheets: dict[str, _Sheet], wanted: Collection[str], options: RowOptions
) -> list[str]:
    """The sheet whose header has the most of the columns, if no other could hold rows too."""
    matches, tables = {}, {}
    for name, (lines, _) in sheets.items():
        if top := lines[:ROWS_SEARCHED_FOR_HEADER]:
            number, titles = find_header(top, wanted, options)
            matches[name], width = header_score(titles, wanted)
            # Notes may mention a column, but then under a header of their own.
            is_first = all(header_score(row, ())[1] < width for line, row in top if line < number)
            if is_first and lines[-1][0] > number:
                tables[name] = titles
    most = max(matches.values(), default=0)
    found = [name for name in matches if matches[name] == most]
    # Without variables to go by, as for a target, any column of the first is a sign.
    first = tables.get(found[0], ()) if found else ()
    signs = {*wanted} - {"id"} or {*map(fold_name, first)} - {""}
    found += [name for name in tables if name not in found and header_score(tables[name], signs)[0]]
    if len(found) > 1:
        raise InputError(
            f"{path}: The sheets {found[0]!r} and {found[1]!r} could both hold the rows. Hide or "
            f"remove one, or name those to read: {option_advice(path, f'sheet: {found}')}."
        )
    if others := [name for name in matches if name not in found and len(sheets[name].lines) > 1]:
        warn_of_input(
            f"{path}: Only the sheet {found[0]!r} is read, and not {', '.join(map(repr, others))}, "
            f"whose columns are others. To choose: {option_advice(path, f'sheet: {found}')}."
        )
    return found


def _read(path: Path, names: list[str]) -> dict[str, _Sheet]:
    """The sheets that are named, or else the visible ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise PastLimit("it unpacks to more than the limit of 512 MB")
            workbook, markup, sheets = CalamineWorkbook.from_path(path), WorkbookMarkup(archive), {}
            visible = SheetVisibleEnum.Visible
            for name in names or [s.name for s in workbook.sheets_metadata if s.visible == visible]:
                if name not in workbook.sheet_names:
                    advice = likely_meant(name, workbook.sheet_names)
                    raise ValueError(f"it has no sheet {name!r}. {advice}")
                cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                sheets[name] = _as_seen(rows, cells.merged_cell_ranges, markup.sheet(name))
    except (BadZipFile, NotImplementedError):
        raise ValueError("it is another format, or has a password. Save it as .xlsx.") from None
    except (CalamineError, expat.ExpatError, LookupError, OverflowError) as error:
        if "Cell limit" in str(error):
            raise PastLimit("a sheet spans more than the limit of 100 million cells") from None
        raise ValueError(str(error)) from None
    return sheets


def _as_seen(rows: list[list[Any]], merges: list[tuple[Cell, Cell]], marks: SheetMarkup) -> _Sheet:
    texts = [
        [shown(value, marks.formats.get((row, column), "")) for column, value in enumerate(values)]
        for row, values in enumerate(rows)
    ]
    if merges:
        _spread(texts, merges)
    lines = [line for line in enumerate(texts, 1) if "".join(line[1]).strip()]
    return _Sheet(lines, marks.uncalculated)


def _spread(texts: list[list[str]], merges: list[tuple[Cell, Cell]]) -> None:
    """A merged cell holds for all that it covers, but for rows and columns with nothing else."""
    filled = [sum(map(bool, row)) for row in texts]
    is_used = [any(column) for column in zip(*texts, strict=True)]
    for (top, left), (bottom, right) in merges:
        if top < len(texts) and left < len(is_used) and (text := texts[top][left]):
            for row in range(top, min(bottom + 1, len(texts))):
                if filled[row] > (row == top):
                    for column in range(left, min(right + 1, len(is_used))):
                        texts[row][column] = text if is_used[column] else ""
