"""The one protocol for children holds whatever they print."""

import asyncio
import os
import sys

import pytest

from assay.core.processes.child import Child, ChildEnded

NOISE = """
import os, sys
print("hello from the site", flush=True)
os.write(1, b"\\x80\\x04\\x95\\xff no end of line")
print("left in the buffer", end="")
"""


@pytest.fixture
def noisy(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(project.write("site/sitecustomize.py", NOISE).parent))


@pytest.fixture
def child():
    started = Child()
    yield started
    started.kill()


def test_values_and_errors_come_back_whatever_their_size(child):
    for size in (0, 1, 2**16 - 30, 2**16, 3 * 2**20):
        assert child.call(bytes.upper, b"a" * size) == b"A" * size
        assert asyncio.run(child.call_async(bytes.upper, b"a" * size)) == b"A" * size
    with pytest.raises(ZeroDivisionError):
        child.call(divmod, 1, 0)
    with pytest.raises(BrokenPipeError):  # The function's own, which says nothing of the channel.
        child.call(exec, "raise BrokenPipeError")
    assert child.alive


def test_what_it_prints_goes_to_the_log_and_it_reads_nothing(noisy, tmp_path):
    with (tmp_path / "log").open("wb") as log:
        child = Child(log)
    child.call(print, "from a call")
    assert child.call(os.read, 0, 10) == b""
    child.finish()
    assert b"hello from the site" in (said := (tmp_path / "log").read_bytes())
    assert b"from a call" in said


def test_an_end_without_an_answer_gives_the_exit_code(child):
    with pytest.raises(ChildEnded, match="code 7"):
        child.call(sys.exit, 7)
    assert not child.alive


def test_an_abandoned_call_ends_the_child(child):
    async def abandon():
        await asyncio.wait_for(child.call_async(exec, "import time; time.sleep(600)"), 0.05)

    with pytest.raises(TimeoutError):
        asyncio.run(abandon())
    assert not child.alive


def test_a_sitecustomize_that_prints_spoils_no_target_check_or_template(project, noisy):
    project.write("own.py", "def answer(v): return v['prompt']\ndef check(o): return o == 'A-B'")
    project.suite(
        model=None,
        prompt="{{ ['a', 'b'] | join('-') | upper }}",
        target={"python": "own.py:answer"},
        checks=[{"python": "own.py:check"}, {"regex": "^A"}],
    )
    with project.spawn("run", "suite.yaml", errors="replace") as process:
        out, err = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in err) == (0, False), out + err
