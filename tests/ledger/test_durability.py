import json
import signal
import sqlite3
from contextlib import closing

import pytest

from assay.testing import Scripted

CASES = [{"id": f"c{n}", "prompt": f"p{n}"} for n in range(5)]


@pytest.fixture
def stalled(project, server, wait_until):
    """A run of ten samples, in a process that is waiting for its sixth."""
    server.script = [*["ok"] * 5, Scripted("ok", delay=60), "ok"]
    project.suite(model="ollama:fake", cases=CASES, repeats=2)
    with project.spawn("run", "suite.yaml", "--json") as process:
        wait_until(lambda: len(server.calls) == 6)
        yield process
        process.kill()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_makes_only_the_missing_calls(project, server, stalled, stop):
    stalled.send_signal(stop)
    out, err = stalled.communicate()
    if stop != signal.SIGKILL:
        assert stalled.returncode == 130
        assert (json.loads(out)["counts"]["pass"], json.loads(out)["unfinished"]) == (2, 3)
        assert "--resume" in err
    assert len(project.samples()) == 5
    assert project.assay("runs", "--json").json["runs"][0]["status"] == "unfinished"

    ran = project.run("--resume")
    assert (ran.code, len(server.calls)) == (0, 11)
    assert [case["passed"] for case in ran.json["cases"]] == [2] * 5
    assert len({(sample["id"], sample["repeat"]) for sample in project.samples()}) == 10
    assert (project.run("--resume").code, len(server.calls)) == (0, 11)
    assert len(project.assay("runs", "--json").json["runs"]) == 1


def test_resume_refuses_what_has_changed(project, server, stalled):
    assert "still going" in project.run("--resume").err
    assert project.assay("runs", "--json").json["runs"][0]["status"] == "running"
    stalled.kill()
    stalled.communicate()
    refusals = [project.run("--resume", "--repeats", 3)]
    server.digests["fake"] = "moved"
    refusals.append(project.run("--resume"))
    refusals.append(project.run("--resume", model="ollama:fake", cases=CASES[1:], repeats=2))
    assert [ran.code for ran in refusals] == [2, 2, 2]
    for ran, words in zip(refusals, ["options", "digest", "suite has changed"], strict=True):
        assert words in ran.err
    assert len(server.calls) == 6


def test_resume_redraws_an_outage_but_not_a_bad_answer(project, server):
    replies = {"p0": Scripted(status=401), "p1": Scripted("cut", finish="length")}
    server.script = lambda call: replies.get(call.prompt, "ok")
    project.run(cases=CASES)
    server.calls.clear()
    server.script = "ok"
    assert project.run("--resume").json["counts"] == {"pass": 4, "fail": 0, "error": 1, "skip": 0}
    assert [call.prompt for call in server.calls] == ["p0"]


def test_runs_at_once_share_a_new_ledger(project, server):
    project.suite(cases=CASES, repeats=20)
    processes = [project.spawn("run", "suite.yaml", "--json") for _ in range(4)]
    names = {json.loads(process.communicate()[0])["run"] for process in processes}
    assert [len(project.samples(name)) for name in names] == [100] * 4


def test_state_lives_beside_the_configuration_and_ignores_itself(project, server, monkeypatch):
    project.write("assay.toml", "")
    project.suite("deep/suite.yaml")
    monkeypatch.chdir("deep")
    project.assay("run", "suite.yaml")
    assert (project.path / ".assay/.gitignore").read_text() == "*\n"
    monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    assert project.assay("runs", "--json").json == {"runs": []}
    assert not (project.path / "home").exists()
    project.assay("run", "suite.yaml")
    with closing(sqlite3.connect(project.path / "home/ledger.sqlite")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize("words", ["newer Assay", "damaged"])
def test_a_ledger_that_cannot_be_read_is_left_untouched(project, server, words):
    project.run()
    path = project.path / ".assay/ledger.sqlite"
    if words == "damaged":
        path.write_bytes(b"garbage" * 1000)
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    for ran in (project.run(), project.assay("runs")):
        assert ran.code == 3
        assert words in ran.err
    assert (path.read_bytes(), len(server.calls)) == (before, 1)


def test_a_read_only_ledger_is_read_and_gains_no_side_file(project, server, monkeypatch):
    project.run()
    before = set((project.path / ".assay").iterdir())
    monkeypatch.setattr("assay.ledger.integrity.is_writable", lambda path: False)
    assert len(project.samples()) == 1
    assert project.run().code == 3
    assert set((project.path / ".assay").iterdir()) == before


def test_a_vacuumed_copy_gets_its_log_back(project, server):
    project.run()
    path = project.path / ".assay/ledger.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM INTO 'copy.sqlite'")
    (project.path / "copy.sqlite").replace(path)
    assert project.run().code == 0
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
