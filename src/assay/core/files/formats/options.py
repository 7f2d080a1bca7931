"""What a file of rows cannot say of itself, and so is said beside its name."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

Names = Annotated[list[str | int], Meta(min_length=1)]


class RowOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    encoding: str | None = None
    columns: Names | None = None  # Of a table that has no header.
    sheet: Names | str | int | None = None
    key: str | int | None = None  # Under which the rows stand.


def option_advice(path: Path, option: str) -> str:
    return f"in a suite, write `cases: {{file: {path.name}, {option}}}`"


def columns_advice(path: Path) -> str:
    return f"If the file has no header: {option_advice(path, 'columns: [NAME, NAME]')}."
