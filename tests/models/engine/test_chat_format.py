"""Tool calls and thinking on the engine.

The replies of SmolLM3-3B and Granite 3.3 2B were recorded from it. The templates here keep only
what tells the two formats apart, and a live test renders the published ones.
"""

import asyncio
import json
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import hf_hub_download

from assay.core.config import load_config
from assay.core.observer import Observer
from assay.ledger.records import ToolCall
from assay.models.effort import effort_control
from assay.models.engine.engine import Engine
from assay.models.pool import ModelPool
from assay.models.records import Message, Request, Tool
from assay.models.settings import Settings
from assay.testing import Scripted

from .tiny import TEMPLATE

SMOLLM3 = TEMPLATE + "{# tools <tool_call></tool_call> <think></think> enable_thinking #}"
GRANITE = TEMPLATE + (
    '{# "You are a helpful assistant with access to the following tools. Use <|tool_call|>." '
    '"Respond to every user query in <think></think> and <response></response>." #}'
)
NATIVE = TEMPLATE + "{# tools tool_calls <tool_call> <think></think> reasoning_effort #}"

WEATHER = (Tool("weather", "Weather in a city.", {"type": "object"}),)
OSLO, LIMA = (ToolCall("weather", {"city": city}) for city in ("Oslo", "Lima"))
SPELLED = '{"name": "weather", "arguments": {"city": "Oslo"}}'
TAGGED = f"\n<tool_call>\n{SPELLED}\n</tool_call>"
QUESTION = (Message("system", "Be brief."), Message("user", "Weather in Oslo?"))
CONVERSATION = (*QUESTION, Message("assistant", "", (OSLO,)), Message("tool", "3 C", answers=OSLO))


@pytest.fixture
def ask(project, checkpoint):
    def call(template, messages=QUESTION, tools=(), render_only=False, undated=False, **settings):
        async def calling():
            async with ModelPool(load_config(), Observer()) as pool:
                request = Request(
                    messages, Settings(**settings), tools, render_only=render_only, undated=undated
                )
                return await pool.get(f"local:{checkpoint}").ask(request)

        (checkpoint / "chat_template.jinja").write_text(template, encoding="utf-8")
        return asyncio.run(calling())

    return call


@pytest.fixture
def engine(server, checkpoint, monkeypatch):
    """A scripted server in the place of llama.cpp."""

    async def start(*arguments, **options):
        return SimpleNamespace(url=server.url, key="", alive=True, stop=lambda: asyncio.sleep(0))

    monkeypatch.setattr(Engine, "start", start)
    server.digests[str(checkpoint)] = ""
    return server


@pytest.mark.parametrize(
    ("template", "said", "text", "calls"),
    [
        (SMOLLM3, TAGGED, "", (OSLO,)),
        (SMOLLM3, TAGGED + TAGGED.replace("Oslo", "Lima"), "", (OSLO, LIMA)),
        (SMOLLM3, f"I will look.{TAGGED}", "I will look.", (OSLO,)),
        (SMOLLM3, f"<think>{TAGGED}</think>It is cold.", "It is cold.", ()),
        (SMOLLM3, "\nIt is cold.", "It is cold.", ()),
        (GRANITE, f"[{SPELLED}]", "", (OSLO,)),
        (GRANITE, f"<|tool_call|>[{SPELLED}, {SPELLED.replace('Oslo', 'Lima')}]", "", (OSLO, LIMA)),
        (GRANITE, '[{"name": "Oslo"}]', '[{"name": "Oslo"}]', ()),
        (GRANITE, "[]", "[]", ()),
    ],
)
def test_a_call_in_the_templates_form_is_a_call(ask, engine, template, said, text, calls):
    engine.script = said
    reply = ask(template, tools=WEATHER)
    assert (reply.text, reply.tool_calls) == (text, calls)


@pytest.mark.parametrize(
    ("template", "said"),
    [
        (SMOLLM3, SPELLED),
        (SMOLLM3, f"[{SPELLED}]"),
        (SMOLLM3, TAGGED.replace("}}", "}")),
        (SMOLLM3, f"{TAGGED}<tool_call>{SPELLED}"),
        (SMOLLM3, TAGGED.replace('{"city": "Oslo"}', '"Oslo"')),
        (GRANITE, TAGGED),
        (GRANITE, f'<function>\n{{"city": "Lima"}}\n</function>\n\n[{SPELLED}]'),
    ],
)
def test_any_other_form_is_a_leak(ask, engine, template, said):
    engine.script = said
    assert ask(template, tools=WEATHER).cause == "tool_call_leaked"


def test_no_call_is_read_without_tools_or_from_a_cut_reply(ask, engine):
    engine.script = [TAGGED, Scripted(TAGGED, finish="length")]
    assert ask(SMOLLM3).cause == "tool_call_leaked"
    assert ask(SMOLLM3, tools=WEATHER).cause == "output_truncated"


def test_granites_response_tags_are_removed_only_when_it_thought(ask, engine):
    engine.script = Scripted("\n\n<response>51</response>", reasoning="17 x 3 = 51.")
    reply = ask(GRANITE, effort="high")
    assert (reply.text, reply.reasoning) == ("51", "17 x 3 = 51.")
    engine.script = "<response>51</response>"
    assert ask(GRANITE).text == "<response>51</response>"


@pytest.mark.parametrize(
    ("template", "settings", "limit", "opened"),
    [
        (SMOLLM3, {}, None, False),
        (SMOLLM3, {"effort": "off"}, None, False),
        (GRANITE, {"effort": "none"}, None, False),
        (SMOLLM3, {"effort": "low"}, 256, True),
        (GRANITE, {"effort": "medium"}, 1024, True),
        (SMOLLM3, {"effort": "high"}, None, True),
        (SMOLLM3, {"effort": "low", "extra": {"reasoning_budget_tokens": 9}}, 9, True),
        (GRANITE, {"effort": "high", "tools": WEATHER}, None, False),
        (NATIVE, {"effort": "low"}, None, False),
    ],
)
def test_effort_opens_and_limits_the_thinking(ask, engine, template, settings, limit, opened):
    ask(template, **settings)
    [call] = engine.calls
    assert call.body.get("reasoning_budget_tokens") == limit
    assert ("reasoning_content" in call.body["messages"][-1]) == opened


def test_limits_count_as_levels_of_effort(project, engine, checkpoint):
    async def control():
        async with ModelPool(load_config(), Observer()) as pool:
            return await effort_control(pool.get(f"local:{checkpoint}"))

    for template, differs in ((SMOLLM3, True), (TEMPLATE, False)):
        (checkpoint / "chat_template.jinja").write_text(template, encoding="utf-8")
        assert asyncio.run(control()).differs is differs


def test_earlier_calls_are_spelled_out_only_where_the_template_would_drop_them(ask, engine):
    for template in (SMOLLM3, GRANITE, NATIVE):
        ask(template, CONVERSATION, WEATHER, effort="off")
    smollm3, granite, native = ([m["content"] for m in c.body["messages"]] for c in engine.calls)
    call = '{"name": "weather", "arguments": {"city":"Oslo"}}'
    assert smollm3[2:] == [
        f"<tool_call>\n{call}\n</tool_call>",
        "<tool_response>\n3 C\n</tool_response>",
    ]
    assert granite[2:] == [f"<|tool_call|>[{call}]", "3 C"]
    assert granite[0].startswith("Be brief.") and granite[0].endswith("Use <|tool_call|>.")
    assert native == [message.content for message in CONVERSATION]


def test_a_call_goes_back_with_the_thinking_that_led_to_it(ask, engine):
    engine.script = [Scripted(TAGGED, reasoning="\nI need the tool.\n"), "It is cold."]
    turn = ask(SMOLLM3, tools=WEATHER).as_message()
    ask(SMOLLM3, (*QUESTION, turn, CONVERSATION[-1]), WEATHER)
    shown, result = (message["content"] for message in engine.calls[1].body["messages"][2:])
    assert "That is what weather returned." in result
    assert shown.startswith("<think>\nI need the tool.\n</think>\n<tool_call>")


@pytest.mark.live
def test_the_published_templates_lose_no_call_and_open_the_thinking(ask):
    def published(repository, file):
        return Path(hf_hub_download(repository, file)).read_text(encoding="utf-8")

    smollm3 = published("HuggingFaceTB/SmolLM3-3B", "chat_template.jinja")
    granite = published("ibm-granite/granite-3.3-2b-instruct", "tokenizer_config.json")
    granite = json.loads(granite)["chat_template"]
    for template, mark in ((smollm3, "<tool_call>"), (granite, "<|tool_call|>")):
        prompt = ask(template, CONVERSATION, WEATHER, render_only=True, effort="off").text
        instructions, _, turns = prompt.partition("Weather in Oslo?")
        assert mark in instructions and mark in turns and "3 C" in turns
        assert ask(template, render_only=True, effort="low").text.endswith("<think>\n")
    assert "<response>" in ask(granite, render_only=True, effort="low").text


def test_an_undated_request_is_the_same_on_every_day(ask):
    template = "{{ 'Year ' ~ strftime_now('%Y') ~ '.' }}" + TEMPLATE
    assert ask(template, render_only=True).text.startswith(f"Year {date.today().year}.")
    assert ask(template, render_only=True, undated=True).text.startswith("Year 02 January 2027.")
