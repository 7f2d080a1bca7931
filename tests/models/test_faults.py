"""Servers that refuse, fail, stall or vanish."""

import asyncio
import time

import pytest

from assay.core.config import load_config
from assay.core.observer import Observer
from assay.models.pacing import default_deadline
from assay.models.pool import ModelPool
from assay.models.records import Message, Request
from assay.testing import FakeServer, Scripted

MANY = [{"id": f"c{n}"} for n in range(12)]


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (Scripted(status=401), "auth", 1),
        (Scripted(status=404, error="model not found"), "model_missing", 1),
        (Scripted(status=400, error="x does not support thinking"), "unsupported", 1),
        (
            Scripted(status=400, error="the input length exceeds the context length"),
            "context_overflow",
            1,
        ),
        (
            Scripted(status=400, error="the prompt is longer than the context length"),
            "context_overflow",
            1,
        ),
        (
            Scripted(status=400, error="This model's maximum context length is 8"),
            "context_overflow",
            1,
        ),
        (Scripted(status=500, error='{"type":"exceed_context_size_error"}'), "context_overflow", 1),
        (Scripted(status=429, error="insufficient_quota"), "rate_limited", 1),
        (Scripted(status=429, headers={"Retry-After": "86400"}), "rate_limited", 1),
        (Scripted(status=429), "rate_limited", 6),
        (Scripted(status=503), "server_error", 6),
        (Scripted(status=500), "server_error", 4),
        (Scripted(error="the runner crashed"), "server_error", 4),
        (Scripted(raw=b"<html>proxy</html>"), "bad_reply", 4),
        (Scripted(raw=b"{}"), "bad_reply", 4),
        (Scripted("ok", breaks="mid reply"), "bad_reply", 4),
        (Scripted("ok", breaks="before reply"), "unreachable", 4),
        (Scripted("ok", breaks="never ends"), "bad_reply", 1),
    ],
)
def test_causes_and_which_are_retried(project, server, model, reply, cause, calls):
    server.script = reply
    ran = project.run(model=model)
    assert (ran.code, ran.case["outcome"], ran.case["cause"]) == (3, "error", cause)
    assert len(server.calls) == calls


@pytest.mark.parametrize("reply", [Scripted("ok", delay=30), Scripted("ok", breaks="drips")])
def test_the_deadline_covers_the_whole_reply(project, server, reply):
    server.script = reply
    assert project.run(settings={"timeout": 0.1}).case["cause"] == "timeout"


def test_retry_after_is_obeyed_and_shown(project, server, model):
    arrivals = []

    def script(call):
        arrivals.append(time.monotonic())
        return "ok" if arrivals[1:] else Scripted(status=429, headers={"Retry-After": "0.3"})

    server.script = script
    ran = project.run(model=model)
    assert ran.code == 0
    assert arrivals[1] - arrivals[0] >= 0.3
    assert "Waiting 0.3 s" in ran.err
    assert server.calls[0].body == server.calls[1].body


def test_a_server_that_stays_down_stops_getting_retries(project, server):
    server.script = Scripted(status=500)
    assert project.run("-j", 1, cases=MANY).json["counts"]["error"] == 12
    assert len(server.calls) == 3 * 4 + 9


def test_a_busy_server_gets_fewer_calls_at_once(project, server):
    def script(call):
        return Scripted(status=503) if server._at_once > 2 else Scripted("ok", delay=0.02)

    server.script = script
    ran = project.run("-j", 16, cases=MANY, repeats=4)
    assert ran.code == 0
    assert len(server.calls) < 48 * 2


def test_waiting_in_the_servers_queue_eats_no_deadline(project, server):
    def one_at_a_time(call):
        return Scripted("ok", delay=0.3 * len(server.calls))

    server.script = one_at_a_time
    assert project.run("-j", 4, repeats=4, settings={"timeout": 0.8}).code == 0
    assert len(server.calls) == 4


def test_no_server_skips(project, server, model):
    server.stop()
    ran = project.run(model=model)
    assert (ran.code, ran.case["outcome"], ran.case["cause"]) == (4, "skip", "unreachable")
    excused = project.run("--allow-offline")
    assert excused.code == 0
    assert "not tested" in excused.err


def test_a_server_lost_later_errs(project, server, wait_until):
    server.script = ["ok", Scripted("ok", delay=30)]
    project.suite(cases=MANY[:2])
    with project.spawn("run", "suite.yaml", "-j", 1, "--allow-offline") as process:
        wait_until(lambda: len(server.calls) == 2)
        server.stop()
        process.communicate()
    assert process.returncode == 3
    assert [(s["outcome"], s["cause"]) for s in project.samples()] == [
        ("pass", None),
        ("error", "unreachable"),
    ]


def test_a_missing_ollama_model_names_the_pull(project, server):
    project.suite(model="ollama:absent")
    assert "ollama pull absent" in project.assay("run", "suite.yaml").out


def test_a_redirect_is_not_followed(project, server):
    with FakeServer() as elsewhere:
        location = f"{elsewhere.url}/v1/chat/completions"
        server.script = Scripted(status=307, headers={"Location": location})
        assert project.run().case["cause"] == "bad_reply"
        assert elsewhere.calls == []


@pytest.mark.parametrize("status", [200, 401])
def test_the_key_is_sent_and_never_kept(project, server, monkeypatch, status):
    key = "sk-very-secret-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.script = Scripted(
        f"got {key}", status=status, error=f"bad {key}" if status > 200 else None
    )
    ran = project.run("--junit", "junit.xml")
    assert server.calls[0].headers["Authorization"] == f"Bearer {key}"
    assert key not in ran.out + ran.err + project.assay("show", "a").out
    assert not any(key.encode() in f.read_bytes() for f in project.path.rglob("*") if f.is_file())


def test_a_password_in_the_url_is_never_kept(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter22@") + "/v1")
    outputs = [project.run()]
    server.stop()
    outputs += [project.run(), project.assay("show", "a")]
    assert [ran.code for ran in outputs] == [0, 4, 0]
    assert "hunter22" not in str(outputs)
    assert b"hunter22" not in (project.path / ".assay/ledger.sqlite").read_bytes()


def test_the_default_key_is_not_sent_to_an_alias_with_its_own_server(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    project.write("assay.toml", f'[models.box]\nmodel = "openai:fake"\nurl = "{server.url}/v1"')
    assert project.run(model="box").case["model"] == "box"
    assert "Authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    ("reference", "sent"),
    [
        ("ollama:fake", True),
        ("ollama:big:120b-cloud", False),
        ("openai:fake", False),
        ("box", True),
    ],
)
def test_local_only_text_goes_to_local_models_alone(project, server, reference, sent):
    project.write("assay.toml", '[models.box]\nmodel = "openai:fake"\nlocal = true')

    async def ask():
        async with ModelPool(load_config(), Observer()) as pool:
            await pool.get(reference).ask(Request((Message("user", "secret"),), local_only=True))

    asyncio.run(ask())
    assert bool(server.calls) == sent


@pytest.mark.parametrize(
    ("parameters", "name", "seconds"),
    [
        (8_030_000_000, "", 240),
        (11_000_000_000, "", 420),
        (14_000_000_000, "x:1b", 600),
        (None, "SmolLM2-360M-Instruct", 240),
        (None, "llama3.1:8b", 240),
        (None, "mixtral:8x7b", 600),
        (None, "mystery", 600),
    ],
)
def test_the_deadline_follows_the_models_size(parameters, name, seconds):
    assert default_deadline(parameters, name) == seconds
