"""A run in the shape of promptfoo's file of results, for the scripts that read that."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec
import yaml

from assay.evals.results.run import StoredRun
from assay.ledger import queries
from assay.ledger.variables import variables_at
from assay.reports.documents import timestamp
from assay.reports.findings import describe_check

_FAILURE_REASONS = {"pass": 0, "fail": 1}  # Anything else is 2, an error.


def write_results(out: TextIO, result: StoredRun, *, as_yaml: bool) -> None:
    rows = list(_rows(result))
    counts = Counter(row["failureReason"] for row in rows)
    stats = {"successes": counts[0], "failures": counts[1], "errors": counts[2]}
    results = {"version": 3, "timestamp": timestamp(result.record.started), "results": rows}
    document = msgspec.to_builtins({"evalId": result.name, "results": results | {"stats": stats}})
    if as_yaml:
        yaml.safe_dump(document, out, sort_keys=False, allow_unicode=True)
    else:
        out.write(msgspec.json.format(msgspec.json.encode(document)).decode() + "\n")


def _rows(result: StoredRun) -> Iterator[dict[str, Any]]:
    with result.ledger() as ledger:
        for case in queries.cases_of(ledger, result.number):
            variables = variables_at(ledger, result.number, case.position)
            for sample in queries.samples_of(ledger, case):
                parts = [
                    {
                        "pass": check.outcome == "pass",
                        "score": int(check.outcome == "pass")
                        if check.score is None
                        else check.score,
                        "reason": describe_check(check),
                        "assertion": {"type": check.check},
                    }
                    for check in sample.checks
                ]
                passed = sample.outcome == "pass"
                scores = [part["score"] for part in parts] or [int(passed)]
                score = sum(scores) / len(scores)  # type: ignore[arg-type]
                reason = sample.detail or next((p["reason"] for p in parts if not p["pass"]), None)
                grading = {
                    "pass": passed,
                    "score": score,
                    "reason": reason or "All assertions passed",
                }
                yield {
                    "success": passed,
                    "score": score,
                    "failureReason": _FAILURE_REASONS.get(sample.outcome or "", 2),
                    "error": reason,
                    "testCase": {"description": case.id, "vars": variables},
                    "vars": variables,
                    "prompt": {"label": case.prompt or ""},
                    "provider": {"id": case.model, "label": case.model},
                    "response": {"output": sample.output},
                    "latencyMs": round(sample.usage.seconds * 1000),
                    "gradingResult": grading | {"componentResults": parts},
                }
