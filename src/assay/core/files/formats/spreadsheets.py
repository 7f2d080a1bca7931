"""CSV out, in which text stays text."""

import csv
from collections.abc import Iterable
from typing import TextIO

from assay.core.views.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def write_csv(out: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(out).writerows([_as_cell(value) for value in row] for row in rows)


def _as_cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith("\t")
    return f"'{text}" if is_formula else text
