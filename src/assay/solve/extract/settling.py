"""Fields that a person has decided. They are kept apart from those that the text proves."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import to_json_text
from assay.core.errors import InputError, likely_meant
from assay.core.files.place import Place
from assay.core.files.rows import read_rows
from assay.core.files.scalars import as_data
from assay.core.files.writing import append_lines, write_json_file
from assay.core.fingerprints import sha256_of
from assay.models.schemas import violation
from assay.solve.checkpoint import RESULT_FILE, STORE, alone_on_job
from assay.solve.extract.fields import Field
from assay.solve.extract.results import Counts, ResultRow, Results, needs_review, value_of
from assay.solve.extract.stored import StoredExtraction

_FILE = Path(STORE, "settled.jsonl")


class Settlement(Struct, forbid_unknown_fields=True):
    source: str
    field: str
    value: Any  # None if the document does not have it.
    note: str = ""
    sha256: str = ""  # Of the document as the person saw it. It holds for that content alone.


def settle(job: StoredExtraction, marks: Path) -> Counts:
    """Record all of a file's marks and write the results again, or raise InputError."""
    with alone_on_job(job.folder):
        results = Results(job.folder, job.fields)
        sources = {row.source for row in job.rows()}
        settlements = [_checked(job, sources, *row) for row in read_rows(marks)]
        if not settlements:
            raise InputError(f"{marks} has no marks.")
        append_lines(job.folder / _FILE, "".join(f"{to_json_text(s)}\n" for s in settlements))
        counts = results.write(with_settlements(job.rows(), job.folder, job.fields, job.ran_in))
        if (job.folder / RESULT_FILE).exists():
            write_json_file(job.folder / RESULT_FILE, counts)
    return counts


def with_settlements(
    rows: Iterable[ResultRow], folder: Path, fields: Sequence[Field], ran_in: Path
) -> Iterator[ResultRow]:
    recorded: dict[str, dict[str, Settlement]] = {}
    if (folder / _FILE).exists():
        for each in msgspec.json.Decoder(Settlement).decode_lines((folder / _FILE).read_bytes()):
            recorded.setdefault(each.sha256, {})[each.field] = each
    for row in rows:
        if recorded and (own := recorded.get(content_digest(ran_in / row.source))):
            for field in fields:
                # The schema may have changed since.
                if field.name in own and not _misfit(field, own[field.name].value):
                    _apply(own[field.name], field, row)
            if row.settled and row.status in ("proven", "review"):
                row.status = "review" if needs_review(row, fields) else "settled"
        yield row


def content_digest(document: Path) -> str:
    """Empty if it cannot be read."""
    with suppress(OSError, InputError):
        return sha256_of(document) if document.is_file() else ""
    return ""


def _apply(settlement: Settlement, field: Field, row: ResultRow) -> None:
    if field.name in row.evidence:
        if value_of(row, field) == settlement.value:
            return  # A person's agreement takes no proof away.
        _remove(row.values, field.path)
        del row.evidence[field.name]
    row.review.pop(field.name, None)
    row.settled[field.name] = {"value": settlement.value, "by": "person", "note": settlement.note}


def _remove(values: dict[str, Any], path: Sequence[str]) -> None:
    key, *rest = path
    if rest:
        _remove(values[key], rest)
    if not (rest and values[key]):
        del values[key]


def _checked(
    job: StoredExtraction, sources: set[str], place: Place, row: dict[str, Any]
) -> Settlement:
    mark = place.read(as_data(row), Settlement)
    fields = {field.name: field for field in job.fields}
    if mark.source not in sources:
        advice = likely_meant(mark.source, sources)
        raise place.error(f"The job in {job.folder} has no document {mark.source!r}. {advice}")
    if mark.field not in fields:
        raise place.error(f"There is no field {mark.field!r}. {likely_meant(mark.field, fields)}")
    if problem := _misfit(fields[mark.field], mark.value):
        raise place.error(f"The {mark.field} of {mark.source} does not fit the schema: {problem}.")
    now = content_digest(job.ran_in / mark.source)
    if not now or mark.sha256 not in ("", now):
        raise place.error(
            f"{mark.source} has changed or gone since it was reviewed. Run the extraction again, "
            "and review that document again."
        )
    mark.sha256 = now
    return mark


def _misfit(field: Field, value: Any) -> str | None:
    if value is None:
        return None
    if field.kind == "date":
        with suppress(TypeError, ValueError):
            if date.fromisoformat(value).isoformat() == value:
                return None
        return f"{value!r} is not a date like 2025-03-31"
    return violation(field.schema, value)
