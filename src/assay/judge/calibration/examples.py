"""Labelled drafts: the shipped ones, or a user's own."""

from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.encoding import digest, shorten
from assay.core.errors import InputError, likely_meant
from assay.core.files.names import fold_name
from assay.core.files.place import Place
from assay.core.files.rows import read_rows
from assay.core.files.scalars import as_text
from assay.judge.opinion import Verdict

SHIPPED = "shipped"
MOST_EXAMPLES = 10_000
SETS = Path(__file__).parent / "sets"

_LABELS: dict[str, Verdict] = {"pass": "pass", "fail": "fail"}


class Example(Struct, frozen=True):
    criterion: str  # For grounding, the source.
    work: str
    verdict: Verdict
    task: str | None = None


class Examples(Struct, frozen=True):
    name: str  # SHIPPED, or the name of the user's file.
    drafts: tuple[Example, ...]
    repeats: int = 0  # Rows that were left out for being copies.

    @property
    def digest(self) -> str:
        return digest(self.drafts)

    def labelled(self, verdict: Verdict) -> list[Example]:
        return [example for example in self.drafts if example.verdict == verdict]


@cache
def shipped_examples(file: str, subject: str) -> Examples:
    return Examples(SHIPPED, read_examples(SETS / file, subject).drafts)


def read_examples(path: Path, subject: str = "criterion") -> Examples:
    # A judge at temperature 0 answers a copy as it did the first, so a copy is no more evidence.
    distinct: dict[tuple[str, str, str | None], Example] = {}
    rows = 0
    for place, row in read_rows(path, (subject, "work", "verdict")):
        if (rows := rows + 1) > MOST_EXAMPLES:
            raise place.error(f"This is past the limit of {MOST_EXAMPLES:,} examples.")
        example = _read_example(row, place, subject)
        key = example.criterion, example.work.strip(), example.task
        if distinct.setdefault(key, example).verdict != example.verdict:
            raise place.error(f"An earlier row gives this work and {subject} the other verdict.")
    if not rows:
        raise InputError(f"{path} has no examples. Each row needs {subject}, work and verdict.")
    return Examples(path.name, tuple(distinct.values()), rows - len(distinct))


def _read_example(row: dict[str, Any], place: Place, subject: str) -> Example:
    fields = {fold_name(key): as_text(value) for key, value in row.items() if value is not None}
    for key in (subject, "work", "verdict"):
        if key not in fields:
            raise place.error(f"This row has no `{key}`. Each needs {subject}, work and verdict.")
    if not (criterion := fields[subject].strip()):
        raise place.error(f"The {subject} is empty.")
    if (label := fields["verdict"].strip().lower()) not in _LABELS:
        raise place.error(f"Unknown verdict {shorten(label, 40)!r}. {likely_meant(label, _LABELS)}")
    return Example(criterion, fields["work"], _LABELS[label], fields.get("task") or None)
