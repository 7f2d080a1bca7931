"""The embedded server: who may call it, what window it gives, and when it ends."""

import asyncio
import dataclasses
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import gguf
import pytest

from assay.core.errors import CallError, Cause, InputError
from assay.models.engine.engine import Engine
from assay.models.engine.settings import default_slots, server_settings, thread_count

from .support import call, eventually, get, request, serving

CHAT = {"messages": [{"role": "user", "content": "hello"}], "max_tokens": 1}
LETTERS = {"grammar": "root ::= [a-z]{2000}"}
PARENT = """
import asyncio, pathlib, signal, sys, time
from assay.models.engine.engine import Engine
from assay.models.engine.weights import obtain
from assay.core.observer import Observer

signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
weights = obtain(sys.argv[1], base=pathlib.Path(), yes=False, observer=Observer())
engine = asyncio.run(Engine.start(weights, context=None, slots=None))
print(engine.url, flush=True)
# A signal that comes just before a blocking read would not be handled until the read ends.
for _ in range(1200):
    time.sleep(0.05)
"""


@pytest.fixture
def weights(checkpoint):
    return get(checkpoint)


@pytest.fixture
def children(monkeypatch):
    """Every process that the test starts."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


@contextmanager
def parent_of_an_engine(weights):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT, str(weights.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as parent:
        yield parent, parent.stdout.readline().strip()


def answers(url):
    try:
        return request(f"{url}/health")[0] == 200
    except OSError:
        return False


def test_it_is_private_and_silent(weights, children, capfd):
    with serving(weights) as engine:
        assert engine.url.startswith("http://127.0.0.1:")
        assert engine.slots == default_slots() == call(engine, "/props")["total_slots"]
        for key in (None, "wrong"):
            assert request(f"{engine.url}/v1/chat/completions", CHAT, key)[0] == 401
        assert request(f"{engine.url}/", key=engine.key)[0] == 404
        assert call(engine, "/v1/chat/completions", CHAT | LETTERS)["choices"]
        assert engine.key not in " ".join(children[0].args)
    assert capfd.readouterr() == ("", "")


def test_it_uses_the_models_chat_template(weights):
    with serving(weights) as engine:
        prompt = call(engine, "/apply-template", CHAT)["prompt"]
    assert prompt == "<s>user says hello</s><s>assistant says "


def test_parallel_requests_each_get_the_whole_window_and_no_more(weights):
    def fill(token):
        body = {"prompt": [token] * 280, "n_predict": 100} | LETTERS
        return call(engine, "/completion", body)

    with serving(weights, context=300, slots=3) as engine, ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(fill, range(10, 16)))
        error = call(engine, "/completion", {"prompt": [10] * 301}, status=400)["error"]
    # With context shift on, the replies would run on to 100 tokens.
    assert {(r["tokens_evaluated"], r["tokens_predicted"]) for r in replies} == {(280, 20)}
    assert (error["type"], error["n_ctx"]) == ("exceed_context_size_error", 300)


def test_a_window_beyond_the_trained_one_is_refused(weights):
    with pytest.raises(CallError, match="trained on 1,024") as raised:
        asyncio.run(Engine.start(weights, context=1025, slots=1))
    assert raised.value.cause == Cause.UNSUPPORTED


@pytest.mark.parametrize(
    ("trained", "layers", "window"),
    [(2048, 32, 2048), (131_072, 16, 32_768), (131_072, 32, 16_384), (131_072, 80, 8192)],
)
def test_the_default_window_is_bounded_by_its_memory(weights, tmp_path, trained, layers, window):
    writer = gguf.GGUFWriter(tmp_path / "large.gguf", "llama")
    writer.add_block_count(layers)
    writer.add_embedding_length(4096)
    writer.add_head_count(32)
    writer.add_head_count_kv([8] * layers)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    large = dataclasses.replace(weights, path=writer.path, trained_context=trained)
    assert server_settings(large, context=None, slots=2)["n_ctx"] == 2 * window


def test_a_model_that_does_not_load_shows_the_log(weights, children, capfd):
    weights.path.write_bytes(weights.path.read_bytes()[:-5000])
    with pytest.raises(CallError, match="not within the file bounds"):
        asyncio.run(Engine.start(weights, context=None, slots=None))
    assert children[0].returncode is not None
    assert capfd.readouterr() == ("", "")


def test_stopping_ends_it_and_may_be_repeated(weights):
    with serving(weights) as engine:
        assert engine.alive
        asyncio.run(engine.stop())
        assert not engine.alive
        assert not answers(engine.url)


def test_a_crash_shows_as_not_alive(weights, children):
    with serving(weights) as engine:
        os.kill(children[0].pid, signal.SIGKILL)
        assert eventually(lambda: not engine.alive)


def test_a_cancelled_start_leaves_no_process(weights, children):
    async def cancel_while_loading():
        starting = asyncio.create_task(Engine.start(weights, context=None, slots=None))
        while not children:
            await asyncio.sleep(0.001)
        starting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await starting

    asyncio.run(cancel_while_loading())
    assert children[0].returncode is not None


def test_it_survives_ctrl_c_and_ends_with_a_killed_parent(weights):
    with parent_of_an_engine(weights) as (parent, url):
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.stdout.readline() == "interrupted\n"
        assert not eventually(lambda: not answers(url), seconds=0.3)
        parent.kill()
        assert eventually(lambda: not answers(url))


def test_threads_can_be_set(monkeypatch):
    monkeypatch.setenv("ASSAY_THREADS", "3")
    assert thread_count() == 3
    for bad in ("0", "-1", "many"):
        monkeypatch.setenv("ASSAY_THREADS", bad)
        with pytest.raises(InputError, match="ASSAY_THREADS"):
            thread_count()


@pytest.mark.skipif(sys.platform != "linux", reason="affinity is a Linux notion")
def test_threads_follow_the_affinity(monkeypatch):
    monkeypatch.delenv("ASSAY_THREADS", raising=False)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert thread_count() == 1
    finally:
        os.sched_setaffinity(0, allowed)
