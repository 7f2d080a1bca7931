"""A run's samples as rows: for `export`, `show` and data frames."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, TextIO

import msgspec
from msgspec import structs

from assay.core.encoding import to_json_text
from assay.core.files.formats.spreadsheets import write_csv
from assay.core.files.scalars import as_text
from assay.evals.results.run import StoredRun
from assay.ledger import queries
from assay.ledger.records import CaseRecord, SampleRecord, Usage
from assay.ledger.variables import variable_names, variables_at
from assay.reports.documents import timestamp, write_json
from assay.reports.findings import describe_check

_SAMPLE_COLUMNS = (
    *("run", "suite", "id", "prompt", "model", "repeat", "outcome", "cause", "output"),
    *("reasoning", "tool_calls", "detail", "checks", "score", "tags", "seed", "source", "time"),
    *("finish", *Usage.__struct_fields__, "predicted", "confidence"),
)
_FULL_COLUMNS = (
    *_SAMPLE_COLUMNS,
    *("fingerprint", "answered_by", "request", "earlier_turns", "transcript", "evidence"),
)


def sample_row(run: str, case: CaseRecord, sample: SampleRecord) -> dict[str, Any]:
    return {
        "run": run,
        "suite": case.suite,
        "id": case.id,
        "prompt": case.prompt,
        "model": case.model,
        "repeat": sample.repeat,
        "outcome": sample.outcome,
        "cause": sample.cause,
        "output": sample.output,
        "reasoning": sample.reasoning,
        "tool_calls": sample.tool_calls,
        "detail": sample.detail,
        "checks": sample.checks,
        "score": sample.score,
        "tags": case.tags,
        "seed": sample.seed,
        "source": case.source,
        "time": timestamp(sample.at),
        "finish": sample.finish,
        **structs.asdict(sample.usage),
        "predicted": next((check.label for check in sample.checks if check.label), None),
        "confidence": sample.confidence,
    }


def full_sample_row(run: str, case: CaseRecord, sample: SampleRecord) -> dict[str, Any]:
    request = msgspec.Raw(sample.request) if sample.request else None
    return sample_row(run, case, sample) | {
        "fingerprint": case.fingerprint,
        "answered_by": sample.answered_by or None,
        "request": request,
        "earlier_turns": sample.earlier_turns,
        "transcript": sample.transcript,
        "evidence": sample.evidence,
    }


def _variable_columns(result: StoredRun, ours: Collection[str]) -> dict[str, str]:
    """Each variable's column: its own name, or `var_NAME` where that is one of ours."""
    with result.ledger() as ledger:
        names = list(variable_names(ledger, result.number))
    columns = {}
    for name in names:
        column = name
        while column in ours or (column != name and column in names):
            column = f"var_{column}"
        columns[name] = column
    return columns


def _with_variables(
    result: StoredRun, columns: dict[str, str]
) -> Iterator[tuple[CaseRecord, SampleRecord, dict[str, Any]]]:
    with result.ledger() as ledger:
        for case in queries.cases_of(ledger, result.number, positions=result.positions):
            own = variables_at(ledger, result.number, case.position) if columns else {}
            variables = {column: own.get(name) for name, column in columns.items()}
            for sample in queries.samples_of(ledger, case):
                yield case, sample, variables


def full_rows(result: StoredRun) -> Iterator[dict[str, Any]]:
    columns = _variable_columns(result, _FULL_COLUMNS)
    for case, sample, variables in _with_variables(result, columns):
        yield full_sample_row(result.name, case, sample) | variables


def plain_rows(result: StoredRun) -> Iterator[dict[str, Any]]:
    """Built-in types alone, and the same keys in every row, as a data frame wants them."""
    columns = _variable_columns(result, _SAMPLE_COLUMNS)
    for case, sample, variables in _with_variables(result, columns):
        row = sample_row(result.name, case, sample)
        row["checks"] = [structs.asdict(check) for check in sample.checks]
        row["tool_calls"] = [
            structs.asdict(call) | {"arguments": as_text(call.arguments)}
            for call in sample.tool_calls
        ]
        row["tags"] = list(case.tags)
        yield msgspec.to_builtins(row) | variables


def write_samples_json(out: TextIO, result: StoredRun) -> None:
    write_json(out, {"run": result.name}, "samples", full_rows(result))


def write_samples_jsonl(out: TextIO, result: StoredRun) -> None:
    for row in full_rows(result):
        out.write(to_json_text(row) + "\n")


def write_samples_csv(out: TextIO, result: StoredRun) -> None:
    columns = _variable_columns(result, _SAMPLE_COLUMNS)

    def rows() -> Iterator[Iterable[object]]:
        yield (*_SAMPLE_COLUMNS, *columns.values())
        for case, sample, variables in _with_variables(result, columns):
            row = sample_row(result.name, case, sample)
            row["checks"] = "\n".join(f"{c.outcome}: {describe_check(c)}" for c in sample.checks)
            row["tool_calls"] = to_json_text(sample.tool_calls) if sample.tool_calls else ""
            row["tags"] = ", ".join(case.tags)
            own = (to_json_text(v) if isinstance(v, list | dict) else v for v in variables.values())
            yield (*row.values(), *own)

    write_csv(out, rows())
