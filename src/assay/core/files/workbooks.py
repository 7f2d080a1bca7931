"""The text in an xlsx file's visible sheets."""

import datetime
from pathlib import Path

from assay.core.errors import InputError
from assay.core.files.bounded import Limits, PastLimit, within

LIMITS = Limits(seconds=60)
MAX_UNPACKED_BYTES = 512 * 2**20

Sheets = dict[str, list[tuple[int, list[str]]]]


def read_sheets(path: Path) -> Sheets:
    """The rows that hold anything, with their numbers."""
    try:
        # A sheet is read as a full rectangle, which one far cell makes gigabytes.
        return within(LIMITS, _read, path.absolute())
    except PastLimit as error:
        raise InputError(
            f"Cannot read {path}: {error}. Clear any stray cell far from the table, or save the "
            "sheet as CSV."
        ) from None
    except (ValueError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}") from None


def _read(path: Path) -> Sheets:
    from zipfile import BadZipFile, ZipFile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise PastLimit("it unpacks to more than the limit of 512 MB")
        workbook, sheets = CalamineWorkbook.from_path(path), {}
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                lines = enumerate(([_cell_text(cell) for cell in row] for row in rows), 1)
                sheets[sheet.name] = [line for line in lines if "".join(line[1]).strip()]
    except (BadZipFile, NotImplementedError):
        raise ValueError("it is another format, or has a password. Save it as .xlsx.") from None
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise PastLimit("a sheet spans more than the limit of 100 million cells") from None
        raise ValueError(str(error)) from None
    return sheets


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"  # A spreadsheet shows 15 digits, and 7 where it stores 7.0.
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))  # An error is `#N/A`, as in the CSV, and not empty.
