"""Running a suite, and reading its results."""

import csv

from benchmarks.scenarios.model import GOOD_WORD, HARD_WORD
from benchmarks.scenarios.project import Project, Scenario

CASES = 200
_SIZES = {"cases": CASES}
_SUITE = f"""\
system: You answer for a bike shop.
prompt: "Reply to {{{{ customer }}}}, who writes: {{{{ message }}}}"
min_cases_passed: 0.8
checks:
  - icontains: {GOOD_WORD}
  - not_regex: '(?i)as an ai\\b'
  - max_words: 2000
cases: NAME.csv
"""


def write_suite(project: Project, name: str, cases: int) -> None:
    """One case in twenty fails."""
    writer = project.writer(name)
    project.write(f"{name}.yaml", _SUITE.replace("NAME", name))
    with (project.folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "customer", "message"])
        for number in range(cases):
            opening = HARD_WORD if number % 20 == 7 else "Hello"
            rows.writerow([f"case-{number}", writer.title(), f"{opening},\n{writer.paragraph(3)}"])


def suite(project: Project) -> None:
    write_suite(project, "support", CASES * project.scale)
    project.names["passes"] = f"{CASES * project.scale * 19 // 20:,}".replace(",", ",?")


def two_runs(project: Project) -> None:
    project.names["runs"] = " ".join(project.assay("run support.yaml")["run"] for _ in range(2))


def _on_suite(
    name: str, arguments: str, *needs: Scenario, prints: str = "{passes}", call: str
) -> Scenario:
    return Scenario(name, arguments, prints=prints, sizes=_SIZES, needs=[suite, *needs], call=call)


RUN = _on_suite("run", "support.yaml", call="assay.run('support.yaml').passed")
RECORD = _on_suite(
    "run --record", "support.yaml", call="assay.run('support.yaml', record=True).passed"
)

SCENARIOS = [
    Scenario("schema", prints="min_pass_rate", call=None),
    Scenario("completion", "bash", prints="complete", call=None),
    Scenario("init", "starter.yaml", prints="starter.yaml", call="assay.init('starter.yaml').path"),
    RUN,
    _on_suite(
        "run --changed", "support.yaml", RUN, call="assay.run('support.yaml', changed=True).passed"
    ),
    _on_suite("regrade", "", RUN, call="assay.regrade().passed"),
    _on_suite("show", "", RUN, call="assay.show().counts['pass']"),
    _on_suite("show case-7", "", RUN, prints=HARD_WORD, call="list(assay.show('case-7').rows())"),
    _on_suite(
        "export",
        "--format csv",
        RUN,
        prints="case-199",
        call="assay.export('rows.csv') or 'case-199' in Path('rows.csv').read_text('utf-8')",
    ),
    _on_suite(
        "report",
        "-o report.html",
        RUN,
        prints="report.html",
        call="assay.write_report('report.html').exists()",
    ),
    Scenario(
        "compare",
        "{runs}",
        prints="(?i)same|differ",
        sizes=_SIZES,
        needs=[suite, two_runs],
        call="assay.compare(*'{runs}'.split())",
    ),
    RECORD,
    _on_suite("tape list", "", RECORD, prints="passing", call="assay.list_tapes()[0].passed"),
    _on_suite("tape promote", "", RECORD, prints="golden", call="assay.promote_tapes()"),
    _on_suite(
        "run --replay", "support.yaml", RECORD, call="assay.run('support.yaml', replay=True).passed"
    ),
]
