"""kill -9 at seeded moments, and proof that the checks after each can fail."""

import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from .campaign import IS_FULL, Attempt, finish, kill, needs_linux, require_no_processes, seeded
from .workloads import Agent, Extract, Ingest, Observed, Run, RunTargets, Serve, Solve, Watch

pytestmark = needs_linux

KILLS = {Run: 30, RunTargets: 20, Observed: 20, Serve: 20, Watch: 50, Solve: 50, Ingest: 50}
KILLS |= {Extract: 20, Agent: 20}
MOST_IN_A_ROW = 5


@pytest.mark.parametrize("kind", KILLS)
def test_kills_lose_nothing_and_leave_nothing(begin, kind):
    rng, wanted = seeded(kind.__name__), KILLS[kind] if IS_FULL else 3
    hits, counts = 0, Counter()
    while hits < wanted:
        assert counts["too late"] < 20 * wanted, "the kills do not find the command running"
        workload = begin(kind)
        for earlier in range(min(MOST_IN_A_ROW, wanted - hits)):
            moment = kill(workload, rng)
            counts[moment or "too late"] += 1
            if not moment:
                break
            hits += 1
            counts["of a resume"] += bool(earlier)
            if not workload.left():
                break
        finish(workload)
        workload.server.stop()
        counts["jobs"] += 1
    print(f"\n{kind.__name__}: {hits} kills of a running process. {dict(sorted(counts.items()))}")


def test_the_checks_can_fail(begin, tmp_path):
    workload = begin(Run)
    attempt = Attempt(workload).wait()
    attempt.check(finished=True)
    workload.answered = 0
    sound = shutil.copytree(workload.folder, tmp_path / "sound")

    def edit(statement):
        with closing(sqlite3.connect(workload.home / "ledger.sqlite")) as db, db:
            db.execute(statement)

    for harm, complaint in [
        (lambda: edit("DELETE FROM cases WHERE position = 7"), "lost"),
        (lambda: edit("UPDATE samples SET output = output || '!' WHERE rowid = 7"), "lost"),
        (lambda: edit("UPDATE cases SET passed = passed + 1 WHERE position = 7"), "twice"),
        (lambda: workload.project.write("junit.xml", "<testsuites><tes"), "unclosed token"),
        (lambda: workload.project.write(".junit.xml.0.assay-partial", ""), "litter"),
    ]:
        harm()
        with pytest.raises((AssertionError, SyntaxError), match=complaint):
            attempt.check(finished=True)
        shutil.rmtree(workload.folder)
        shutil.copytree(sound, workload.folder)
        attempt.check(finished=True)
    lingering = subprocess.Popen(["sleep", "600"], cwd=workload.folder)
    with lingering, pytest.raises(AssertionError, match="left running"):
        require_no_processes(workload.folder, seconds=0)
