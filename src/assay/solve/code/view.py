"""Code jobs for a terminal and as JSON. Their figures stand apart from any other task's."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from assay.core.encoding import count_of
from assay.core.views.text import heading, one_line, table
from assay.solve.checkpoint import Tally
from assay.solve.code.efforts import Outcomes, outcomes_of
from assay.solve.code.task import CodeTask
from assay.solve.report import Report
from assay.solve.view import report_lines


def document(task: CodeTask, reports: Mapping[str, Report]) -> dict[str, Any]:
    by_level = {
        level: {
            **report.document(),
            "file": report.folder / task.file if report.status == "complete" else None,
            "tests": len(task.expected),
            "outcomes": outcomes_of(report),
        }
        for level, report in reports.items()
    }
    if len(by_level) == 1:
        return next(iter(by_level.values()))
    total = Tally()
    for report in reports.values():
        total.add(report.total)
    return {**structs.asdict(total), "efforts": by_level}


def lines(task: CodeTask, reports: Mapping[str, Report]) -> Iterator[str]:
    for level, report in reports.items():
        if len(reports) > 1:
            yield heading(f"Effort {level}")
        yield from report_lines(report)
        if report.status == "complete":
            tests = count_of(len(task.expected), "test")
            yield one_line(
                f"{report.folder / task.file} passed {tests}. Read it before you run it."
            )
        yield ""
    header = ["effort", *(name.replace("_", " ") for name in Outcomes.__struct_fields__), "tokens"]
    rows = [
        [level, *map(str, structs.astuple(outcomes_of(r))), f"{r.total.generated_tokens:,}"]
        for level, r in reports.items()
    ]
    yield from table(header, rows)
