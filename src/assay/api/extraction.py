"""Extracting fields from documents, from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from assay.api.arguments import PathLike, SessionFlags, Texts, public, setup_of, several
from assay.core.threads import block_on
from assay.solve.extract.job import ExtractResult, plan_extraction, run_extraction
from assay.solve.extract.results import Counts
from assay.solve.extract.settling import settle
from assay.solve.extract.stored import StoredExtraction
from assay.solve.options import Options

__all__ = ["ExtractResult", "extract", "settle_fields"]


@public
def extract(
    *paths: PathLike,
    schema: PathLike | Mapping[str, Any],
    model: str | None = None,
    dir: PathLike | None = None,
    rules: Texts = (),
    dates: Literal["day-first", "month-first"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    options: Options | None = None,
    **flags: Unpack[SessionFlags],
) -> ExtractResult:
    """Fill a JSON Schema's fields from each document, with proof. The same call resumes."""
    setup = setup_of(flags)
    task = plan_extraction(
        setup,
        [*map(Path, paths)],
        schema if isinstance(schema, Mapping) else Path(schema),
        None if dir is None else Path(dir),
        several(rules),
        [each for each in (dates, decimal) if each],
    )
    return block_on(run_extraction(setup, task, model, options or Options()))


@public
def settle_fields(dir: PathLike, marks: PathLike) -> Counts:
    """Record a person's values for an extraction's fields, from the file that its page saves."""
    return settle(StoredExtraction(Path(dir)), Path(marks))
