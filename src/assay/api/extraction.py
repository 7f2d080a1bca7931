"""Extracting fields from documents, from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from assay.api.arguments import PathLike, Texts, public, setup_of, several
from assay.api.jobs import JobFlags, SolveJob, folder_of, options_of
from assay.solve.extract.job import ExtractResult, plan_extraction, run_extraction
from assay.solve.extract.results import Counts
from assay.solve.extract.settling import settle
from assay.solve.extract.stored import StoredExtraction
from assay.solve.options import Options

__all__ = ["ExtractResult", "extract", "extraction_job", "settle_fields"]

Schema = PathLike | Mapping[str, Any]


class ExtractionFlags(JobFlags, total=False):
    rules: Texts
    dates: Literal["day-first", "month-first"] | None
    decimal: Literal["point", "comma"] | None


@public
def extract(*paths: PathLike, schema: Schema, **flags: Unpack[ExtractionFlags]) -> ExtractResult:
    """Fill a JSON Schema's fields from each document, with proof. The same call resumes."""
    return extraction_job(*paths, schema=schema, **flags).run()


@public
def extraction_job(
    *paths: PathLike, schema: Schema, **flags: Unpack[ExtractionFlags]
) -> SolveJob[ExtractResult]:
    """What `extract` runs, with its documents read and no model called yet."""
    # Only a reply of the wrong form is ever rejected, and neither drafts nor many tries mend that.
    tries = (flags.get("escalate_after") or Options.escalate_after) + 1
    options = options_of(flags, strategy="direct", max_tries=tries, label="Extracting")
    setup, documents = setup_of(flags), [*map(Path, paths)]
    read = schema if isinstance(schema, Mapping) else Path(schema)
    inputs = [path.resolve() for path in (*documents, read) if isinstance(path, Path)]
    task = plan_extraction(
        setup,
        documents,
        read,
        folder_of(flags, setup, "extract", inputs),
        several(flags.get("rules") or ()),
        [each for each in (flags.get("dates"), flags.get("decimal")) if each],
    )
    return SolveJob(task, task.folder, setup, flags.get("model"), options, run_extraction)


@public
def settle_fields(dir: PathLike, marks: PathLike) -> Counts:
    """Record a person's values for an extraction's fields, from the file that its page saves."""
    return settle(StoredExtraction(Path(dir)), Path(marks))
