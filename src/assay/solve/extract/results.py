"""A row for each document, in results.jsonl and results.csv."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TextIO

from msgspec import Struct

from assay.core.encoding import to_json_text
from assay.core.files.formats.spreadsheets import write_csv
from assay.core.files.text import read_text
from assay.core.files.writing import append_lines, refuse_overwrite, replacing
from assay.core.fingerprints import sha256_of
from assay.solve.checkpoint import STORE
from assay.solve.extract.deciding import ABSENT, FieldOutcome
from assay.solve.extract.fields import Field, nested
from assay.solve.extract.locating import Reading

ROWS_FILE, TABLE_FILE = "results.jsonl", "results.csv"
SETTLED = "Settled by a person."

Status = Literal["proven", "settled", "review", "pending", "stuck", "unreadable"]


class ResultRow(Struct):
    source: str
    status: Status
    values: dict[str, Any] = {}
    evidence: dict[str, dict[str, Any]] = {}
    review: dict[str, str] = {}
    candidates: dict[str, list[dict[str, Any]]] = {}  # What was found for a field in `review`.
    settled: dict[str, dict[str, Any]] = {}  # By a person, and so never among `values`.


class Counts(Struct):
    documents: dict[Status, int] = {}
    proven: int = 0  # These count fields.
    absent: int = 0
    to_review: int = 0
    settled: int = 0

    def add(self, row: ResultRow) -> None:
        doubts = sum(why != ABSENT for why in row.review.values())
        self.documents[row.status] = self.documents.get(row.status, 0) + 1
        self.proven += len(row.evidence)
        self.absent += len(row.review) - doubts
        self.to_review += doubts * (row.status != "pending")
        self.settled += len(row.settled)


def row_without_values(source: str, fields: Sequence[Field], status: Status, why: str) -> ResultRow:
    return ResultRow(source, status, review={field.name: why for field in fields})


def row_of(
    source: str, fields: Sequence[Field], findings: Mapping[str, FieldOutcome], scans: Sequence[int]
) -> ResultRow:
    row, values = ResultRow(source, "proven"), {}
    for field in fields:
        finding = findings[field.name]
        reading = finding.reading
        if scans and (field.columns or finding.why == ABSENT):
            row.review[field.name] = f"It may be on {scanned(scans)}."
        elif not finding.by:
            row.review[field.name] = finding.why
        else:
            values[field.name] = reading.value
            row.evidence[field.name] = _place_of(field, reading) | {"by": finding.by}
            continue
        if found := {repr(r.value): r for r in (reading, *finding.candidates) if r.quote}:
            row.candidates[field.name] = [
                {"value": r.value and field.shaped(r.value)} | _place_of(field, r)
                for r in found.values()
            ]
    row.status = "review" if needs_review(row, fields) else "proven"
    row.values = nested(fields, values)
    return row


def _place_of(field: Field, reading: Reading) -> dict[str, Any]:
    place: dict[str, Any] = {"quote": reading.quote, "locator": reading.locator}
    if field.columns:
        place["items"] = [{"quote": quote, "locator": at} for quote, at in reading.items]
    return place


def is_in_doubt(row: ResultRow, field: Field) -> bool:
    return field.name in row.review and (field.is_required or row.review[field.name] != ABSENT)


def needs_review(row: ResultRow, fields: Sequence[Field]) -> bool:
    return any(is_in_doubt(row, field) for field in fields)


def scanned(pages: Sequence[int]) -> str:
    return f"a page that is a scan, and was not read: {', '.join(map(str, pages))}"


class Results:
    def __init__(self, folder: Path, fields: Sequence[Field]) -> None:
        self._paths = (folder / ROWS_FILE, folder / TABLE_FILE)
        self._written = folder / STORE / "written"  # The SHA-256 of each file that was ours.
        self._fields = fields
        self._refuse_overwrite()

    def write(self, rows: Iterable[ResultRow]) -> Counts:
        self._refuse_overwrite()
        counts = Counts()
        with replacing(self._paths[0]) as lines, replacing(self._paths[1]) as table:
            write_csv(table, self._table(rows, lines, counts))
            for file in (lines, table):
                file.flush()
                append_lines(self._written, f"{sha256_of(Path(file.name))}\n")
        return counts

    def _refuse_overwrite(self) -> None:
        """People correct the table by hand, so it is not enough that the folder is the job's."""
        ours = read_text(self._written) if self._written.exists() else ""
        for path in self._paths:
            if path.is_file() and sha256_of(path) not in ours:
                refuse_overwrite(
                    path, "It is not as this job wrote it. Move it, or use a new --dir."
                )

    def _table(
        self, rows: Iterable[ResultRow], lines: TextIO, counts: Counts
    ) -> Iterator[list[Any]]:
        own = ("source", "status", "review")
        names = [f"values.{f.name}" if f.name in own else f.name for f in self._fields]
        yield ["source", "status", *names, "review"]
        for row in rows:
            lines.write(f"{to_json_text(row)}\n")
            counts.add(row)
            remarks = row.review | dict.fromkeys(row.settled, SETTLED)
            cells = [_cell(value_of(row, field)) for field in self._fields]
            yield [row.source, row.status, *cells, " ".join(summary_of(remarks))]


def summary_of(review: Mapping[str, str]) -> list[str]:
    """Each reason once, after the fields that it is for."""
    names: dict[str, list[str]] = {}
    for name, why in review.items():
        names.setdefault(why, []).append(name)
    return [f"{', '.join(each)}: {why}" for why, each in names.items()]


def value_of(row: ResultRow, field: Field) -> Any:
    """A person's, or else the proven one."""
    if field.name in row.settled:
        return row.settled[field.name]["value"]
    value: Any = row.values
    for key in field.path:
        value = (value or {}).get(key)
    return value


def _cell(value: Any) -> Any:
    return to_json_text(value) if isinstance(value, list | bool) else value
