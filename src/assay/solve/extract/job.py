"""An extraction from its arguments to its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from assay.core.errors import ExitCode, InputError
from assay.core.files.formats.json_rows import read_json_value
from assay.core.files.place import YAML_SUFFIXES
from assay.core.files.scalars import as_data
from assay.core.files.text import format_of
from assay.core.files.yaml_reader import read_yaml
from assay.models.model import Model
from assay.models.schemas import read_schema
from assay.runtime.session import Session, Setup
from assay.solve.extract.documents import files_in
from assay.solve.extract.fields import fields_of
from assay.solve.extract.results import ROWS_FILE, Counts
from assay.solve.extract.rules import Rule
from assay.solve.extract.task import ExtractTask
from assay.solve.options import Options
from assay.solve.report import Report
from assay.solve.runtime import run_job

_MOST_ANNOUNCED = 10


@dataclass(frozen=True)
class ExtractResult:
    job: Report
    counts: Counts

    @property
    def exit_code(self) -> ExitCode:
        """A field to review is a result. A document that cannot be read is a failure."""
        is_unread = "unreadable" in self.counts.documents
        return self.job.exit_code or (ExitCode.FAILED if is_unread else ExitCode.PASSED)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Those of results.jsonl, one at a time."""
        with (self.job.folder / ROWS_FILE).open("rb") as file:
            yield from map(msgspec.json.decode, file)

    def document(self) -> dict[str, Any]:
        fields = msgspec.structs.asdict(self.counts)
        return self.job.document() | {"documents": fields.pop("documents"), "fields": fields}


def plan_extraction(
    setup: Setup,
    paths: Sequence[Path],
    schema: Path | Mapping[str, Any],
    folder: Path,
    rules: Sequence[str],
    conventions: Sequence[str],
) -> ExtractTask:
    """Reads every document, and calls no model. Raises InputError."""
    read = _read_schema(schema)
    fields, written = fields_of(read), read.get("x-rules", [])
    texts = [*(written if isinstance(written, list) else [written]), *rules]
    parsed = [Rule(str(text), fields) for text in texts]
    own = [schema] if isinstance(schema, Path) else []
    if any(path.resolve() == folder.resolve() for path in paths):
        raise InputError(
            f"The results would lie among the documents in {folder}. Use another --dir."
        )
    if not (files := list(files_in(paths, skipped=[*own, folder, setup.config.state_dir]))):
        raise InputError(f"There are no documents in {', '.join(map(str, paths))}.")
    task = ExtractTask(files, read, parsed, conventions, folder, setup.observer)
    for problem in islice(task.problems(), _MOST_ANNOUNCED):
        setup.observer.notice(problem)
    return task


async def run_extraction(
    session: Session, task: ExtractTask, model: Model, folder: Path, options: Options
) -> ExtractResult:
    return ExtractResult(await run_job(session, task, model, folder, options), task.counts)


def _read_schema(schema: Path | Mapping[str, Any]) -> dict[str, Any]:
    where, read = "The schema", schema
    if isinstance(schema, Path):
        reader = read_yaml if format_of(schema) in YAML_SUFFIXES else read_json_value
        where, read = str(schema), as_data(reader(schema))
    try:
        if not isinstance(read, Mapping):
            raise ValueError("Expected a JSON Schema, with a property for each field.")
        return read_schema(dict(read))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
