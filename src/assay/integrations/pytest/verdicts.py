"""A finished run as pytest's outcomes: red exactly where `assay run` would not exit with 0."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from assay.core.errors import Cause
from assay.core.views.text import case_title
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import STRICT_GROUP, SuiteSummary
from assay.integrations.pytest.options import in_pytests_words
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord
from assay.reports.findings import explain, repeats_note, telling_sample

# A job's key. The suite's name alone, with no case, stands for its budget.
Key = tuple[str, str | None, str | None, str | None]


class Verdict(Struct, frozen=True):
    outcome: Literal["pass", "fail", "xfail", "skip"]
    message: str = ""


def budget_key(suite: str) -> Key:
    return suite, None, None, None


def verdicts_of(result: StoredRun, *, require_server: bool) -> Iterator[tuple[Key, Verdict]]:
    suites = result.summary.suites
    with result.ledger() as ledger:
        for case in result.cases():
            verdict = Verdict("pass")
            if case.outcome != "pass":
                lines = _findings(case, ledger, result.name)
                verdict = _short_of_a_pass(case, suites[case.suite], lines, require_server)
            yield (case.suite, case.id, case.model, case.prompt), verdict
    for name, suite in suites.items():
        yield budget_key(name), _on_budget(suite)


def _findings(case: CaseRecord, ledger: Ledger, run: str) -> list[str]:
    found = [f"{label}: {text}" for label, text in explain(case, telling_sample(ledger, case))]
    lines = filter(None, [*found, repeats_note(case), f"case: {case_title(case)}, run {run}"])
    return [
        in_pytests_words(line.replace("`assay show ", f"`assay show {run} "))
        if line.startswith("to do:")
        else line
        for line in lines
    ]


def _short_of_a_pass(
    case: CaseRecord, suite: SuiteSummary, lines: list[str], require_server: bool
) -> Verdict:
    is_strict = suite.rules.group == STRICT_GROUP
    if case.outcome == "skip":
        if not (is_strict or (require_server and case.cause is Cause.UNREACHABLE)):
            return Verdict("skip", lines[0])
    elif case.breached:
        lines = [*lines, "A hard check failed, which no tier or threshold excuses."]
    elif case.outcome == "fail" and case.tier == "live-flaky" and not is_strict:
        return Verdict("xfail", f"live-flaky; {lines[0]}")
    elif suite.outcome == "pass":
        return Verdict("xfail", f"within min_cases_passed; {lines[0]}")
    return Verdict("fail", "\n".join(lines))


def _on_budget(suite: SuiteSummary) -> Verdict:
    if over := [breach for breach in suite.breaches if "budget" in breach]:
        return Verdict("fail", "\n".join(over))
    if suite.totals.counts["skip"] == suite.totals.cases:
        return Verdict("skip", "No case of the suite ran.")
    return Verdict("pass")
