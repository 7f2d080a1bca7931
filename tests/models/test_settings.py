"""Every setting is sent or refused."""

import pytest

from assay.models.references import ollama_url
from assay.testing import Scripted

SAMPLING = {
    "temperature": 0,
    "top_p": 0.9,
    "top_k": 10,
    "min_p": 0.05,
    "repeat_penalty": 1.1,
    "presence_penalty": 0.2,
    "frequency_penalty": 0.3,
    "stop": ["END"],
}


def as_llama_server(server, template="{{ messages }}", slots=2):
    server.routes["/props"] = {
        "total_slots": slots,
        "chat_template": template,
        "default_generation_settings": {"n_ctx": 4096},
    }


def test_ollama_gets_every_setting(project, server):
    own = {"max_tokens": 9, "context": 512, "keep_alive": "5m", "effort": "low"}
    project.run(model="ollama:fake", settings=SAMPLING | own | {"extra": {"num_thread": 2}})
    [call] = server.calls
    more = {"num_predict": 9, "num_ctx": 512, "num_thread": 2, "seed": call.seed}
    assert call.body["options"] == SAMPLING | more
    top = {"truncate": False, "shift": False, "think": "low", "keep_alive": "5m"}
    assert top.items() <= call.body.items()


def test_openai_gets_every_setting(project, server):
    project.run(settings=SAMPLING | {"max_tokens": 9, "effort": "high", "extra": {"mirostat": 1}})
    more = {"max_tokens": 9, "reasoning_effort": "high", "mirostat": 1}
    assert (SAMPLING | more).items() <= server.calls[0].body.items()
    assert server.calls[0].body["chat_template_kwargs"]["reasoning_effort"] == "high"


def test_unset_settings_stay_the_servers_own(project, server):
    project.run(model=None, models=["openai:fake", "ollama:fake"])
    openai, ollama = server.calls
    assert set(openai.body) == {"model", "messages", "stream", "seed", "max_tokens"}
    assert ollama.body["options"] == {"seed": ollama.seed, "num_predict": 2048}


def test_a_model_that_thinks_gets_a_larger_budget(project, server):
    server.capabilities.append("thinking")
    project.run(model="ollama:fake")
    assert server.calls[0].body["options"]["num_predict"] == 16_000


@pytest.mark.parametrize(
    "settings",
    [{"context": 512}, {"keep_alive": 0}, {"effort": "high"}, {"extra": {"stream": True}}],
)
def test_what_a_server_would_drop_is_refused(project, server, settings):
    as_llama_server(server)
    assert project.run(settings=settings).case["cause"] == "unsupported"
    assert server.calls == []


def test_the_window_that_a_server_has_is_honoured(project, server):
    as_llama_server(server)
    assert project.run(settings={"context": 4096}).code == 0


def test_ollamas_v1_would_drop_top_k(project, server):
    server.routes["/v1/models"] = {"data": [{"id": "fake", "owned_by": "library"}]}
    assert project.run(settings={"top_k": 5}).case["cause"] == "unsupported"


def test_extra_cannot_turn_truncation_back_on(project, server):
    ran = project.run(model="ollama:fake", settings={"extra": {"truncate": True}})
    assert ran.case["cause"] == "unsupported"


def test_the_newer_name_of_the_budget_is_learned(project, server):
    server.script = [Scripted(status=400, error="Use 'max_completion_tokens' instead"), "ok"]
    assert project.run().code == 0
    assert server.calls[1].body["max_completion_tokens"] == 2048


def test_settings_merge_from_alias_to_suite_to_case(project, server):
    project.write(
        "assay.toml",
        """
        [roles]
        default = "box"
        [models.box]
        model = "openai:fake"
        settings = {top_k = 1, top_p = 0.1, min_p = 0.1}
        """,
    )
    cases = [{"settings": {"min_p": 0.3}}]
    project.run(model=None, settings={"top_p": 0.2, "min_p": 0.2}, cases=cases)
    assert {"top_k": 1, "top_p": 0.2, "min_p": 0.3}.items() <= server.calls[0].body.items()


def test_concurrency_matches_the_server(project, server):
    server.script = Scripted("ok", delay=0.05)
    project.run(model="ollama:fake", repeats=6)
    assert server.most_at_once == 1
    as_llama_server(server, slots=3)
    project.run(repeats=9)
    assert server.most_at_once == 3
    project.run("-j", 8)
    assert server.most_at_once == 8


def test_openai_has_no_default_server(project):
    ran = project.run()
    assert ran.code == 2
    assert "OPENAI_BASE_URL" in ran.err


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (":80", "http://127.0.0.1:80"),
        ("0.0.0.0:1", "http://127.0.0.1:1"),
        ("::", "http://[::1]:11434"),
        ("[::1]:9", "http://[::1]:9"),
        ("https://box/ollama/", "https://box/ollama"),
        ("127.0.0.1:", "http://127.0.0.1:11434"),
        ("[::1]:", "http://[::1]:11434"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama_url() == url
