"""JSONL logs in OpenAI's form, as cases."""

import json

from assay.testing import Scripted

TOOLS = [{"type": "function", "function": {"name": "weather", "strict": True}}]
CALL = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}


def said(*texts):
    roles = ["user", "assistant"] * len(texts)
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]


def write(project, *rows):
    project.write("log.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))


def test_each_form_of_log_is_asked_again_without_its_reply(project, server):
    cut = {"choices": [{"message": {"content": "Re: c"}, "finish_reason": "length"}]}
    loop = [*said("d"), {"role": "assistant", "content": None, "tool_calls": [CALL]}]
    loop += [{"role": "tool", "tool_call_id": "1", "content": "rain"}, *said("", "Re: rain")[1:]]
    write(
        project,
        {"messages": said("a {{ x }} {% if", "Re: a {{ x }} {% if"), "model": "gpt-4o", "at": 7},
        {"request": {"messages": said("c"), "temperature": 0.5}, "response": cut},
        {"messages": loop, "tools": TOOLS, "parallel_tool_calls": False},
        {"messages": said("e", "Re: e"), "id": "own", "checks": [{"contains": "{{ input }}!"}]},
    )
    server.script = lambda call: f"Re: {call.prompt}"
    ran = project.run(prompt=None, cases="log.jsonl", checks=[{"equals": "{{ recorded }}"}])
    outcomes = {id: case["outcome"] for id, case in ran.cases.items()}
    assert outcomes == {"1": "pass", "2": "pass", "3": "pass", "own": "fail"}
    sent = {call.prompt: call.body for call in server.calls}
    assert sent["c"]["temperature"] == 0.5 and len(sent["rain"]["messages"]) == 3
    assert sent["rain"]["tools"][0]["function"]["name"] == "weather"
    assert project.samples()[0]["at"] == 7


def test_a_recorded_tool_call_is_compared_as_a_call(project, server):
    response = {"choices": [{"message": {"content": None, "tool_calls": [CALL]}}]}
    asked = [{"messages": said(text), "tools": TOOLS} for text in ("same", "other")]
    write(project, *({"request": each, "response": response} for each in asked))
    assert project.assay("export", "log.jsonl", "--format", "cases", "-o", "cases.jsonl").code == 0
    arguments = {"same": {}, "other": {"city": "Oslo"}}
    server.script = lambda call: Scripted(tool_calls=[("weather", arguments[call.prompt])])
    for cases in ("log.jsonl", "cases.jsonl"):
        ran = project.run(prompt=None, cases=cases, checks=[{"equals": "{{ recorded }}"}])
        assert [case["outcome"] for case in ran.json["cases"]] == ["pass", "fail"]


def test_a_batch_keeps_its_ids(project, server):
    write(project, {"custom_id": "first", "method": "POST", "body": {"messages": said("a")}})
    assert project.run(prompt=None, cases="log.jsonl").case["id"] == "first"


def test_written_cases_are_still_templates(project, server):
    tools = [{"name": "weather", "result": "rain"}]
    write(
        project,
        {"messages": said("a {{ shared }}")},
        {"messages": said("b {{ own }}"), "own": 2},
        {"messages": said("c", "It is"), "vars": {}},
        {"messages": said("d"), "model": "openai:other"},
        {"messages": said("e"), "tools": tools},
    )
    server.script = lambda call: (
        Scripted(tool_calls=[("weather", {})]) if call.prompt == "e" else "ok"
    )
    assert project.run(prompt=None, cases="log.jsonl", vars={"shared": 1}).code == 0
    asked = {call.prompt: call.model for call in server.calls}
    assert asked == dict.fromkeys(["a 1", "b 2", "It is", "e", "rain"], "fake") | {"d": "other"}


def test_a_log_is_folded_too(project):
    cut = {"choices": [{"message": {"content": "Ha"}, "finish_reason": "length"}]}
    common = {"messages": said("a", "b")}
    write(project, common, common, {"request": {"messages": said("c")}, "response": cut})
    lines = project.assay("export", "log.jsonl", "--format", "cases").out.splitlines()
    rows = [(row["recorded"], row["count"], row.get("tags")) for row in map(json.loads, lines)]
    assert rows == [("Ha", 1, ["output_truncated"]), ("b", 2, None)]


def test_a_call_that_cannot_be_read_is_refused_at_its_line(project):
    write(project, {"messages": said("a")}, {"messages": said("a"), "temperature": "hot"})
    ran = project.run(prompt=None, cases="log.jsonl")
    assert ran.code == 2 and "log.jsonl:2" in ran.err and "temperature" in ran.err
