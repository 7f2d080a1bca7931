"""After `prune`, no file in the state folder holds an old answer."""

import sqlite3
from contextlib import closing

import pytest

from assay.testing import Scripted

MARK = "zebra7731"


def holders(project):
    files = [path for path in (project.path / ".assay").rglob("*") if path.is_file()]
    return [path.name for path in files if MARK.encode() in path.read_bytes()]


def prune(project, *flags):
    ran = project.assay("prune", "--older-than", "0s", "--json", *flags)
    assert ran.code == 0, ran.err
    return ran.json


def require_gone(project):
    assert holders(project)
    prune(project)
    assert holders(project) == []


def test_reasons_and_what_was_expected(project, server):
    server.script = f'{{"a": "{MARK}"}}'
    project.write("own.py", "def no(out): return False, out\ndef crash(out): return int(out)")
    checks = [
        {"json_field": {"path": "a", "equals": "other"}},
        {"json_schema": {"properties": {"a": {"type": "integer"}}}},
        {"not_regex": "z.*1"},
        {"contains": MARK},
        {"python": "own.py:no"},
        {"python": "own.py:crash"},
    ]
    project.run(checks=checks)
    project.assay("report")
    before = [(c["check"], c["outcome"]) for c in project.samples()[0]["checks"]]
    assert prune(project, "--dry-run")["reports"] == 1
    require_gone(project)
    assert [(c["check"], c["outcome"]) for c in project.samples()[0]["checks"]] == before
    assert prune(project)["samples"] == 0
    assert project.assay("report").code == 0


def test_the_detail_of_an_error(project):
    project.write("own.py", f"def answer(v): raise ValueError({MARK!r})")
    project.run(model=None, target={"python": "own.py:answer"})
    require_gone(project)
    assert project.samples()[0]["cause"] == "target_error"


def test_the_trace_of_a_rejected_answer(project, server, skill):
    server.script = MARK
    skill(checks=[{"not_regex": "z.*1"}])
    assert project.assay("ask", "greet", "hi").code == 1
    require_gone(project)
    assert "call" in project.assay("show", "latest").out


def test_watching_and_precooking(project, server, skill, watch):
    server.script = f"ok {MARK}"
    skill()
    watch()
    assert project.assay("precook", "skills").code == 0
    server.script = f"{MARK} alone"
    watch(1, "--on-alert", "false", "--out", ".assay/watch")
    baselines = project.assay("baseline", "list").out
    require_gone(project)
    assert project.assay("baseline", "list").out == baselines


def test_what_is_recent_stays(project, server, skill, watch):
    server.script = f"ok {MARK}"
    skill()
    watch()
    project.assay("precook", "skills")
    assert project.assay("prune", "--json").json["reports"] == 0
    assert project.assay("ask", "greet", "Ada", "--json").json["text"] == f"ok {MARK}"


def test_what_an_earlier_prune_left(project, server):
    server.script = MARK
    project.run(checks=[{"not_regex": "z.*1"}])
    with closing(sqlite3.connect(project.path / ".assay/ledger.sqlite")) as db, db:
        db.execute("UPDATE samples SET pruned = 1, output = ''")
    require_gone(project)


def test_the_log_of_a_ledger_that_another_process_has_open(project, server):
    project.run()
    with closing(sqlite3.connect(project.path / ".assay/ledger.sqlite")) as other:
        other.execute("SELECT count(*) FROM runs").fetchall()
        server.script = MARK * 2000
        project.run()
        require_gone(project)


@pytest.mark.parametrize("is_superseded", [False, True])
def test_an_unfinished_run_is_kept_only_while_it_can_be_resumed(
    project, server, wait_until, is_superseded
):
    server.script = [MARK, Scripted("ok", delay=600)]
    project.suite(repeats=2)
    with project.spawn("run", "suite.yaml", "-j", 1) as process:
        wait_until(lambda: len(server.calls) == 2)
        process.kill()
    if is_superseded:
        server.script = "ok"
        project.run()
    assert len(prune(project)["kept_runs"]) == (not is_superseded)
    assert bool(holders(project)) != is_superseded
