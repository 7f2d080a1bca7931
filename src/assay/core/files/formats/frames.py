"""Rows that come as typed values: from Parquet, a data frame or Python itself."""

import base64
import datetime
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any

from assay.core.errors import InputError
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.nesting import MAX_DEPTH, TOO_DEEP
from assay.core.files.scalars import read_scalar

LIMITS = WorkLimits(megabytes=1024)
_ROWS_AT_ONCE = 64

_batches: dict[bytes, Iterator[Any]] = {}  # In the child: the files that are being read.


def rows_of(source: Any) -> list[Any]:
    """The rows of a pandas, Polars or Arrow frame, or of any iterable. Raises ValueError."""
    if hasattr(source, "collect_schema") and hasattr(source, "collect"):  # A lazy frame.
        source = source.collect()
    if hasattr(source, "iterrows"):
        if not source.columns.is_unique:
            raise ValueError("A column's name is repeated. Rename one.")
        # An index that has a name was a column once, such as `id`.
        if all(name and name not in source.columns for name in source.index.names):
            source = source.reset_index()
        rows: list[Any] = source.to_dict("records")
    elif hasattr(source, "iter_rows"):
        rows = source.to_dicts()
    else:
        return list(source.to_pylist() if hasattr(source, "to_pylist") else source)
    for name, kind in zip(source.columns, source.dtypes, strict=True):
        if str(kind).lower() == "float32":
            for row in rows:
                row[name] = _as_float32(row[name])
    return rows


def _as_float32(value: Any) -> Any:
    """Or 0.1 would be 0.10000000149011612."""
    return float(f"{value:.7g}") if isinstance(value, float) else value


def as_plain(value: Any, depth: int = 0) -> Any:
    """`value` as a JSON file would have given it. Raises ValueError."""
    if value is None or type(value) in (str, int, bool):
        return value
    if depth > MAX_DEPTH:
        raise ValueError(f"it is {TOO_DEEP}")
    if isinstance(value, Mapping):
        return {str(key): as_plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item, depth + 1) for item in value]
    if hasattr(value, "tolist"):
        return as_plain(_from_numpy(value), depth + 1)
    if isinstance(value, Enum):
        return as_plain(value.value, depth + 1)
    if type(value).__name__ in ("NAType", "NaTType"):  # Two more of pandas's missing values.
        return None
    return _as_scalar(value)


def _from_numpy(value: Any) -> Any:
    kind = str(getattr(value, "dtype", ""))
    if kind.endswith("64[ns]"):  # A time this fine would become a bare count.
        value = value.astype(kind.replace("[ns]", "[us]"))
    if kind == "float32":
        return [*value] if value.ndim else _as_float32(value.tolist())
    return value.tolist()


def _as_scalar(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else None
    if isinstance(value, Decimal):
        return read_scalar(f"{value:f}")
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, PurePath) or type(value).__name__ in ("UUID", "Period", "Interval"):
        return str(value)
    if isinstance(value, bytes):  # Older writers mark no column as text.
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    return value


def read_parquet(path: Path) -> Iterator[dict[str, Any]]:
    """A child reads it, a batch at a time, since a few bytes can stand for terabytes."""
    key = os.urandom(16)
    try:
        within(LIMITS, _open, key, path.absolute())
        while (rows := within(LIMITS, _next_rows, key)) is not None:
            yield from rows
    except PastLimit as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    except ValueError as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None
    finally:
        with suppress(PastLimit):
            within(LIMITS, _close, key)


def _open(key: bytes, path: Path) -> None:
    def batches() -> Iterator[Any]:
        from arro3.io import read_parquet

        yield from read_parquet(path, batch_size=_ROWS_AT_ONCE)

    _batches[key] = batches()


def _close(key: bytes) -> None:
    _batches.pop(key, None)


def _next_rows(key: bytes) -> list[dict[str, Any]] | None:
    try:
        if (batch := next(_batches[key], None)) is None:
            return None
        names = [name for name in batch.column_names if not name.startswith("__index_level_")]
        if len(set(names)) < len(names):
            raise ValueError("a column's name is repeated. Rename one.")
        columns = [_values(batch[name]) for name in names]
    except MemoryError:
        raise
    except BaseException as error:  # The library panics on a damaged file.
        raise ValueError(str(error).rpartition("`Err` value: ")[2]) from None
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(column: Any) -> list[Any]:
    from arro3.core import DataType

    values: list[Any] = as_plain(column.to_pylist())
    return [*map(_as_float32, values)] if DataType.is_float32(column.type) else values
