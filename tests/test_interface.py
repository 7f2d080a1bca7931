import asyncio
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

import assay
from assay.testing import Scripted


def test_the_python_api(project, server):
    path = project.suite(checks=[{"contains": "ok"}])
    result = assay.run(path, model=["ollama:fake", "openai:other"], repeats=2)
    assert result.passed
    assert result.counts == {"pass": 2, "fail": 0, "error": 0, "skip": 0}
    assert [sample.output for _, sample in result.samples()] == ["ok"] * 4
    assert list(assay.load_run().cases()) == list(result.cases())
    assert assay.regrade().passed
    for bad in ({"modle": "x"}, {"repeats": 0}, {"tier": "gold"}):
        with pytest.raises(assay.InputError):
            assay.run(path, **bad)


def test_the_api_works_where_a_loop_is_running(project, server):
    async def notebook():
        return assay.run(project.suite()), await assay.run_async("suite.yaml")

    assert all(result.passed for result in asyncio.run(notebook()))


def test_the_public_names_are_all_there():
    lazy = {name for names in assay._HOMES.values() for name in names}
    assert lazy | {"__version__", "solve", "testing"} == set(assay.__all__)
    assert dir(assay) == sorted(assay.__all__)
    assert all(getattr(assay, name) for name in assay.__all__)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "assay", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in finished.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"asyncio", "aiohttp", "msgspec", "rich", "yaml"}


def test_init_offers_ollamas_models_and_never_overwrites(project, server):
    server.digests = {"big:120b-cloud": "1", "nomic-embed-text": "2", "fake": "3"}
    server.script = "9:30, red, 48213"
    ran = project.assay("init")
    assert "1. ollama:fake" in ran.err
    assert project.assay("run", "--json").json["counts"]["pass"] == 3
    assert project.assay("init").code == 2
    server.stop()
    project.assay("init", "other.yaml")
    assert "local:HuggingFaceTB" in (project.path / "other.yaml").read_text()


def test_a_terminal_gets_a_progress_bar(project, server):
    server.script = Scripted("ok", delay=0.1)
    project.suite(model="ollama:fake", repeats=6)
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with project.spawn("run", "suite.yaml", stderr=terminal, env=environment) as process:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                drawn += piece
        assert "PASSED" in process.communicate()[0]
    os.close(screen)
    assert b" of 6" in drawn
