"""Results as JSON, written as they are read."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, TextIO

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import Column, Totals
from assay.ledger.records import CaseRecord, Event
from assay.reports.decision import decision_sentence
from assay.reports.findings import case_interval, marker_hits, skill_samples
from assay.reports.wording import notes


def timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def write_json(out: TextIO, head: dict[str, Any], key: str, items: Iterable[object]) -> None:
    """One JSON document: `head`, and under `key` a list too long to hold in memory."""
    out.write(to_json_text(head | {key: []}).removesuffix("]}"))
    separator = "\n"
    for item in items:
        out.write(separator + to_json_text(item))
        separator = ",\n"
    out.write("\n]}\n")


def write_run(out: TextIO, result: StoredRun, more: dict[str, Any] | None = None) -> None:
    record, summary = result.record, result.summary
    head = {
        "run": record.name,
        "exit_code": result.exit_code,
        "started": timestamp(record.started),
        "finished": timestamp(record.finished),
        **_totals(summary.totals),
        "unfinished": summary.unfinished,
        "causes": dict(summary.causes),
        "notes": list(notes(result)),
        "baseline": result.gate,
        "metrics": {metric.name: metric for metric in result.metrics},
        "models": record.models,
        **_figures(result),
        "slices": [
            {"variable": name, "value": value, **_totals(part.summary.totals), **_figures(part)}
            for name, parts in result.slices.items()
            for value, part in parts.items()
        ],
        **(more or {}),
    }
    measures = {
        case.position: {"markers": marker_hits(sample), "characters": len(sample.output)}
        for case, sample in skill_samples(result)
    }
    finished = (case for case in result.cases() if case.outcome)
    write_json(out, head, "cases", (case_row(c) | measures.get(c.position, {}) for c in finished))


def _figures(result: StoredRun) -> dict[str, Any]:
    """What a run and a slice of one both have."""
    summary = result.summary
    return {
        "suites": [
            {
                "name": name,
                **({} if result.is_slice else {"outcome": suite.outcome}),
                **_totals(suite.totals),
                "classification": suite.totals.classification,
                "examples": suite.rules.examples,
                "columns": [_column(result, name, column) for column in suite.columns],
            }
            for name, suite in summary.suites.items()
            if suite.columns or not result.is_slice
        ],
        "tags": [
            {"tag": tag, "model": model, "prompt": prompt, **_totals(totals)}
            for (tag, model, prompt), totals in summary.tags.items()
        ],
        "decisions": [
            {"conclusion": decision_sentence(decision), **structs.asdict(decision)}
            for decision in result.decisions
        ],
    }


def _column(result: StoredRun, suite: str, column: Column) -> dict[str, Any]:
    repeats = result.pass_at_k.get((suite, *column))
    return {
        "model": column[0],
        "prompt": column[1],
        **_totals(result.summary.suites[suite].columns[column]),
        "classification": result.summary.suites[suite].columns[column].classification,
        "pass_at_k": repeats and repeats.pass_at_k,
        "pass_hat_k": repeats and repeats.pass_hat_k,
        "retrieval": result.retrieval.get((suite, *column), []),
        "speed": result.speed([suite], column),
    }


def _totals(totals: Totals) -> dict[str, Any]:
    return {
        "counts": totals.counts,
        "pass_rate": totals.pass_rate,
        "interval": totals.interval,
        "score": totals.score,
        "reused": totals.reused,
        "calls": totals.calls,
        "prompt_tokens": totals.prompt_tokens,
        "output_tokens": totals.output_tokens,
    }


def case_row(case: CaseRecord) -> dict[str, Any]:
    return {
        "suite": case.suite,
        "id": case.id,
        "prompt": case.prompt,
        "model": case.model,
        "outcome": case.outcome,
        "cause": case.cause,
        "passed": case.passed,
        "graded": case.graded,
        "errors": case.errors,
        "repeats": case.repeats,
        "needed": case.needed,
        "interval": case_interval(case),
        "score": case.score,
        "seconds": case.seconds,
        "tier": case.tier,
        "tags": case.tags,
        "source": case.source,
        "stopped_early": case.stopped_early,
    }


def event_row(event: Event) -> dict[str, Any]:
    return {"kind": event.kind, "time": timestamp(event.at), **event.data}
