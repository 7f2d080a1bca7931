"""A budget that Assay chose never costs a case."""

import json

import pytest

from assay.testing import Scripted

WEATHER = [{"name": "weather", "parameters": {"type": "object"}}]
CALL = {"function": {"name": "weather", "arguments": "{}"}}


def completion(finish="stop", read=10, written=5, details=None, **message):
    usage = {"prompt_tokens": read, "completion_tokens": written}
    choice = {"message": {"content": "ok"} | message, "finish_reason": finish}
    usage["completion_tokens_details"] = details
    return Scripted(raw=json.dumps({"choices": [choice], "usage": usage}).encode())


def as_vllm(server, window, owner="vllm"):
    listed = {"id": "fake", "owned_by": owner, "max_model_len": window}
    server.routes["/v1/models"] = {"data": [listed]}


def budgets(server):
    return [call.body.get("max_tokens") for call in server.calls]


def reserving(window, wording):
    def script(call):
        read, budget = len(call.prompt.split()), call.body.get("max_tokens", 1)
        if read + budget > window:
            return Scripted(status=400, error=wording.format(window=window, budget=budget))
        return "ok"

    return script


WORDINGS = [
    "This model's maximum context length is {window} tokens. However, you requested {budget} "
    "output tokens and your prompt contains at least 2049 input tokens.",
    "'max_tokens' or 'max_completion_tokens' is too large: {budget}. This model's maximum context "
    "length is {window} tokens and your request has 2500 input tokens.",
    "Requested token count exceeds the model's maximum context length of {window} tokens: 2500 "
    "tokens from the input messages and {budget} tokens for the completion.",
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= {window}.",
]


@pytest.mark.parametrize("wording", WORDINGS)
def test_a_prompt_that_fits_is_answered(project, server, wording):
    server.script = reserving(4096, wording)
    cases = [{"id": str(words), "prompt": "cat " * words} for words in (2500, 5, 5000)]
    ran = project.run("-j", 1, prompt=None, cases=cases)
    causes = {name: case["cause"] for name, case in ran.cases.items()}
    assert causes == {"2500": None, "5": None, "5000": "context_overflow"}
    assert sorted(budgets(server), key=bool) == [None, None, 2048, 2048, 2048]


@pytest.mark.parametrize("owner", ["vllm", "sglang"])
def test_a_budget_as_large_as_the_window_is_not_sent(project, server, owner):
    as_vllm(server, 2048, owner)
    assert project.run().code == 0
    assert budgets(server) == [None]


def test_a_users_budget_is_never_dropped(project, server):
    server.script = reserving(1000, WORDINGS[0])
    assert project.run(settings={"max_tokens": 1000}).case["cause"] == "context_overflow"
    assert budgets(server) == [1000]


@pytest.mark.parametrize(
    ("status", "error", "sent"),
    [
        (400, "max_tokens is too large: 2048. It supports at most 1024", [2048, None, None]),
        (413, "Request too large on tokens per minute (TPM): Limit 2000", [2048, None] * 2),
    ],
)
def test_other_limits_on_the_budget(project, server, status, error, sent):
    refusal = Scripted(status=status, error=error)
    server.script = lambda call: refusal if "max_tokens" in call.body else "ok"
    assert project.run("-j", 1, cases=[{"id": "a"}, {"id": "b"}]).code == 0
    assert budgets(server) == sent


@pytest.mark.parametrize(
    "cut",
    [
        {"content": None, "reasoning": "Hm"},
        {"content": "<think>Hm"},
        {"content": "The ans", "reasoning_content": "Hm"},
        {"content": "The ans", "details": {"reasoning_tokens": 2040}},
        {"content": ""},
    ],
)
def test_a_first_reply_that_thinks_too_long_is_asked_for_again(project, server, cut):
    server.script = [completion("length", written=2048, **cut), "ok"]
    assert project.run("-j", 1, cases=[{"id": "a"}, {"id": "b"}]).code == 0
    assert budgets(server) == [2048, 16_000, 16_000]
    assert server.calls[0].seed == server.calls[1].seed


def test_thinking_is_learned_from_a_whole_reply(project, server):
    server.script = "Hm.</think>ok"
    project.run("-j", 1, cases=[{"id": "a"}, {"id": "b"}])
    assert budgets(server) == [2048, 16_000]


@pytest.mark.parametrize(
    ("settings", "reply", "sent"),
    [
        ({}, {"content": "A long ans"}, [2048]),
        ({}, {"content": "", "reasoning": "Hm"}, [2048, 16_000]),
        ({"effort": "off"}, {"content": "", "reasoning": "Hm"}, [2048, 16_000]),
        ({"max_tokens": 2048}, {"content": "", "reasoning": "Hm"}, [2048]),
    ],
)
def test_a_cut_that_more_tokens_were_not_owed_for(project, server, settings, reply, sent):
    server.script = completion("length", written=2048, **reply)
    assert project.run(settings=settings).case["outcome"] == "error"
    assert budgets(server) == sent


def test_an_effort_in_extra_sets_the_budget(project, server):
    for effort in ("xhigh", "none"):
        project.run(settings={"extra": {"reasoning_effort": effort}})
    assert budgets(server) == [16_000, 2048]


@pytest.mark.parametrize(
    ("settings", "read", "written", "cause"),
    [
        ({"max_tokens": 30}, 10, 29, None),
        ({"max_tokens": 30}, 10, 30, "output_truncated"),
        ({}, 10, 1989, None),
        ({}, 10, 1990, "output_truncated"),
    ],
)
def test_a_tool_call_that_used_all_its_room_was_cut(
    project, server, settings, read, written, cause
):
    as_vllm(server, 2000)
    server.script = completion("tool_calls", read, written, tool_calls=[CALL])
    assert project.run(tools=WEATHER, settings=settings).case["cause"] == cause
