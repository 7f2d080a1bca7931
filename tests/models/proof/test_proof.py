"""Replies that come under HTTP 200 and must not be graded."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.models.proof.reasoning import split_reasoning
from assay.testing import Scripted

WANTS_PARIS = [{"contains": "Paris"}]
WEATHER = [{"name": "weather", "parameters": {"type": "object"}}]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


@pytest.mark.parametrize(
    ("reply", "outcome", "cause"),
    [
        (Scripted("Paris"), "pass", None),
        (Scripted("Paris is the", finish="length"), "error", "output_truncated"),
        (Scripted(reasoning="Paris, I", finish="length"), "error", "reasoning_exhausted"),
        (Scripted("<think>Paris, I", finish="length"), "error", "reasoning_exhausted"),
        (Scripted("London", reasoning="Paris?"), "fail", None),
        (Scripted(reasoning="Paris"), "error", "empty_reply"),
        (Scripted("<think>Paris?</think>London"), "fail", None),
        (Scripted("Paris?</think>London"), "fail", None),
        (Scripted("<think>Paris</think>"), "error", "empty_reply"),
        (Scripted("<think>Paris"), "error", "empty_reply"),
        (Scripted("Paris", finish=None), "error", "incomplete_reply"),
        (Scripted("Paris", finish="content_filter"), "error", "incomplete_reply"),
        (Scripted(""), "error", "empty_reply"),
        (Scripted(" \n"), "error", "empty_reply"),
        (Scripted('<tool_call>{"name": "Paris"}'), "error", "tool_call_leaked"),
    ],
)
def test_a_broken_reply_is_named_and_never_retried(project, server, model, reply, outcome, cause):
    server.script = reply
    ran = project.run(model=model, checks=WANTS_PARIS)
    assert (ran.case["outcome"], ran.case["cause"]) == (outcome, cause)
    assert ran.code == {"pass": 0, "fail": 1, "error": 3}[outcome]
    assert len(server.calls) == 1


def test_reasoning_is_stored_apart(project, server, model):
    server.script = Scripted("<think>second</think>\nParis", reasoning="first")
    project.run(model=model)
    [sample] = project.samples()
    assert (sample["output"], sample["reasoning"]) == ("Paris", "first\nsecond")


def test_a_cut_answer_is_graded_on_request_but_a_spent_budget_is_not(project, server, model):
    server.script = [
        Scripted("Paris is", finish="length"),
        Scripted(reasoning="x", finish="length"),
    ]
    assert project.run(model=model, settings={"truncated": "grade"}, checks=WANTS_PARIS).code == 0
    assert project.run().case["cause"] == "reasoning_exhausted"


@pytest.mark.parametrize("text", ["Paris", '{"town": "Paris"}', '```json\n{"city": "Paris"}\n```'])
def test_a_schema_is_validated_here(project, server, model, text):
    server.script = [text, '{"city": "Paris"}']
    assert project.run(model=model, settings={"schema": SCHEMA}).case["cause"] == "schema_ignored"
    assert project.run().code == 0
    assert server.calls[0].schema == SCHEMA


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "weather", "arguments": {"city": "Paris"}}',
        '```json\n[{"name": "weather", "parameters": {}}]\n```',
        "<function=weather><parameter=city>Paris</parameter>",
        "[TOOL_CALLS]weather[ARGS]{}",
        "<|channel|>commentary to=functions.weather",
        '[weather(city="Paris")]',
        '[TOOL_REQUEST]{"name": "weather"}',
    ],
)
def test_leaked_tool_calls(project, server, text):
    server.script = text
    assert project.run(tools=WEATHER).case["cause"] == "tool_call_leaked"


def test_text_that_was_asked_for_is_no_leak(project, server):
    server.script = ['{"name": "Ada", "arguments": 3}', "<tool_call>x</tool_call>"]
    assert project.run().code == 0
    assert project.run(prompt="Wrap x in <tool_call> tags.").code == 0


@pytest.mark.parametrize(
    "text",
    [
        "[THINK]hidden[/THINK]shown",
        "<THINK>hidden</THINK>shown",
        "<|channel|>analysis<|message|>hidden<|channel|>final<|message|>shown",
        "\n <thinking>hidden</thinking>\n\nshown",
        "hidden</think>shown",
        "<think></think><thought>hidden</thought>shown",
    ],
)
def test_forms_of_inline_reasoning(text):
    assert split_reasoning(text) == ("shown", "hidden")


@pytest.mark.parametrize(
    "text",
    [
        "Models write `<think>` and `</think>` around thoughts.",
        '{"a": "<think>x</think>y"}',
        "Wrap it in <thinking> tags.",
        "Here it is <think>secret</think> done",
        "Here it is\n<think>secret",
        "One [THINK]a[/THINK] two <think>b</think>",
        '{"a": "x</think>y"}',
        "The tag </reasoning> ends it.",
        "```xml\n<thinking>x</thinking>\n```",
    ],
)
def test_only_a_block_that_opens_the_reply_is_reasoning(text):
    assert split_reasoning(f"<think>x</think>{text}") == (text, "x")
    assert split_reasoning(text) == (text, "")


def test_a_second_closing_tag_hides_none_of_the_answer():
    assert split_reasoning("<think>a</think>b</think>c") == ("b</think>c", "a")


@given(st.text(alphabet=" \nabc<>/[]"), st.text(alphabet=" \nxyz<>/[]"))
def test_no_reasoning_reaches_the_answer(thought, answer):
    assert split_reasoning(f"<think>{thought}</think>{answer}") == (answer.strip(), thought.strip())
    assert split_reasoning(answer) == (answer, "")
