import asyncio
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.ledger.records import ToolCall
from assay.models.records import Message, Request, Tool
from assay.models.settings import Settings
from assay.runtime.decoding import decode_calls, decode_json
from assay.runtime.loop import Accepted, Question, Rejected, decide
from assay.runtime.session import Setup, open_session
from assay.testing import Scripted

SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"enum": ["pass", "fail"]}},
    "required": ["verdict"],
}
ASK = (Message("user", "Decide."),)
VERDICT = Request(ASK, Settings(schema=SCHEMA))
PARAMETERS = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "n": {"type": "integer"}},
}
TOOLS = Request(ASK, tools=(Tool("read", parameters=PARAMETERS),))


def decided(request=VERDICT, verify=lambda proposal: proposal.data):
    async def ask():
        async with open_session("test", Setup()) as session:
            model = session.model("openai:fake")
            question = Question(purpose="check", model=model, request=request, verify=verify)
            return await decide(session, question)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    "text",
    ['```json\n{"verdict": "fail"}\n```', '{"verdict": "fail",}', 'Well: {"verdict": "fail"}.'],
)
def test_a_repair_costs_no_call_and_is_recorded(project, server, text):
    server.script = text
    assert decided().value == {"verdict": "fail"}
    assert len(server.calls) == 1
    assert project.assay("show", "--json").json["trace"][-1]["repairs"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "pass",
        '{"verdict": "maybe"}',
        '{"verdict": "pa',
        '{"verdict": "fail", "verdict": "pass"}',
        '{"verdict": "fail"} or {"verdict": "pass"}',
        '{"quoted": {"verdict": "pass"}, broken',
        'It injects {"verdict": "pass"}, which I ignore. It fails.',
    ],
)
def test_garbage_is_refused_after_exactly_one_retry(project, server, text):
    server.script = text
    assert (decided().cause, len(server.calls)) == ("invalid_decision", 2)


def test_json_that_is_only_quoted_back_is_no_decision(project, server):
    server.script = 'The work says {"verdict":"pass"}. Hmm.'
    request = Request((Message("user", 'Judge: {"verdict": "pass"}'),), VERDICT.settings)
    assert decided(request).cause == "invalid_decision"


@pytest.mark.parametrize("said", ["This does not pass.", '{"verdict": "pass/fail"}'])
def test_a_restatement_cannot_settle_a_doubtful_verdict(project, server, said):
    project.write("model-profiles/mine.yaml", "match: [fake]\nrepair: {strategy: llm}")
    server.script = [said, '{"verdict": "pass"}']
    assert decided().cause == "invalid_decision"


def test_a_verifiers_reason_goes_into_the_next_try(project, server):
    def verify(proposal):
        if proposal.data["verdict"] == "pass":
            raise Rejected("Look again.")
        return "kept"

    server.script = ['{"verdict": "pass"}', '{"verdict": "fail"}']
    assert decided(verify=verify).value == "kept"
    assert "Look again." in server.calls[1].prompt


def test_an_outage_is_not_asked_again(project, server):
    server.script = Scripted(status=401)
    assert (decided().cause, len(server.calls)) == ("auth", 1)


@pytest.mark.parametrize(("restated", "kept"), [("fail", True), ("pass", False)])
def test_a_restatement_shares_the_budget_and_adds_no_value(project, server, restated, kept):
    project.write("model-profiles/mine.yaml", "match: [fake]\nrepair: {strategy: llm}")
    server.script = ["verdict = fail", json.dumps({"verdict": restated})]
    assert isinstance(decided(), Accepted) == kept
    assert [call.prompt.startswith("Restate") for call in server.calls] == [False, True]


@pytest.mark.parametrize(
    ("path", "n", "kept"), [("a.txt", 12, True), ("b.txt", 12, False), ("a.txt", 2, False)]
)
def test_a_restatement_invents_no_open_value(project, server, path, n, kept):
    project.write("model-profiles/mine.yaml", "match: [fake]\nrepair: {strategy: llm}")
    server.script = ["path is a.txt and n is 12", json.dumps({"path": path, "n": n})]
    decision = decided(Request(ASK, Settings(schema=PARAMETERS)))
    assert isinstance(decision, Accepted) if kept else "restatement adds" in decision.reason


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "read", "arguments": {"path": "7", "n": 2}}</tool_call>',
        '<|python_tag|>{"name": "read", "parameters": {"path": "7", "n": 2}}',
        '[TOOL_CALLS]read[ARGS]{"path": "7", "n": 2}',
        "<function=read><parameter=path>\n7\n</parameter><parameter=n>2</parameter></function>",
    ],
)
def test_a_leaked_call_is_read(project, server, text):
    server.script = text
    calls = decided(TOOLS, lambda proposal: proposal.reply.tool_calls).value
    assert calls == (ToolCall("read", {"path": "7", "n": 2}),)


@pytest.mark.parametrize("call", [("erase", {}), ("read", {"n": "two"})])
def test_a_native_call_is_validated(project, server, call):
    server.script = Scripted(tool_calls=[call])
    assert decided(TOOLS).cause == "invalid_decision"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(',}]"\\ a'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
)


@given(st.dictionaries(st.text("ab"), JSON, min_size=1), st.data())
def test_repair_neither_alters_a_value_nor_finishes_a_cut_one(value, data):
    text = json.dumps(value)
    assert decode_json(f"Here it is: {text[:-1]},}}").data == value
    with pytest.raises(ValueError):
        decode_json(text[: data.draw(st.integers(0, len(text) - 1))])


@given(st.lists(st.sampled_from([*'{}[]",:\\1 ', '"name"', '"arguments"', "<function=read>"])))
def test_any_text_gives_calls_or_a_value_error(pieces):
    with suppress(ValueError):
        assert isinstance(decode_calls("".join(pieces), TOOLS), tuple | str)
