"""A project's runs stay its own when its folder is moved or copied."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from assay.core.encoding import digest
from assay.core.fingerprints import Origin

CHECK = "def check(out): return out == open('wanted.txt').read()"
CASES = [
    {"id": "model", "model": "ollama:fake"},
    {"id": "function", "target": {"python": "app.py:answer"}},
    {"id": "program", "target": {"command": ["cat", "answer.txt"]}},
]


@pytest.fixture
def original(project, server, monkeypatch):
    project.write("old/evals/checks.py", CHECK)
    project.write("old/evals/app.py", "def answer(v): return open('answer.txt').read()")
    for name in ("wanted.txt", "answer.txt"):
        project.write(f"old/evals/{name}", "ok")
    checks = [{"python": "checks.py:check"}]
    project.suite("old/evals/a.assay.yaml", model=None, cases=CASES, checks=checks)
    monkeypatch.chdir(project.path / "old")
    return project.path / "old"


def run(project, *flags, path="evals/a.assay.yaml"):
    return project.assay("run", path, "--json", *flags)


@pytest.mark.parametrize("path", ["evals/a.assay.yaml", "evals", "."])
@pytest.mark.parametrize("ledger", ["inside", "outside", "of an earlier Assay"])
def test_a_moved_project_resumes(project, server, original, monkeypatch, path, ledger):
    if ledger == "outside":
        monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    first = run(project, path=path)
    if ledger == "of an earlier Assay":
        with closing(sqlite3.connect(".assay/ledger.sqlite")) as db, db:
            db.execute("DELETE FROM facts")
    for name in ("new", "deeper/still"):
        monkeypatch.chdir(project.path)
        original = shutil.move(original, project.path / name)
        monkeypatch.chdir(original)
        resumed = run(project, "--resume", path=path)
        assert (resumed.code, resumed.json["run"]) == (0, first.json["run"]), resumed.err
    assert run(project, "--changed", path=path).cases["model"]["source"] == "reused"
    assert len(server.calls) == 1


@pytest.mark.parametrize("ledger", ["inside", "outside"])
def test_a_copy_regrades_with_its_own_files(project, original, monkeypatch, ledger):
    if ledger == "outside":
        monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    run(project)
    monkeypatch.chdir(shutil.copytree(original, project.path / "copy"))
    project.write("copy/evals/wanted.txt", "other")
    regraded = project.assay("regrade", "--json")
    assert [case["outcome"] for case in regraded.json["cases"]] == ["fail"] * 3
    monkeypatch.chdir(original)
    assert project.assay("regrade").code == 0


def test_a_suite_outside_the_project_is_not_taken_for_one_inside(project, original, monkeypatch):
    project.suite("other/evals/a.assay.yaml", checks=[{"equals": "never"}])
    monkeypatch.chdir(project.path / "other")
    assert run(project, path="../old/evals/a.assay.yaml").code == 0
    regraded = project.assay("regrade", "--json")
    assert (regraded.code, len(regraded.cases)) == (0, 3), regraded.err


def test_a_run_resumes_from_another_folder_of_its_project(project, original, monkeypatch):
    project.write("old/assay.toml", "")
    first = run(project)
    monkeypatch.chdir(project.write("old/docs/a.md", "").parent)
    assert run(project, "--resume", path="../evals/a.assay.yaml").json["run"] == first.json["run"]


def test_watching_keeps_its_baselines(project, server, original, monkeypatch):
    watch = ("watch", "evals", "--cycles", 1, "--every", "0s")
    assert project.assay(*watch).code == 0
    monkeypatch.chdir(project.path)
    monkeypatch.chdir(shutil.move(original, project.path / "new"))
    project.write("new/evals/answer.txt", "wrong")
    assert project.assay(*watch).code == 1
    [alert] = (project.path / "new/.assay/watch").glob("regressions-*")
    assert alert.read_text().count("changed since the baseline: nothing") == 2


def test_only_whole_folder_names_are_translated(tmp_path):
    here, first = tmp_path / "né w", tmp_path / "old"
    others = [f"{here}er/a.py", f"in {here}/a.py"]
    moved = Origin(here, first).digest([here, here / "a.py", *others])
    assert moved == digest([first, first / "a.py", *others])
