import base64
from pathlib import Path

import pytest

from assay.testing import Scripted

WEATHER = {
    "name": "weather",
    "description": "The weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
    "result": "17 degrees and raining",
}
CALLED = {"tool_called": {"name": "weather", "arguments": {"city": "Oslo"}}}
TURNS = [
    {"user": "I am Ada.", "checks": [{"contains": "first"}]},
    {"user": "Who am I?", "checks": [{"contains": "second"}]},
]
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(200))


def test_turns_use_live_replies_and_check_each(project, server, model):
    server.script = ["first", "second", "wrong", "second", Scripted("first", finish="length")]
    assert project.run(model=model, prompt=None, turns=TURNS).code == 0
    sent = [message["content"] for message in server.calls[1].body["messages"]]
    assert sent == ["I am Ada.", "first", "Who am I?"]
    assert project.assay("regrade").code == 0
    assert "in turn 1" in project.assay("run", "suite.yaml").out
    assert project.run().case["cause"] == "output_truncated"
    assert len(server.calls) == 5


def test_a_tools_canned_result_goes_back_to_the_model(project, server, model):
    server.script = [Scripted(tool_calls=[("weather", {"city": "Oslo"})]), "It rains."]
    assert (
        project.run(model=model, tools=[WEATHER], checks=[CALLED, {"contains": "rains"}]).code == 0
    )
    last = server.calls[1].body["messages"][-1]
    assert (last["role"], last["content"]) == ("tool", WEATHER["result"])


def test_endless_tool_calls_are_no_answer(project, server):
    server.script = Scripted(tool_calls=[("weather", {"city": "Oslo"})])
    assert project.run(tools=[WEATHER], checks=[CALLED]).case["cause"] == "incomplete_reply"


def test_a_model_without_tools_gets_them_in_the_prompt(project, server):
    server.capabilities = ["completion"]
    server.script = ['{"name": "weather", "arguments": {"city": "Oslo"}}', '{"answer": "Rain."}']
    ran = project.run(model="ollama:fake", tools=[WEATHER], checks=[CALLED, {"equals": "Rain."}])
    assert ran.code == 0
    assert "tools go in the prompt" in ran.err
    assert "tools" not in server.calls[0].body
    project.run(model="ollama:fake", tools=[WEATHER], settings={"tool_calling": "native"})
    assert "tools" in server.calls[-1].body


def test_a_prompted_model_that_repeats_a_call_is_asked_for_its_answer(project, server):
    call = '{"name": "weather", "arguments": {"city": "Oslo"}}'
    server.script = lambda asked: call if asked.schema else "Rain."
    keys = {"tools": [WEATHER], "settings": {"tool_calling": "prompt_based"}}
    assert project.run(checks=[CALLED, {"equals": "Rain."}], **keys).code == 0
    assert WEATHER["result"] in server.calls[2].prompt


def test_images_are_sent_whole_and_kept_as_digests(project, server, model):
    image = project.write("cat.png", PNG)
    keys = {"images": "{{ file }}", "vars": {"file": "cat.png"}}
    assert project.run(model="ollama:fake", **keys).case["cause"] == "unsupported"
    server.capabilities.append("vision")
    assert project.run("--record", model=model, **keys).code == 0
    encoded = base64.b64encode(PNG).decode()
    assert encoded in str(server.calls[0].body)
    assert encoded not in Path("tapes/suite.jsonl").read_text() + project.assay("show", "a").out
    image.write_bytes(PNG + b"other")
    assert project.run("--replay").case["cause"] == "tape_mismatch"


@pytest.mark.live
@pytest.mark.parametrize("kind", ["embedded", "ollama"])
def test_real_turns_and_prompted_tools_replay_from_a_tape(project, real_model, monkeypatch, kind):
    cases = [
        {"id": "turns", "turns": TURNS},
        {"id": "tools", "prompt": "What is the weather in Oslo?", "tools": [WEATHER]},
    ]
    settings = {"temperature": 0, "max_tokens": 200}
    project.run("--record", "--yes", model=real_model(kind), settings=settings, cases=cases)
    live = [(s["outcome"], s["cause"], s["output"], s["tool_calls"]) for s in project.samples()]
    print(live)
    assert {cause for _, cause, _, _ in live} <= {None, "output_truncated", "incomplete_reply"}
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    project.run("--replay")
    assert [
        (s["outcome"], s["cause"], s["output"], s["tool_calls"]) for s in project.samples()
    ] == live


def test_each_turn_has_its_own_time(project, server):
    server.script = [Scripted("a", delay=0.3), "b"]
    turns = [{"user": "x", "checks": [{"max_seconds": 0.01}]}] * 2
    project.run(prompt=None, turns=turns, checks=[{"max_seconds": 0.01}])
    [sample] = project.samples()
    first, second, whole = (float(check["reason"].split()[2]) for check in sample["checks"])
    assert first >= 0.3
    assert first + second == pytest.approx(whole, rel=0.02)


def test_a_native_call_in_reply_to_prompted_tools_is_taken(project, server):
    server.script = [Scripted(tool_calls=[("weather", {"city": "Oslo"})]), '{"answer": "Rain."}']
    settings = {"tool_calling": "prompt_based"}
    assert project.run(tools=[WEATHER], settings=settings, checks=[CALLED]).code == 0


@pytest.mark.parametrize(
    "ban", [{"not_contains": "{{ id }}"}, {"not_regex": "fir"}, {"not": {"contains_any": ["fir"]}}]
)
def test_a_suites_ban_holds_in_every_turn_and_a_cases_in_the_last(project, server, ban):
    server.script = lambda call: "first" if "Ada" in call.prompt else "second"
    case = {"id": "first", "turns": TURNS}
    assert project.run(prompt=None, checks=[ban], cases=[case]).code == 1
    assert "in turn 1" in project.assay("show").out
    last = [{"equals": "second"}]
    assert project.run(prompt=None, checks=last, cases=[case | {"checks": [ban]}]).code == 0


@pytest.mark.parametrize(("name", "code"), [("wether", 2), ("Weather", 2), ("delete_all", 0)])
def test_a_ban_on_a_misspelt_tool_is_refused(project, server, name, code):
    ran = project.run(tools=[WEATHER], checks=[{"not": {"tool_called": name}}])
    assert (ran.code, "Did you mean 'weather'" in ran.err) == (code, code == 2)
