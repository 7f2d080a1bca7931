"""What any version stored must open whole in this one."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from assay.core.config import load_config
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.ledger import schema, tables
from assay.ledger.database import Ledger
from assay.models.lockfile import Lockfile

from ..solve.conftest import Players
from .make import FACTS, HERE, REPLIES, SOLVE, STATE, VERSIONS

OUTCOMES = {"right": "pass", "wrong": "fail", "cut": "error", "tool": "pass"}


def each_version(kind):
    folders = sorted(path for path in (HERE / kind).glob("*") if path.is_dir())
    return pytest.mark.parametrize("stored", folders, indirect=True, ids=lambda path: path.name)


@pytest.fixture
def stored(request, project, monkeypatch):
    """Copies a fixture into the project, and gives its version."""
    shutil.copytree(request.param, project.path, dirs_exist_ok=True)
    monkeypatch.setenv("ASSAY_HOME", str(project.path / STATE))
    return request.param.name


@pytest.mark.parametrize("kind", VERSIONS)
def test_every_version_has_a_fixture(kind):
    have = {path.name for path in (HERE / kind).glob("*")}
    assert VERSIONS[kind] in have, "Run `python -m tests.formats.make`, and commit what it makes."
    for place, newest in enumerate(VERSIONS[kind].split("-")):
        assert {int(name.split("-")[place]) for name in have} == {*range(1, int(newest) + 1)}


def test_fixtures_hold_no_paths_or_addresses():
    for path in (path for kind in VERSIONS for path in (HERE / kind).rglob("*") if path.is_file()):
        assert not re.search(rb"/(tmp|home|root|Users|var)/|://|127\.0", path.read_bytes()), path


def rows_in(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        names = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type='table'")]
        return {name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in names}


def require_the_suites_results(project, run):
    samples = project.samples(run)
    assert [(sample["id"], sample["outcome"], sample["output"]) for sample in samples] == [
        (name, outcome, REPLIES[name].text) for name, outcome in OUTCOMES.items() for _ in range(2)
    ]
    assert samples[0]["reasoning"] == REPLIES["right"].reasoning
    assert samples[-1]["tool_calls"][0]["arguments"] == {"city": "Paris"}


@each_version("ledger")
def test_a_ledger_keeps_every_row_and_takes_more(project, server, stored):
    path = project.path / STATE / "ledger.sqlite"
    assert int.from_bytes(path.read_bytes()[60:64]) == int(stored)
    before = rows_in(path)
    with Ledger(path.parent) as ledger:
        assert not ledger.damage()
        assert list(ledger.rows("PRAGMA user_version")) == [(schema.FORMAT,)]
        for name in ("runs", "cases", "samples", "events"):
            records = ledger.select(getattr(tables, name.upper()), "")
            assert len(list(records)) == len(before.get(name, ()))
    after = rows_in(path)
    for name, rows in before.items():
        assert rows, f"the fixture has no {name}"
        assert all(old.items() <= new.items() for old, new in zip(rows, after[name], strict=True))

    require_the_suites_results(project, before["runs"][0]["name"])
    for run in before["runs"]:
        assert project.assay("show", run["name"]).code == 0
    assert project.assay("report", before["runs"][0]["name"]).code == 0
    assert len(project.assay("trend", "capitals", "--json").json["cases"]) == 4
    if stored != "1":  # It had no `watch`.
        status = project.assay("status", "--json").json
        assert (len(status["regressions"]), status["ledger_error"]) == (1, None)
    assert project.run().code == 0


@each_version("tape")
def test_a_tape_replays_every_call(project, stored):
    ran = project.run("--replay")
    require_the_suites_results(project, ran.json["run"])
    assert ran.cases["cut"]["cause"] == "output_truncated"


@each_version("checkpoint")
def test_a_job_resumes_with_its_steps_and_counts(project, server, stored):
    server.script = Players().right
    report = project.assay(*SOLVE).json
    oracle = json.loads(Path("data/oracle.json").read_text())["oracle"]
    assert json.loads(Path("job/final_results.json").read_text()) == {"results": oracle}
    assert (report["accepted"] - len(server.calls), report["rejected"]) == (3, 1)


@each_version("lock")
def test_a_lockfile_keeps_its_qualification_when_another_is_added(stored):
    [written] = json.loads(Path("assay.lock").read_text())["qualifications"]
    lock = Lockfile(load_config())
    [entry] = lock.read()
    lock.put(msgspec.structs.replace(entry, identity="other"))
    [found] = [each for each in lock.read() if each.identity == written["identity"]]
    assert found.qualified and written.items() <= msgspec.to_builtins(found).items()


@each_version("receipt")
def test_a_receipt_still_verifies(project, stored):
    verification = project.assay("kb", "receipt", "verify", "--json").json
    assert verification["verified"] and len(verification["pages"]) >= 2


@each_version("knowledge")
def test_a_knowledge_base_keeps_its_pages_and_proofs(project, stored):
    base = KnowledgeBase(load_config())
    sources, claims = Sources(base), [page for page in base if page.type == "claim"]
    assert not base.problems and not sources.problems()
    assert [len(source.versions) for source in sources.all()] == [2]
    statuses = dict(zip(FACTS, ["active", "active", "stale"], strict=True))
    assert {claim.title: claim.status for claim in claims} == statuses
    assert all(c.extracted_by.model == "ollama:fake" and not sources.flaw_in(c) for c in claims)
    text = project.assay("kb", "context", "Replace the pump", "-p", "plant", "--json").json["text"]
    assert FACTS[0] in text and "Never run the pump dry" in text
    assert project.assay("kb", "lint").code == 0
