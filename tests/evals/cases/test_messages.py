"""Conversations as applications log them."""

import json

import pytest

import assay
from assay.testing import Scripted

CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"n":1}'}}
LOGGED = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": "Weather?"},
    {"role": "assistant", "content": None, "refusal": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "sun"},
]
SENT = [*LOGGED[:2], {"role": "assistant", "content": "", "tool_calls": [CALL]}, LOGGED[3]]


@pytest.mark.parametrize(
    "keys",
    [
        {"messages": LOGGED},
        {"messages": "{{ history }}", "vars": {"history": LOGGED}},
        {"messages": ["{{ row.history }}"], "vars": {"row": {"history": LOGGED}}},
        {"messages": ["{{ all[:2] }}", "{{ all[2:] }}"], "vars": {"all": LOGGED}},
        {"messages": "{{ cell }}", "vars": {"cell": json.dumps(LOGGED)}},
    ],
)
def test_a_logged_conversation_is_sent_as_it_was(project, server, keys):
    assert project.run(prompt=None, cases=[keys]).code == 0
    assert server.calls[0].body["messages"] == SENT


def test_ollama_gets_the_roles_that_its_templates_know(project, server):
    project.run(model="ollama:fake", prompt=None, messages=LOGGED)
    first, _, call, result = server.calls[0].body["messages"]
    assert (first["role"], result["tool_name"]) == ("system", "weather")
    assert call["tool_calls"][0]["function"]["arguments"] == {"n": 1}


def test_a_server_that_refuses_developer_gets_system(project, server):
    server.script = [Scripted(status=400, error="unknown variant `developer`"), "ok"]
    assert project.run(prompt=None, messages=LOGGED).code == 0
    assert server.calls[1].body["messages"][0]["role"] == "system"


def test_the_short_form_answers_the_call_before_it(project, server):
    call = {"name": "weather", "arguments": {"city": "{{ city }}"}}
    parts = [{"type": "text", "text": "Weather?"}]
    messages = [{"user": parts}, {"role": "assistant", "tool_calls": [call]}, {"tool": "sun"}]
    project.run(prompt=None, messages=messages, cases=[{"vars": {"city": "Oslo"}}])
    asked, called, result = server.calls[0].body["messages"]
    assert called["tool_calls"][0]["function"]["arguments"] == '{"city":"Oslo"}'
    assert (asked["content"], result["tool_call_id"]) == ("Weather?", "weather")


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ({"role": "user", "content": "x", "tool_calls": [CALL]}, "cannot have `tool_calls`"),
        ({"role": "assistant", "tool_calls": [{"name": "f", "arguments": "{"}]}, "a mapping"),
        ({"user": [{"type": "image_url", "image_url": {}}]}, "only be text"),
        ("{{ 3 + 4 }}", "must be a list"),
    ],
)
def test_what_cannot_be_sent_is_refused(project, server, message, said):
    ran = project.run(prompt=None, messages=[message])
    assert (ran.code, said in ran.err, server.calls) == (2, True, [])


def test_python_takes_the_same_messages(server):
    with assay.model("openai:fake") as model:
        model.ask(LOGGED)
    assert server.calls[0].body["messages"] == SENT
