import json

import pytest

from assay.core.config import load_config
from assay.models.profiles.loading import profile_for
from assay.testing import Scripted


@pytest.mark.parametrize(
    ("name", "profile"),
    [("gemma3:4b", "gemma"), ("Qwen/Qwen3-8B", "qwen"), ("llama.cpp/phi.gguf", "default")],
)
def test_shipped_profiles_match_by_name(project, name, profile):
    assert profile_for(name, load_config()).name == profile


def test_a_users_profile_gives_defaults_and_has_closed_vocabularies(project, server):
    project.write("model-profiles/mine.yaml", "match: [FA*]\nsettings: {top_k: 1, top_p: 0.5}")
    project.run(settings={"top_k": 2})
    assert (server.calls[0].body["top_k"], server.calls[0].body["top_p"]) == (2, 0.5)
    project.write("model-profiles/mine.yaml", "match: [x]\ntool_calling: {intent: magic}")
    ran = project.run()
    assert ran.code == 2
    assert "mine.yaml:2" in ran.err
    assert "auto, native, prompt_based" in ran.err


def cutting(call):
    """Reads the last 3,000 words, as a server with that window would."""
    words = sum(len(message["content"].split()) for message in call.body["messages"])
    choice = {"message": {"content": "ok"}, "finish_reason": "stop"}
    body = {"choices": [choice], "usage": {"prompt_tokens": min(words, 3000)}}
    return Scripted(raw=json.dumps(body).encode())


@pytest.mark.parametrize(
    ("words", "cause", "calls"), [(10, None, 1), (2900, None, 2), (3100, "context_overflow", 2)]
)
def test_a_silent_cut_is_an_overflow(project, server, words, cause, calls):
    server.routes["/v1/models"] = {"data": [{"id": "fake", "owned_by": "library"}]}
    server.script = cutting
    assert project.run(prompt="word " * words).case["cause"] == cause
    assert len(server.calls) == calls
