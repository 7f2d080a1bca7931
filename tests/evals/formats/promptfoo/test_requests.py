"""What a provider's config puts on the wire."""

import json

import pytest

IS_OK = {"type": "equals", "value": "ok"}
SCHEMA = {"name": "city", "strict": True, "schema": {"type": "object"}}
FORMAT = {"type": "json_schema", "json_schema": SCHEMA}


@pytest.fixture
def sent(project, server):
    def run(provider, config, *flags):
        server.digests[provider.rpartition(":")[2]] = "1"
        server.script = "{}"
        providers = [{"id": provider, "config": config}]
        test = {"assert": [{"type": "is-json"}]}
        written = {"prompts": ["Hi"], "providers": providers, "tests": [test]}
        project.write("promptfooconfig.yaml", written)
        ran = project.assay("run", "promptfooconfig.yaml", *flags)
        assert (ran.code, len(server.calls)) == (0, 1), ran.out + ran.err
        return {k: v for k, v in server.calls[0].body.items() if k not in ("messages", "stream")}

    return run


def test_a_schema_keeps_its_name_and_strictness(sent):
    assert sent("openai:fake", {"response_format": FORMAT})["response_format"] == FORMAT


def test_a_tape_that_lacks_them_replays(sent):
    bare = {"type": "json_schema", "json_schema": {"schema": SCHEMA["schema"]}}
    sent("openai:fake", {"response_format": bare}, "--record")
    sent("openai:fake", {"response_format": FORMAT}, "--replay")


def test_passthrough_has_the_last_word(sent, server):
    server.digests["other"] = "2"
    passed = {"temperature": 0.7, "max_tokens": 9, "top_k": 5, "user": "b", "model": "other"}
    body = sent("openai:fake", {"passthrough": passed | {"top_p": None}, "user": "a", "top_p": 1})
    assert body == passed | {"seed": body["seed"]}


def test_extra_fields_keep_their_order_for_tapes(sent):
    body = sent("openai:fake", {"user": "a", "passthrough": {"top_k": 5}, "store": True})
    assert list(body)[-3:] == ["user", "top_k", "store"]


def test_passthrough_to_ollama(sent):
    passed = {"keep_alive": "1m", "think": False, "options": {"num_predict": 9, "temperature": 1}}
    body = sent("ollama:chat:fake", {"passthrough": passed, "temperature": 0, "think": True})
    del body["options"]["seed"]
    assert passed.items() <= body.items()


@pytest.mark.parametrize(
    ("model", "config", "expected"),
    [
        ("gpt-5-mini", {}, {"max_completion_tokens": 2048}),
        ("o3", {"max_completion_tokens": 50}, {"max_completion_tokens": 50}),
        ("gpt-6-sol", {}, {"max_completion_tokens": 9}),
        (
            "gpt-6-sol",
            {"reasoning_effort": "none"},
            {"max_completion_tokens": 9, "reasoning_effort": "none", "temperature": 0, "top_p": 1},
        ),
    ],
)
def test_a_reasoning_model_gets_nothing_that_it_refuses(sent, model, config, expected):
    body = sent(f"openai:chat:{model}", {"temperature": 0, "top_p": 1, "max_tokens": 9} | config)
    assert body == expected | {"model": model, "seed": body["seed"]}


def test_a_chat_may_hold_tool_calls(project, server):
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": '{"a":"b"}'}}
    chat = [
        {"role": "developer", "content": "Be brief."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "sun", "tool_call_id": "c"},
    ]
    written = {"prompts": [json.dumps(chat)], "providers": ["openai:fake"]}
    project.write("promptfooconfig.yaml", written | {"tests": [{"assert": [IS_OK]}]})
    assert project.assay("run", "promptfooconfig.yaml").code == 0
    assert server.calls[0].body["messages"] == chat
