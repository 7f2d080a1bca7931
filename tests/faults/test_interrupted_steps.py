"""Moments too short for a seeded kill to find each time."""

import subprocess
import sys
from pathlib import Path

import pytest

from assay.core.errors import AssayError
from assay.core.files.writing import replacing
from assay.knowledge.ingest import capture
from assay.testing import Scripted
from assay.watch import state as papers

from ..knowledge.conftest import Library

WRITER = """
import pathlib, sys
from assay.core.files.writing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    print("half", file=file, flush=True)
    print("writing", flush=True)
    sys.stdin.read()
"""


def stop(*_):
    raise AssayError("Stopped here.")


@pytest.mark.skipif(sys.platform == "win32", reason="drafts are not locked there")
def test_a_dead_writers_draft_is_swept_up_and_a_live_ones_is_not(project):
    project.write("dead.txt", "old")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER, "live.txt"], **pipes) as live:
        live.stdout.readline()
        with subprocess.Popen([sys.executable, "-c", WRITER, "dead.txt"], **pipes) as dead:
            dead.stdout.readline()
            dead.kill()
        assert len(list(project.path.iterdir())) == 3
        with replacing(Path("new.txt")) as file:
            file.write("new")
    files = {path.name: path.read_text() for path in project.path.iterdir()}
    assert files == {"dead.txt": "old", "live.txt": "half\n", "new.txt": "new"}


@pytest.mark.parametrize("written", [0, 0.5, 1])
def test_a_cycle_stopped_among_its_files_alerts_once(project, server, monkeypatch, written):
    def watch():
        flags = ["--cycles", 1, "--out", "out", "--on-alert", "echo >> alerts"]
        return project.assay("watch", "suite.yaml", *flags).code

    def append_some(path, text, append=papers.append_lines):
        append(path, text[: int(len(text) * written)])
        stop()

    project.suite(checks=[{"contains": "ok"}])
    assert watch() == 0
    server.script = "no"
    with monkeypatch.context() as patch:
        patch.setattr(papers, "append_lines", append_some)
        assert watch() == 3
    assert watch() == 1
    findings = [row.split(",")[9] for row in Path("out/trend.csv").read_text().splitlines()]
    assert findings == ["finding", "baseline set", "regression", "still regressed"]
    assert len(list(Path("out").glob("regressions-*"))) == 1
    assert Path("alerts").read_text() == "\n"


def test_a_capture_stopped_before_it_withdrew_a_summary_does_so_next_time(
    project, server, monkeypatch
):
    library = Library(project, server)
    [claim] = library.ingest("The pump weighs 3 kg.\n").json["claims"]
    header = "id: pump\ntype: entity\nscope: project:auth\nstatus: active\n"
    header += f"cites: [{claim['id']}]\nextracted_by: {claim['extracted_by']}"
    project.write("knowledge/pump.md", f"---\n{header}\n---\n# Pump\n")
    project.write("doc.md", "There is nothing here.\n")
    with monkeypatch.context() as patch:
        patch.setattr(capture, "withdraw_summaries", stop)
        assert library.capture("doc.md").code == 3
    assert library.capture("doc.md").json["stale"] == ["pump"]


@pytest.mark.parametrize(("command", "pruned"), [("watch", 1), ("run", 0)])
def test_a_killed_run_is_pruned_unless_it_can_be_resumed(
    project, server, wait_until, command, pruned
):
    def prune():
        return project.assay("prune", "--older-than", "0s", "--json").json["samples"]

    server.script = ["ok", Scripted("ok", delay=600)]
    project.suite(repeats=2)
    with project.spawn(command, "suite.yaml", "-j", 1) as process:
        wait_until(lambda: len(server.calls) == 2)
        while_running = prune()
        process.kill()
    assert (while_running, prune()) == (0, pruned)
