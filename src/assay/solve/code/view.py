"""Code jobs for people. Their figures stand apart from any other task's."""

from collections.abc import Iterator

from msgspec import structs

from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Heading, Table
from assay.solve.code.efforts import CodeResult, Outcomes, outcomes_of
from assay.solve.view import job_view


def code_view(result: CodeResult) -> Iterator[Block]:
    reports = result.reports
    for level, report in reports.items():
        if len(reports) > 1:
            yield Heading(f"Effort {level}")
        yield from job_view(report)
        if file := result.files.get(level):
            tests = count_of(len(result.task.expected), "test")
            yield f"{file} passed {tests}. Read it before you run it."
    header = ["effort", *(name.replace("_", " ") for name in Outcomes.__struct_fields__), "tokens"]
    rows = [
        [level, *map(str, structs.astuple(outcomes_of(r))), f"{r.total.generated_tokens:,}"]
        for level, r in reports.items()
    ]
    yield Table(header, rows)
