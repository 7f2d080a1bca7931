"""Children that a kill finds at an awkward moment."""

import subprocess
import sys

import pytest

from ..models.engine.tiny import write_checkpoint
from .campaign import needs_linux, processes_in, require_no_processes

pytestmark = needs_linux

# As llama.cpp does while it loads, this blocks without letting Python's other threads run.
SLOW_TO_LOAD = """
import ctypes, pathlib
pathlib.Path("loading").touch()
ctypes.PyDLL(None).sleep(600)
"""
LAUNCH = """
import asyncio
from assay.models.engine.engine import Engine
asyncio.run(Engine.launch({"n_parallel": 1, "model.path": "any"}))
"""
DIE_AS_THE_CHILD_STARTS = """
import asyncio, os, signal, subprocess
from assay.core.processes.running import run_command

class Fatal(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

subprocess.Popen = Fatal
asyncio.run(run_command(["sleep", "600"], seconds=600))
"""


@pytest.fixture
def folder(project):
    return project.write("work/xllamacpp.py", SLOW_TO_LOAD).parent.resolve()


def test_a_command_that_has_only_just_started(folder):
    assert (
        subprocess.run([sys.executable, "-c", DIE_AS_THE_CHILD_STARTS], cwd=folder).returncode < 0
    )
    require_no_processes(folder)


def test_an_engine_that_is_loading(folder, monkeypatch, wait_until):
    monkeypatch.setenv("PYTHONPATH", str(folder))
    with subprocess.Popen([sys.executable, "-c", LAUNCH], cwd=folder) as parent:
        wait_until((folder / "loading").exists)
        parent.kill()
    require_no_processes(folder)


def test_an_engine_in_the_middle_of_a_run(project, folder, monkeypatch, wait_until):
    monkeypatch.setenv("ASSAY_CACHE", str(project.path / "cache"))
    monkeypatch.setenv("ASSAY_HOME", str(project.path / "home"))
    monkeypatch.setenv("ASSAY_THREADS", "1")
    (folder / "xllamacpp.py").unlink()
    model = f"local:{write_checkpoint(project.path / 'tiny')}"
    project.suite("work/suite.yaml", model=model, repeats=1000, settings={"max_tokens": 100})
    with project.spawn("run", "suite.yaml", "--yes", cwd=folder) as parent:
        wait_until(lambda: parent.poll() is not None or project.samples(), seconds=120)
        assert len(processes_in(folder)) == 3  # The run, its engine and its reaper.
        parent.kill()
    require_no_processes(folder)
    assert project.samples()
