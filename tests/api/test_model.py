import asyncio

import pytest

import assay
from assay.testing import Scripted


def test_a_call_is_proven_and_in_the_ledger(server, model):
    server.script = "Hi"
    assert assay.model(model, temperature=0).ask("Hello", system="Be brief.").text == "Hi"
    run = assay.load_run()
    assert run.passed
    assert [event.data["output"] for event in run.events()] == ["Hi"]


def test_a_broken_call_raises_its_cause(server, model):
    server.script = Scripted("Half an ans", finish="length")
    with assay.model(model) as client, pytest.raises(assay.CallError) as raised:
        client.ask("Hello")
    assert raised.value.cause is assay.Cause.OUTPUT_TRUNCATED
    assert not assay.load_run().passed
    with pytest.raises(assay.InputError, match="is closed"):
        client.ask("Hello")


def test_calls_side_by_side_are_one_run(server):
    server.script = lambda call: call.prompt

    async def ask_all():
        with assay.model("ollama:fake") as client:
            return await asyncio.gather(*(client.ask_async(text) for text in "abc"))

    assert [reply.text for reply in asyncio.run(ask_all())] == ["a", "b", "c"]
    assert len(list(assay.load_run().events())) == 3


def test_it_serves_inside_a_target(server):
    client = assay.model("ollama:fake")
    app = assay.Suite(
        target=lambda vars: client.ask("Hi").text, cases=[{"checks": [{"equals": "ok"}]}]
    )
    assert assay.run(app).passed
    client.close()


def test_mistakes_are_refused_before_any_call(server):
    with pytest.raises(assay.InputError):
        assay.model("olama:fake")
    with pytest.raises(assay.InputError, match="temperature"):
        assay.model("ollama:fake").ask("Hi", temprature=0)
    assert not server.calls
