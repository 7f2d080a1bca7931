"""Reading a corpus: typed rows of `key=value` fields, among lines of prose."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from assay.core.encoding import shorten
from assay.core.errors import InputError
from assay.core.files.text import read_text

STOP = "STOP"
BEGIN, END = "[BEGIN INDEXED RECORDS]", "[END INDEXED RECORDS]"
MAX_BYTES = 256 * 2**20

Flaw = Literal["cycle", "dangling_pointer", "tied_revisions", "missing_team", "malformed_row"]

# The fields that bear on the answer. A row may have any others.
_NEEDED = {
    "CASE": ("id", "entry"),
    "NODE": ("id", "base_next", "team"),
    "PATCH": ("id", "rev", "next"),
    "TEAM": ("id", "seal"),
}
_NEVER_EVIDENCE = ("NOTE", "EVENT")
_REVISION = re.compile(r"-?[0-9]{1,18}")
_LIKE_A_ROW = re.compile(r"[^\s|]*\s*\|\s*\w+\s*=")
_MOST_SHOWN = 10


class Problem(NamedTuple):
    flaw: Flaw
    line: int
    detail: str


class CorpusError(InputError):
    """The corpus has no one right answer."""

    def __init__(self, path: Path, problems: Sequence[Problem]) -> None:
        lines = [f"{path}:{p.line}: {p.flaw}: {p.detail}" for p in problems[:_MOST_SHOWN]]
        if len(problems) > _MOST_SHOWN:
            lines.append(f"And {len(problems) - _MOST_SHOWN:,} more.")
        super().__init__("\n".join([*lines, "Correct the corpus, then run again."]))
        self.problems = problems


class Row(NamedTuple):
    line: int
    text: str
    values: tuple[str, ...]  # Of its needed fields, in their order, without the id.


@dataclass
class Corpus:
    path: Path
    text: str
    cases: dict[str, Row] = field(default_factory=dict)
    nodes: dict[str, Row] = field(default_factory=dict)
    teams: dict[str, Row] = field(default_factory=dict)
    patches: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


def read_corpus(path: Path) -> Corpus:
    corpus = Corpus(path, read_text(path, MAX_BYTES))
    problems = []
    begun_at = None
    for number, written in enumerate(corpus.text.split("\n"), 1):
        line = written.strip()
        kind = line.partition("|")[0].strip().upper()
        if line.upper() in (BEGIN, END):
            begun_at = number if line.upper() == BEGIN else None
        elif kind in _NEEDED and (begun_at or "|" in line):
            try:
                _add_row(corpus, kind, number, line)
            except ValueError as error:
                problems.append(Problem("malformed_row", number, f"This {kind} row {error}."))
        elif line and (begun_at or _LIKE_A_ROW.match(line)) and kind not in _NEVER_EVIDENCE:
            detail = f"{shorten(line, 60)!r} is no known type of row."
            problems.append(Problem("malformed_row", number, detail))
    if begun_at:
        detail = f"The records have no {END}, so the file may be cut short."
        problems.append(Problem("malformed_row", begun_at, detail))
    if problems:
        raise CorpusError(path, problems)
    if not corpus.cases:
        raise InputError(f"{path} has no CASE rows, so it is not a graph-audit corpus.")
    return corpus


def _add_row(corpus: Corpus, kind: str, number: int, line: str) -> None:
    name, *values = _needed_values(kind, line)
    row = Row(number, line, tuple(values))
    if kind == "PATCH":
        if not _REVISION.fullmatch(values[0]):
            raise ValueError(
                f"has the rev {shorten(values[0], 30)!r}, not a whole number of up to 18 digits"
            )
        corpus.patches[name].append(row)
        return
    rows = {"CASE": corpus.cases, "NODE": corpus.nodes, "TEAM": corpus.teams}[kind]
    if kind == "NODE" and name == STOP:
        raise ValueError(f"has the id {STOP}, which is kept for the end of a path")
    if (first := rows.setdefault(name, row)) is not row:
        raise ValueError(f"is a duplicate: line {first.line} has the id {name} too")


def _needed_values(kind: str, line: str) -> list[str]:
    fields: dict[str, str] = {}
    for part in line.split("|")[1:]:
        key, equals, value = part.partition("=")
        key = key.strip().lower()
        if not equals:
            raise ValueError(f"has {shorten(part, 30)!r} where `key=value` belongs")
        if key in fields:
            raise ValueError(f"has `{key}` twice")
        fields[key] = value.strip()
    if missing := [key for key in _NEEDED[kind] if not fields.get(key)]:
        raise ValueError(f"has no `{missing[0]}`")
    return [fields[key] for key in _NEEDED[kind]]
