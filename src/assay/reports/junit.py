"""JUnit XML: a test suite for each suite, a test case for each case.

It keeps to junit-10.xsd, by which Jenkins's xUnit plugin refuses files. Each test also has the
`time`, and each failure the `type`, that Ant's schema requires.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOBase
from itertools import groupby
from typing import NamedTuple, TextIO, cast
from xml.sax.saxutils import XMLGenerator

from assay.core.errors import ExitCode
from assay.core.views.text import case_label, printable
from assay.evals.results.comparison import Gate
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import SuiteSummary
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord
from assay.reports.findings import explain, repeats_note, telling_sample

_ELEMENTS = {"fail": "failure", "error": "error", "skip": "skipped"}
_GATE_ELEMENTS = {
    ExitCode.FAILED: "failure",
    ExitCode.UNDECIDED: "error",
    ExitCode.NOTHING_RAN: "skipped",
}


class _Problem(NamedTuple):
    tag: str
    type: str
    message: str
    text: str


def write_junit(out: TextIO, result: StoredRun) -> None:
    xml = XMLGenerator(cast(TextIOBase, out), "utf-8", short_empty_elements=True)
    xml.startDocument()
    suites = result.summary.suites
    parts = [*map(_counts, suites.values()), *([_gate_counts(result.gate)] if result.gate else [])]
    whole = {key: sum(part[key] for part in parts) for key in ("tests", "failures", "errors")}
    by_suite = groupby((case for case in result.cases() if case.outcome), lambda case: case.suite)
    unwritten = dict(suites)
    with result.ledger() as ledger, _element(xml, "testsuites", name=result.name, **whole):
        for name, cases in by_suite:
            _write_suite(xml, unwritten.pop(name), cases, ledger)
        for suite in unwritten.values():
            _write_suite(xml, suite, iter(()), ledger)
        if result.gate:
            _write_gate(xml, result.gate)
    out.write("\n")


@contextmanager
def _element(xml: XMLGenerator, tag: str, **attributes: object) -> Iterator[None]:
    xml.ignorableWhitespace("\n")
    xml.startElement(tag, {key: printable(str(value)) for key, value in attributes.items()})  # type: ignore[arg-type]
    yield
    xml.endElement(tag)


def _suite_problems(suite: SuiteSummary) -> list[_Problem]:
    """What must turn a report red though no single case shows it."""
    problems = [_Problem("failure", "suite_rule", breach, breach) for breach in suite.breaches]
    if missing := suite.rules.planned - suite.totals.cases:
        message = f"The run ended with {missing:,} cases unfinished."
        problems.append(_Problem("error", "unfinished", message, message))
    return problems


def _counts(suite: SuiteSummary) -> dict[str, int]:
    counts, tags = suite.totals.counts, [problem.tag for problem in _suite_problems(suite)]
    return {
        "tests": suite.totals.cases + len(tags),
        "failures": counts["fail"] + tags.count("failure"),
        "errors": counts["error"] + tags.count("error"),
        "skipped": counts["skip"],
    }


def _write_suite(
    xml: XMLGenerator, suite: SuiteSummary, cases: Iterator[CaseRecord], ledger: Ledger
) -> None:
    name, seconds = suite.rules.name, f"{suite.totals.seconds:.3f}"
    with _element(xml, "testsuite", name=name, time=seconds, **_counts(suite)):
        for case in cases:
            title = case_label(case) + (f" on {case.model}" if case.model else "")
            _write_test(xml, name, title, _case_problem(case, ledger), case.seconds)
        for number, problem in enumerate(_suite_problems(suite), 1):
            _write_test(xml, name, f"suite rule {number}", problem)


def _case_problem(case: CaseRecord, ledger: Ledger) -> _Problem | None:
    if case.outcome not in _ELEMENTS:
        return None
    lines = [f"{label}: {text}" for label, text in explain(case, telling_sample(ledger, case))]
    message = lines[0] if lines else case.outcome
    text = "\n".join(filter(None, [repeats_note(case), *lines]))
    return _Problem(_ELEMENTS[case.outcome], case.cause or "check", message, text)


def _gate_counts(gate: Gate) -> dict[str, int]:
    tag = _GATE_ELEMENTS.get(gate.exit_code)
    return {
        "tests": 1,
        "failures": int(tag == "failure"),
        "errors": int(tag == "error"),
        "skipped": int(tag == "skipped"),
    }


def _write_gate(xml: XMLGenerator, gate: Gate) -> None:
    tag, text = _GATE_ELEMENTS.get(gate.exit_code), f"Baseline {gate.baseline}: {gate.reason}"
    problem = _Problem(tag, "baseline", gate.reason, text) if tag else None
    with _element(xml, "testsuite", name="baseline", time="0.000", **_gate_counts(gate)):
        _write_test(xml, "baseline", "not worse than the baseline", problem)


def _write_test(
    xml: XMLGenerator, suite: str, name: str, problem: _Problem | None, seconds: float = 0
) -> None:
    with _element(xml, "testcase", classname=suite, name=name, time=f"{seconds:.3f}"):
        if problem:
            with _element(xml, problem.tag, message=problem.message, type=problem.type):
                xml.characters(printable(problem.text))
