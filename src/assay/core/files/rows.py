"""A file of rows, in any supported format, as a stream of mappings."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from assay.core.errors import InputError
from assay.core.files.formats.documents import Item, named, rows_in
from assay.core.files.formats.json_rows import read_json
from assay.core.files.formats.options import RowOptions, columns_advice, option_advice
from assay.core.files.names import fold_name
from assay.core.files.place import YAML_SUFFIXES, Place, space_advice
from assay.core.files.text import NotUnicode, format_of
from assay.core.files.yaml_reader import read_yaml_items

Row = tuple[Place, dict[str, Any]]

_DELIMITED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm")
_JSON = (".json", ".jsonl", ".ndjson")
_FORMATS_WITH = {
    "encoding": (*_DELIMITED, *_JSON),
    "columns": (*_DELIMITED, *_WORKBOOKS, *_JSON, *YAML_SUFFIXES),
    "sheet": _WORKBOOKS,
    "key": (*_JSON, *YAML_SUFFIXES),
}
_NO_OPTIONS = RowOptions()


def is_table(path: Path) -> bool:
    """Whether its values are all text."""
    return format_of(path) in (*_DELIMITED, *_WORKBOOKS)


def holds_only_rows(path: Path) -> bool:
    return is_table(path) or format_of(path) in (".jsonl", ".ndjson", ".parquet")


def read_rows(
    path: Path, wanted: Collection[str] = (), options: RowOptions = _NO_OPTIONS
) -> Iterator[Row]:
    """Rows with their places. A table's columns are found by `wanted` and named by `fold_name`."""
    _check(options, path)
    wanted = {fold_name(name) for name in wanted}
    try:
        if is_table(path):
            yield from _table_rows(path, wanted, options)
            return
        for place, row in _structured_rows(path, wanted, options):
            if isinstance(row, dict):
                yield place, row
            elif options.columns:
                yield place, named(row, options.columns, place)
            else:
                advice = f" {columns_advice(path)}" if isinstance(row, list) else space_advice(row)
                raise place.error(f"Each row must be a mapping of names to values.{advice}")
    except NotUnicode as error:
        if format_of(path) not in _FORMATS_WITH["encoding"]:
            raise
        raise InputError(
            f"{error} In Excel, that is the type 'CSV UTF-8'. Or name its encoding, such as "
            "windows-1252, windows-1251 or shift_jis: "
            f"{option_advice(path, 'encoding: NAME')}."
        ) from None


def _check(options: RowOptions, path: Path) -> None:
    for name, formats in _FORMATS_WITH.items():
        if getattr(options, name) is not None and format_of(path) not in formats:
            raise InputError(f"{path}: `{name}` goes only with {', '.join(formats)}.")
    try:
        "".encode(options.encoding or "utf-8")
    except (LookupError, ValueError):
        problem = f"Unknown encoding {options.encoding!r}. Write it like windows-1252 or shift_jis."
        raise InputError(f"{path}: {problem}") from None


def _table_rows(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Row]:
    if format_of(path) in _DELIMITED:
        from assay.core.files.formats.delimited import read_delimited as read
    else:
        from assay.core.files.formats.workbooks import read_workbook as read
    return ((Place(path, (), line), record) for line, record in read(path, wanted, options))


def _structured_rows(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Item]:
    suffix = format_of(path)
    if suffix in _JSON:
        return read_json(path, wanted, options)
    if suffix in YAML_SUFFIXES:
        return _yaml_rows(path, wanted, options)
    if suffix == ".parquet":
        from assay.core.files.formats.frames import read_parquet

        return ((Place(path, (), line), row) for line, row in enumerate(read_parquet(path), 1))
    raise InputError(
        f"{path}: Rows are read from .csv, .tsv, .xlsx, .json, .jsonl, .yaml and .parquet. Save "
        "it as one of those. Those that are text may be packed as .gz."
    )


def _yaml_rows(path: Path, wanted: Collection[str], options: RowOptions) -> Iterator[Item]:
    for index, item in read_yaml_items(path):
        if index is None:
            yield from rows_in(item, Place(path), wanted, options)
        else:
            yield Place(path, (index,)), item
