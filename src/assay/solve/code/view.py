"""Code jobs for people and as JSON. Their figures stand apart from any other task's."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Heading, Table
from assay.solve.checkpoint import Tally
from assay.solve.code.efforts import Outcomes, outcomes_of
from assay.solve.code.task import CodeTask
from assay.solve.report import Report
from assay.solve.view import job_view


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


def code_view(task: CodeTask, reports: Mapping[str, Report]) -> Iterator[Block]:
    for level, report in reports.items():
        if len(reports) > 1:
            yield Heading(f"Effort {level}")
        yield from job_view(report)
        if report.status == "complete":
            tests = count_of(len(task.expected), "test")
            yield f"{report.folder / task.file} passed {tests}. Read it before you run it."
    header = ["effort", *(name.replace("_", " ") for name in Outcomes.__struct_fields__), "tokens"]
    rows = [
        [level, *map(str, structs.astuple(outcomes_of(r))), f"{r.total.generated_tokens:,}"]
        for level, r in reports.items()
    ]
    yield Table(header, rows)
