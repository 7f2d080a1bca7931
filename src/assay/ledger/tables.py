"""Records to rows and back."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct, structs

from assay.core.encoding import to_json
from assay.ledger.records import CaseRecord, Event, RunRecord, SampleRecord

R = TypeVar("R", bound=Struct)


class LedgerTable(Generic[R]):
    def __init__(self, name: str, record: type[R], json_columns: Sequence[str]) -> None:
        self._record = record
        self._columns = record.__struct_fields__
        self._unchecked = msgspec.defstruct(name, self._columns, gc=False)  # Quicker than a dict.
        self._json_columns = [self._columns.index(column) for column in json_columns]
        self.select = f"SELECT {', '.join(f'{name}.{c}' for c in self._columns)} FROM {name}"
        self.upsert = (
            f"INSERT OR REPLACE INTO {name} ({', '.join(self._columns)}) "
            f"VALUES ({', '.join('?' * len(self._columns))})"
        )

    def to_row(self, record: R) -> list[Any]:
        row = list(structs.astuple(record))
        for index in self._json_columns:
            row[index] = to_json(row[index]).decode()
        return row

    def from_row(self, stored: Sequence[Any]) -> R:
        row = list(stored)
        for index in self._json_columns:
            row[index] = msgspec.json.decode(row[index])
        unchecked = self._unchecked(*row)
        return msgspec.convert(unchecked, self._record, strict=False, from_attributes=True)


RUNS = LedgerTable(
    "runs", RunRecord, ("paths", "options", "suites", "models", "counts", "warnings")
)
CASES = LedgerTable("cases", CaseRecord, ("tags", "content", "predictions"))
SAMPLES = LedgerTable(
    "samples",
    SampleRecord,
    ("usage", "checks", "tool_calls", "earlier_turns", "transcript", "evidence"),
)
EVENTS = LedgerTable("events", Event, ("data",))
