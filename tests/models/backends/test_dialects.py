"""Where real servers differ: in what they refuse, need back, and answer with."""

import json

import pytest

from assay.models.proof.reasoning import split_reasoning
from assay.testing import Scripted

TWO = [{"id": "a"}, {"id": "b"}]
WEATHER = [{"name": "weather", "parameters": {"type": "object"}, "result": "sun"}]
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}


def completion(finish="stop", **message):
    choice = {"message": message, "finish_reason": finish}
    return Scripted(raw=json.dumps({"choices": [choice]}).encode())


def refusing(is_refused, error, status=400):
    return lambda call: Scripted(status=status, error=error) if is_refused(call.body) else "ok"


@pytest.mark.parametrize(
    ("asked", "answered", "listed", "owner", "is_error"),
    [
        ("qwen3-4b", "gemma-3-1b", ["qwen3-4b", "gemma-3-1b"], "organization_owner", True),
        ("typo", "gemma-3-1b:2", ["gemma-3-1b"], "organization_owner", True),
        ("qwen3-4b", "qwen3-4b-2507", ["qwen3-4b-2507"], "organization_owner", True),
        ("qwen3@q8_0", "qwen3@q4_0", ["qwen3@q4_0", "qwen3@q8_0"], "organization_owner", True),
        ("gpt-4o", "gpt-4o-mini", ["gpt-4o", "gpt-4o-mini"], "system", True),
        ("qwen3-4b", "qwen/qwen3-4b:2", ["qwen/qwen3-4b:2"], "organization_owner", False),
        ("gpt-4o", "gpt-4o-2024-08-06", ["gpt-4o", "gpt-4o-2024-08-06"], "system", False),
        ("large-latest", "large-2411", ["large-latest", "large-2411"], "mistralai", False),
        ("fast", "llama-3.1-8b", ["fast", "slow"], "openai", False),
        ("any", "/models/m.gguf", ["/models/m.gguf"], "llamacpp", False),
        ("any", "ggml-org/gemma-3-1b-it-GGUF", ["ggml-org/gemma-3-1b-it-GGUF"], "llamacpp", False),
        ("qwen", "gemma", ["qwen", "gemma"], "llamacpp", True),
        ("my-deployment", "gpt-4o-2024-08-06", ["gpt-4o-2024-08-06"], None, False),
        ("openrouter/free", "a/b:free", ["openrouter/free", "a/b:free"], None, False),
    ],
)
@pytest.mark.parametrize("streamed", [False, True])
def test_the_model_that_answered(
    project, server, asked, answered, listed, owner, is_error, streamed
):
    server.digests[asked] = "1"
    server.routes["/v1/models"] = {"data": [{"id": name, "owned_by": owner} for name in listed]}
    server.script = Scripted("ok", model=answered, streamed=streamed)
    ran = project.run(model=f"openai:{asked}")
    assert ran.case["cause"] == ("model_missing" if is_error else None)
    [sample] = project.samples()
    assert answered in sample["detail" if is_error else "answered_by"]
    assert answered in project.assay("show", "a").out


def test_two_names_of_the_same_weights(project, server):
    server.routes["/v1/models"] = {"data": [{"id": n, "root": "/w"} for n in ("first", "fake")]}
    server.script = Scripted("ok", model="first")
    assert project.run().code == 0


@pytest.mark.parametrize(
    "error",
    [
        'Invalid JSON payload received. Unknown name "seed": Cannot find field.',
        '[{"type": "extra_forbidden", "loc": ["body", "seed"]}]',
    ],
)
def test_only_our_own_seed_is_left_out(project, server, error):
    server.script = refusing(lambda body: "seed" in body, error)
    ran = project.run("-j", 1, cases=TWO)
    assert (ran.code, len(server.calls), ran.err.count("takes no seed")) == (0, 3, 1)
    assert project.run(settings={"seed": 7}).case["cause"] == "unsupported"


@pytest.mark.parametrize(
    ("effort", "openai", "ollama"),
    [("none", "none", False), ("minimal", "minimal", "low"), ("xhigh", "xhigh", "max")],
)
def test_efforts(project, server, effort, openai, ollama):
    project.run(model=None, models=["openai:fake", "ollama:fake"], settings={"effort": effort})
    bodies = {call.dialect: call.body for call in server.calls}
    assert (bodies["openai"]["reasoning_effort"], bodies["ollama"]["think"]) == (openai, ollama)
    assert bodies["openai"]["max_tokens"] == (2048 if effort == "none" else 16_000)


@pytest.mark.parametrize(
    ("effort", "error", "sent"),
    [
        ("low", 'think value "low" is not supported for this model', True),
        ("low", "cannot unmarshal string into Go struct field .think of type bool", True),
        ("max", 'invalid think value: "max" (must be "high", "medium", "low", true)', "high"),
    ],
)
def test_an_older_ollamas_levels(project, server, effort, error, sent):
    server.script = refusing(lambda body: body["think"] == effort, error)
    ran = project.run(model="ollama:fake", settings={"effort": effort}, cases=TWO)
    assert [call.body["think"] for call in server.calls][-2:] == [sent, sent]
    assert (ran.code, ran.err.count("this Ollama")) == (0, 1)


@pytest.mark.parametrize(
    ("owner", "error", "cause"),
    [
        ("vllm", "reasoning_effort: Input should be 'low', 'medium' or 'high', not 'none'", None),
        ("system", "Unrecognized request argument supplied: reasoning_effort", None),
        ("system", "Unsupported value: 'reasoning_effort' does not support 'none'", "unsupported"),
    ],
)
def test_no_thinking_where_none_is_no_effort(project, server, owner, error, cause):
    server.routes["/v1/models"] = {"data": [{"id": "fake", "owned_by": owner}]}
    server.script = refusing(lambda body: "reasoning_effort" in body, error)
    assert project.run(settings={"effort": "off"}).case["cause"] == cause


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "Hm."},
        {"reasoning": "Hm.", "reasoning_details": [{"type": "encrypted", "data": "x"}]},
        {"tool_calls": [CALL | {"extra_content": {"google": {"thought_signature": "sig"}}}]},
        {"content": "<think>Hm.</think>"},
    ],
)
@pytest.mark.parametrize("streamed", [False, True])
def test_reasoning_goes_back_as_it_came(project, server, fields, streamed):
    message = {"role": "assistant", "content": "", "tool_calls": [CALL]} | fields
    event = json.dumps({"choices": [{"delta": message, "finish_reason": "tool_calls"}]})
    stream = Scripted(raw=f"data: {event}\n\ndata: [DONE]\n\n".encode())
    server.script = [stream if streamed else completion("tool_calls", **message), "ok"]
    assert project.run(tools=WEATHER).code == 0
    assert server.calls[1].body["messages"][1] == message


def test_ollama_gets_its_thinking_back_and_the_tape_replays(project, server):
    server.script = [Scripted(reasoning="Hm.", tool_calls=[("weather", {})]), "ok"]
    assert project.run("--record", model="ollama:fake", tools=WEATHER).code == 0
    assert server.calls[1].body["messages"][1]["thinking"] == "Hm."
    [tape] = project.path.rglob("tapes/*.jsonl")
    assert "_back" not in tape.read_text()
    assert (project.run("--replay").code, len(server.calls)) == (0, 2)


def test_a_server_that_refuses_its_own_reasoning(project, server):
    def script(call):
        if len(messages := call.body["messages"]) == 1:
            return Scripted(reasoning="Hm.", tool_calls=[("weather", {})])
        refusal = Scripted(status=400, error="property 'reasoning_content' is unsupported")
        return refusal if "reasoning_content" in messages[1] else "ok"

    server.script = script
    assert project.run(tools=WEATHER).code == 0


def test_arguments_that_are_not_json_never_pass(project, server):
    garbled = {"function": {"name": "weather", "arguments": '{"city": "Par'}}
    server.script = completion("tool_calls", tool_calls=[garbled])
    assert project.run(tools=WEATHER).case["cause"] == "tool_call_leaked"


@pytest.mark.parametrize("finish", ["error", "abort"])
def test_a_reply_that_the_server_broke_off_is_not_the_models_error(project, server, finish):
    server.script = Scripted("Half", finish=finish)
    assert project.run().case["cause"] == "server_error"


THOUGHT = "<|channel|>analysis<|message|>hidden<|end|><|start|>assistant"


@pytest.mark.parametrize(
    "text",
    [
        f"{THOUGHT}<|channel|>final <|constrain|>json<|message|>shown<|return|>",
        f"{THOUGHT}<|channel|>final json<|message|>shown",
        f"<|start|>assistant{THOUGHT}<|channel|>final<|message|>shown<|end|>",
        "<|channel|>commentary<|message|>hidden<|end|><|channel|>final<|message|>shown",
        "hidden<|end|><|start|>assistant<|channel|>final<|message|>shown",
        "analysishiddenassistantfinalshown",
    ],
)
def test_harmonys_final_channel_is_the_answer(text):
    assert split_reasoning(text) == ("shown", "hidden")


@pytest.mark.parametrize(
    "text",
    [
        "An answer starts with `<|channel|>final<|message|>` in Harmony.",
        '{"a": "<|end|><|start|>assistant<|channel|>final<|message|>b"}',
        "analysis shows that it works",
    ],
)
def test_text_about_harmony_is_left_alone(text):
    assert split_reasoning(text) == (text, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<|channel|>commentary<|message|>I will say Paris.", "empty_reply"),
        (f'{THOUGHT}<|channel|>commentary <|constrain|>json<|message|>"Paris"', "empty_reply"),
        (f"{THOUGHT}<|channel|>commentary to=functions.f<|message|>Paris", "tool_call_leaked"),
        (f"{THOUGHT} to=browser.open<|channel|>analysis<|message|>Paris", "tool_call_leaked"),
        (" to=python<|channel|>analysis code<|message|>Paris<|call|>", "tool_call_leaked"),
    ],
)
def test_no_other_channel_is_an_answer(project, server, text, cause):
    server.script = text
    assert project.run(checks=[{"contains": "Paris"}]).case["cause"] == cause


def test_a_closing_tag_after_reasoning_in_its_own_field_hides_nothing(project, server):
    server.script = Scripted("secret</think> ok", reasoning="Hm.")
    assert project.run(checks=[{"not_contains": "secret"}]).code == 1
