"""From lines of cells to records: finding the header, and what under it is no row."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from assay.core.errors import InputError, warn_of_input
from assay.core.files.formats.options import RowOptions, columns_advice
from assay.core.files.names import fold_name, headers_for, renamed

MAX_COLUMNS = 16_384  # As in Excel.
ROWS_SEARCHED_FOR_HEADER = 20

Line = tuple[int, list[str]]
Record = tuple[int, dict[str, str]]

_TOTAL = re.compile(r"\s*(?:(?:grand )?totals?|sum)\s*:?\s*", re.IGNORECASE)
_FIGURE = re.compile(r"\s*[$€£]?(-?[0-9][0-9,]{0,30}(?:\.[0-9]+)?) ?[%$€£]?\s*")
_UNIT = re.compile(r"\s*\D{1,12}\s*")


def header_score(cells: list[str], wanted: Collection[str]) -> tuple[int, int]:
    """How many of the wanted names a row holds, and how many names in all."""
    return len(headers_for(wanted, cells)), len({fold_name(cell) for cell in cells} - {""})


def find_header(top: list[Line], wanted: Collection[str], options: RowOptions) -> Line:
    """The row that best names the `wanted` columns. Names that are given stand on line 0."""
    if options.columns:
        return 0, [str(name) for name in options.columns]
    eligible, widest = [], 0
    for line in top:
        found = headers_for(wanted, line[1])
        matches, width = len(found), header_score(line[1], ())[1]
        # `id` is also a likely value, so alone it marks a header only below rows as narrow as
        # titles. So does a name that is spelt another way, such as `Answer?`.
        is_exact = any(fold_name(same[0]) == name != "id" for name, same in found.items())
        if is_exact or matches > 1 or width > widest:
            eligible.append(((matches, width), line))
        widest = max(widest, width)
    (matches, _), best = max(eligible, key=lambda pair: pair[0], default=((0, 0), top[0]))
    return best if matches else top[0]


def read_records(
    path: Path, header: Line, lines: Callable[[], Iterable[Line]], wanted: Collection[str]
) -> Iterator[Record]:
    """`lines` gives those below the header, from the start each time."""
    header_line, titles = header
    names = _column_names(path, header, wanted)
    named = [(index, name) for index, name in enumerate(names) if name]
    is_known = any(name in wanted for name in names)
    top = list(islice(lines(), ROWS_SEARCHED_FOR_HEADER))
    _refuse_units(path, top)
    if not header_line and top:
        titles = _header_in_spite_of_names(path, top[0], names)
    width = len(named) if len(named) == len(names) else -1
    repeat = titles if len(named) > 1 or not header_line else None  # As in files that were joined.
    needed = [(index, name) for index, name in named if name in wanted]
    last = None
    for last in lines():
        number, cells = last
        if cells == repeat:
            continue
        if len(cells) != width:
            if needed and len(cells) <= needed[-1][0]:
                warn_of_input(
                    f"{path}:{number}: This row ends before the column {needed[-1][1]!r}, which is "
                    "read as empty here and in any later such row. Is a separator missing, or a "
                    "line break not in quotes?"
                )
                needed = []
            cells += [""] * (len(names) - len(cells))
            for index, cell in enumerate(cells):
                if cell.strip() and not (index < len(names) and names[index]):
                    # pandas and R write their index as a first column with no name.
                    if named and index < named[0][0] and (is_known or cell.isdigit()):
                        continue
                    raise _unnamed(path, number, index, cell, header_line)
        yield number, {name: cells[index] for index, name in named}
    if last:
        _refuse_totals(path, last, lines)


def _column_names(path: Path, header: Line, wanted: Collection[str]) -> list[str]:
    line, titles = header
    where = f"{path}:{line}" if line else path
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"{where}: This is past the limit of 16,384 columns.")
    counts = Counter(map(fold_name, titles))
    if name := next((name for name, count in counts.items() if name and count > 1), None):
        first, second, *_ = (title.strip() for title in titles if fold_name(title) == name)
        raise InputError(
            f"{where}: The column {name!r} is ambiguous, since it is repeated: as {first!r} and "
            f"{second!r}. Rename one. {columns_advice(path) if line else ''}".rstrip()
        )
    try:
        spelling = renamed(titles, wanted)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    return [spelling.get(title) or fold_name(title) for title in titles]


def _header_in_spite_of_names(path: Path, first: Line, names: list[str]) -> list[str]:
    """Where the names were given, the first row must fit them, and may be a header after all."""
    number, cells = first
    if len(cells) < len(names):
        raise InputError(
            f"{path}:{number}: `columns` has {len(names)} names, and this row {len(cells)} cells."
        )
    return cells if len(headers_for(names, cells)) == len(names) else []


def _unnamed(path: Path, number: int, index: int, cell: str, header_line: int) -> InputError:
    where = f"the header (line {header_line})" if header_line else "`columns`"
    return InputError(
        f"{path}:{number}: Column {index + 1} holds {cell[:40]!r} but has no name in {where}. "
        "Name the column, put quotes around a cell that holds the separator, or remove a title "
        "above the header."
    )


def _figure(cells: list[str], index: int) -> float | None:
    found = _FIGURE.fullmatch(cells[index]) if index < len(cells) else None
    return float(found[1].replace(",", "")) if found else None


def _refuse_units(path: Path, top: list[Line]) -> None:
    """A first row that is blank above texts, and has a short word above numbers."""
    if len(top) < 3:
        return
    (number, cells), *below = top
    filled = [index for index, cell in enumerate(cells) if cell.strip()]
    is_sparse = len(filled) < sum(bool(cell.strip()) for cell in below[0][1])
    if is_sparse and all(
        _UNIT.fullmatch(cells[index]) and all(_figure(row, index) is not None for _, row in below)
        for index in filled
    ):
        raise InputError(
            f"{path}:{number}: This looks like a row of units, such as {cells[filled[0]]!r}. "
            "Remove it, or move it down if it is a row like the others."
        )


def _refuse_totals(path: Path, last: Line, lines: Callable[[], Iterable[Line]]) -> None:
    """A last row that is called a total, and has the sum of a column."""
    number, cells = last
    label, *filled = [index for index, cell in enumerate(cells) if cell.strip()]
    if not _TOTAL.fullmatch(cells[label]):
        return
    totals = {index: total for index in filled if (total := _figure(cells, index))}
    sums = dict.fromkeys(totals, 0.0)
    for line, row in lines():
        for index in sums if line < number else ():
            sums[index] += _figure(row, index) or 0
    if any(math.isclose(sums[index], totals[index], rel_tol=1e-3) for index in sums):
        raise InputError(
            f"{path}:{number}: This looks like a row of totals. Remove it, or move it up if it "
            "is a row like the others."
        )
