import asyncio
import sys

import pytest

import assay
from assay.testing import Scripted

WRITE = Scripted(tool_calls=[("write", {"path": "new.txt", "content": "Hello"})])


@pytest.fixture
def workspace(project):
    return project.write("ws/notes.txt", "The gate code is 4721.").parent


@pytest.mark.parametrize(("allow", "changed"), [((), []), ("write", ["new.txt"])])
def test_an_agent_writes_only_what_is_granted(server, workspace, capfd, allow, changed):
    server.script, imports = [WRITE, "Done."], sys.path.copy()
    done = assay.run_agent("Do it.", workspace, recipe="fix", allow=allow, model="ollama:fake")
    assert (done.passed, done.answer, done.files_changed) == (bool(changed), "Done.", changed)
    assert (workspace / "new.txt").exists() == bool(changed)
    assert assay.load_run().name == done.run
    assert (capfd.readouterr(), sys.path) == (("", ""), imports)


def test_a_run_that_reaches_a_limit_is_a_result_in_a_notebook_too(server, workspace):
    server.script = WRITE

    async def cell():
        return assay.run_agent("Fix it.", "ws", max_steps=1, model="ollama:fake")

    done = asyncio.run(cell())
    assert (done.exit_code, done.failures[-1].limit) == (assay.ExitCode.FAILED, "steps")
    assert done.route.recipe.name == assay.choose_recipe("Fix it.").recipe.name == "fix"


def test_a_recording_replays_with_no_server(project, server, workspace):
    options = {"model": "ollama:fake", "tape": project.path / "tape.jsonl"}
    server.script = "It holds notes."
    assay.run_agent("Explain it.", "ws", record=True, **options)
    server.stop()
    assert assay.run_agent("Explain it.", "ws", replay=True, **options).answer == "It holds notes."
