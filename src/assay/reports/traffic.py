"""Served or logged calls as a file of cases: each request once, and the broken ones first."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

import msgspec

from assay.core.config import load_config
from assay.core.encoding import count_of, digest, to_json, to_json_text
from assay.core.errors import MODEL_CAUSES, Cause, InputError
from assay.core.files.rows import read_rows
from assay.core.files.text import format_of
from assay.evals.cases.logs import LOG_SUFFIXES, RECORDED, read_logged
from assay.evals.results.run import StoredRun, load_run
from assay.ledger.database import Ledger
from assay.ledger.runs import SERVE
from assay.ledger.tables import RUNS
from assay.reports.findings import answer_of
from assay.runtime.endpoint.evidence import ASKED
from assay.runtime.endpoint.openai import body_of


class Exchange(NamedTuple):
    asked: dict[str, Any]
    reply: str
    cause: Cause | None


@dataclass(slots=True)
class _Folded:
    offset: int  # Of the exchange that stands for them all.
    is_sound: bool
    cause: Cause | None = None
    count: int = 0


def exchanges_of(run: str | StoredRun | None, notice: Callable[[str], None]) -> Iterator[Exchange]:
    if isinstance(run, str) and (Path(run).is_file() or format_of(Path(run)) in LOG_SUFFIXES):
        return _logged(Path(run))
    if run is None:
        with Ledger(load_config().state_dir, create=False) as ledger:
            latest = ledger.first(RUNS, "WHERE command = ? ORDER BY number DESC", SERVE)
        run = latest.name if latest else None
    return _served(run if isinstance(run, StoredRun) else load_run(run), notice)


def checked_name(out: Path) -> Path:
    if out.suffix.lower() not in (*LOG_SUFFIXES, ""):
        raise InputError(f"Cases are written as JSON lines. Name the file {out.stem}.jsonl.")
    return out


def _served(result: StoredRun, notice: Callable[[str], None]) -> Iterator[Exchange]:
    if result.record.command != SERVE:
        raise InputError(
            f"The run {result.name} holds no traffic. Cases are made of a run of `assay serve`, "
            "or of a JSONL log."
        )
    left_out = 0
    for _, sample in result.samples():
        if sample.evidence and ASKED in sample.evidence:
            cause = None if sample.cause is Cause.CANCELLED else sample.cause
            yield Exchange(sample.evidence[ASKED], answer_of(sample), cause)
        else:
            left_out += 1
    if left_out:
        notice(
            f"Left out {count_of(left_out, 'call')}: those to skills, those with images, and those "
            "that were refused or have been pruned."
        )


def _logged(path: Path) -> Iterator[Exchange]:
    for place, row in read_rows(path):
        call = read_logged(row, place)
        cause = Cause.OUTPUT_TRUNCATED if call.was_cut else None
        yield Exchange(body_of(call.request), call.reply, cause)


def write_cases(out: TextIO, exchanges: Iterable[Exchange]) -> None:
    """The texts wait on disk, since traffic can be larger than memory."""
    found: dict[str, _Folded] = {}
    with TemporaryFile() as texts:
        for asked, reply, cause in exchanges:
            asked.pop("seed", None)  # Each repeat of a case has its own.
            folded = found.get(name := digest(asked)[:12])
            if folded is None or not (cause or folded.is_sound):
                folded = found.setdefault(name, _Folded(0, False))
                folded.offset, folded.is_sound = texts.tell(), not cause
                texts.write(to_json({RECORDED: reply, **asked}) + b"\n")
            folded.count += 1
            if cause and folded.cause not in MODEL_CAUSES:
                folded.cause = cause
        if not found:
            raise InputError("There is no call to make a case of.")
        for name, folded in sorted(found.items(), key=lambda pair: _rank(pair[1])):
            texts.seek(folded.offset)
            tags = {"tags": [folded.cause]} if folded.cause else {}
            row = {"id": name, **tags, "count": folded.count} | msgspec.json.decode(
                texts.readline()
            )
            out.write(to_json_text(row) + "\n")


def _rank(folded: _Folded) -> tuple[bool, bool, int]:
    """What the model broke, then what an outage did, then the rest. Of each, the commonest."""
    return folded.cause not in MODEL_CAUSES, folded.cause is None, -folded.count
