"""Every file in examples/ does its job."""

import shutil
from pathlib import Path

import pytest

MODEL = ("--model", "ollama:llama3.1:8b")
needs_a_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
pytestmark = pytest.mark.usefixtures("scripted")


def test_each_example_has_a_test_here():
    def names(folder):
        return {path.name for path in Path(folder).iterdir()}

    assert names("examples") == {  # docs/applications.md runs those.
        "quickstart.yaml",
        "choosing",
        "skills",
        "agent",
        "applications",
        "knowledge",
        "solve",
    }
    assert names("examples/agent") == {"suite.yaml", "shop", "recipes"}
    assert names("examples/solve") == {"invoices.py", "invoices", "invoice.json", "code"}


def all_pass(count):
    return {"pass": count, "fail": 0, "error": 0, "skip": 0}


def test_the_quickstart(project):
    ran = project.assay("run", "examples/quickstart.yaml", *MODEL, "--json")
    assert ran.json["counts"] == all_pass(8)


def test_the_tickets(project, scripted):
    scripted.script = lambda call: call.body["messages"][-2]["content"]  # The last example's.
    ran = project.assay("run", "examples/choosing/tickets.yaml", *MODEL, "--json")
    [suite] = ran.json["suites"]
    scores = suite["classification"]
    assert (scores["samples"], len(scores["labels"]), suite["examples"]["overlap"]) == (60, 6, 0)
    assert scores["accuracy"] == scores["nearest_neighbours"]


def test_the_skills(project):
    ran = project.assay("run", "examples/skills", *MODEL, "--json")
    assert ran.json["counts"] == all_pass(len(list(Path("examples/skills").glob("*.md"))))


@needs_a_sandbox
def test_the_agents_suite(project):
    ran = project.assay("run", "examples/agent/suite.yaml", *MODEL, "--json")
    assert ran.json["counts"] == all_pass(3)
    [fixed] = [sample for sample in project.samples() if sample["id"] == "discount"]
    assert "ok" in fixed["output"].split()  # What check.py prints once prices.py is right.


def test_the_recipes(project, monkeypatch):
    monkeypatch.chdir("examples/agent")
    ran = project.assay("agent", "Announce our opening hours", "-w", "shop", *MODEL, "--json")
    assert (ran.code, ran.json["recipe"]) == (0, "notice")


def test_the_knowledge_base(project, monkeypatch):
    monkeypatch.chdir("examples/knowledge")
    assert project.assay("kb", "lint", "--strict").code == 0
    weighed = set()
    for task in ("Cache the session tokens at login", "Retry a failed request", "Log the tokens"):
        manifest = project.assay("kb", "context", task, "--project", "auth", "--json").json
        weighed |= {page["id"] for page in manifest["selected"] + manifest["excluded"]}
    assert weighed == {path.stem for path in Path("knowledge").rglob("*.md")}


def test_the_invoices(project, monkeypatch):
    monkeypatch.chdir("examples/solve")
    ran = project.assay("solve", "invoices.py:Invoices", "invoices", *MODEL, "--json")
    assert (ran.code, ran.json["accepted"]) == (0, len(list(Path("invoices").iterdir())))


@needs_a_sandbox
def test_the_code_task(project, monkeypatch):
    monkeypatch.chdir("examples/solve/code")
    ran = project.assay("solve", "code", "spec.md", "--tests", "test_batching.py", *MODEL, "--json")
    assert (ran.code, ran.json["accepted"]) == (0, 1)
