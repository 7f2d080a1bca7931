"""Choosing among models, and suites in other forms."""

import csv
import json

from benchmarks.scenarios.model import GOOD_WORD, MODELS
from benchmarks.scenarios.project import Preparation, Project, Scenario
from benchmarks.scenarios.suites import CASES, suite

_TEAMS = ("billing", "delivery", "repairs", "returns", "sales", "other")
_BOTH = [f"ollama:{model}" for model in MODELS]


def tickets(project: Project) -> None:
    """The scripted model guesses, so these suites have no bar."""
    for name in ("tickets", "solved"):
        writer = project.writer(name)
        with (project.folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["text", "team"])
            for _ in range(CASES * project.scale):
                rows.writerow([writer.sentence(), writer.choice(_TEAMS)])
    classify = {"truth": "{{ team }}", "min_accuracy": 0.01}
    plain = {"prompt": "{{ text }}", "classify": classify, "cases": "tickets.csv"}
    project.write("teams.yaml", json.dumps(plain))
    project.write(
        "examples.yaml", json.dumps(plain | {"examples": {"file": "solved.csv", "count": 8}})
    )


def promptfoo_config(project: Project) -> None:
    project.prepare(suite)
    test = {
        "options": {"transform": "output.trim().toLowerCase()"},
        "assert": [{"type": "javascript", "value": f"output.includes('{GOOD_WORD}')"}],
    }
    config = {
        "prompts": ["Reply to {{customer}}"],
        "providers": [_BOTH[0]],
        "defaultTest": test,
        "tests": "file://support.csv",
    }
    project.write("promptfooconfig.yaml", json.dumps(config))


def _run(
    name: str, rest: str, needs: Preparation, *, prints: str, keywords: str = "", found: str
) -> Scenario:
    """`keywords` are the flags as the API takes them, and `found` is true of its result."""
    file = next(word for word in f"{name} {rest}".split() if word.endswith(".yaml"))
    call = f"assay.run('{file}', {keywords}).{found}"
    return Scenario(name, rest, prints=prints, sizes={"cases": CASES}, needs=[needs], call=call)


SCENARIOS = [
    _run("run teams.yaml", "", tickets, prints="(?i)macro F1", found="classification()"),
    _run(
        "run examples.yaml",
        "--yes",
        tickets,
        prints="(?i)macro F1",
        keywords="yes=True",
        found="classification()",
    ),
    _run(
        "run --by team",
        f"teams.yaml -m {_BOTH[0]} -m {_BOTH[1]}",
        tickets,
        prints="best",
        keywords=f"model={_BOTH}, by='team'",
        found="decisions",
    ),
    _run("run promptfooconfig.yaml", "", promptfoo_config, prints="PASSED", found="passed"),
]
