"""JUnit XML: a test suite for each suite, a test case for each case."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOBase
from itertools import groupby
from typing import TextIO, cast
from xml.sax.saxutils import XMLGenerator

from assay.core.errors import ExitCode
from assay.core.views.text import case_label, printable
from assay.evals.comparison.records import Gate
from assay.evals.results.run import RunResult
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


def write_junit(out: TextIO, result: RunResult) -> None:
    xml = XMLGenerator(cast(TextIOBase, out), "utf-8", short_empty_elements=True)
    xml.startDocument()
    suites = result.summary.suites
    parts = [*map(_counts, suites.values()), *([_gate_counts(result.gate)] if result.gate else [])]
    whole = [sum(counts) for counts in zip(*parts, strict=True)]
    by_suite = groupby((case for case in result.cases() if case.outcome), lambda case: case.suite)
    unwritten = dict(suites)
    with result.ledger() as ledger, _element(xml, "testsuites", name=result.name, **_named(whole)):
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


def _suite_problems(suite: SuiteSummary) -> list[tuple[str, str]]:
    """What must turn a report red though no single case shows it."""
    problems = [("failure", breach) for breach in suite.breaches]
    if missing := suite.rules.planned - suite.totals.cases:
        problems.append(("error", f"The run ended with {missing:,} cases unfinished."))
    return problems


def _counts(suite: SuiteSummary) -> list[int]:
    counts, problems = suite.totals.counts, [tag for tag, _ in _suite_problems(suite)]
    return [
        suite.totals.cases + len(problems),
        counts["fail"] + problems.count("failure"),
        counts["error"] + problems.count("error"),
        counts["skip"],
    ]


def _named(counts: list[int]) -> dict[str, int]:
    return dict(zip(("tests", "failures", "errors", "skipped"), counts or [0] * 4, strict=True))


def _write_suite(
    xml: XMLGenerator, suite: SuiteSummary, cases: Iterator[CaseRecord], ledger: Ledger
) -> None:
    name, seconds = suite.rules.name, f"{suite.totals.seconds:.3f}"
    with _element(xml, "testsuite", name=name, time=seconds, **_named(_counts(suite))):
        for case in cases:
            _write_case(xml, case, ledger)
        for number, (tag, problem) in enumerate(_suite_problems(suite), 1):
            with (
                _element(xml, "testcase", classname=name, name=f"suite rule {number}"),
                _element(xml, tag, message=problem),
            ):
                xml.characters(problem)


def _gate_counts(gate: Gate) -> list[int]:
    return [1, *(int(gate.exit_code is code) for code in _GATE_ELEMENTS)]


def _write_gate(xml: XMLGenerator, gate: Gate) -> None:
    with (
        _element(xml, "testsuite", name="baseline", **_named(_gate_counts(gate))),
        _element(xml, "testcase", classname="baseline", name="not worse than the baseline"),
    ):
        if tag := _GATE_ELEMENTS.get(gate.exit_code):
            with _element(xml, tag, message=gate.reason):
                xml.characters(printable(f"Baseline {gate.baseline}: {gate.reason}"))


def _write_case(xml: XMLGenerator, case: CaseRecord, ledger: Ledger) -> None:
    name = case_label(case) + (f" on {case.model}" if case.model else "")
    with _element(xml, "testcase", classname=case.suite, name=name, time=f"{case.seconds:.3f}"):
        if case.outcome not in _ELEMENTS:
            return
        lines = [f"{label}: {text}" for label, text in explain(case, telling_sample(ledger, case))]
        message = lines[0] if lines else case.outcome
        with _element(xml, _ELEMENTS[case.outcome], message=message, type=case.cause or "check"):
            xml.characters(printable("\n".join(filter(None, [repeats_note(case), *lines]))))
