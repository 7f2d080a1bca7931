import asyncio
import json
from pathlib import Path

import pytest
from msgspec import structs

from assay.core.config import load_config
from assay.core.encoding import digest
from assay.core.observer import Observer
from assay.models.pool import ModelPool
from assay.models.records import Message, Request, Token
from assay.models.tapes.recording import Player, Recorder, Taping
from assay.testing import Scripted

PLAIN = Request((Message("user", "Is it?"),))
ASKING = structs.replace(PLAIN, top_tokens=2)
TOKENS = [{"No": 0.25, "Maybe": 0.125, "Yes": 0.5}, {".": 1.0}]


def ask(model, *requests, tape=None):
    async def calls():
        async with ModelPool(load_config(), Observer()) as pool:
            asked = pool.with_taping(tape and Taping(tape)).get(model)
            return [await asked.ask(request) for request in requests]

    return asyncio.run(calls())


def completion(logprobs):
    choice = {"message": {"content": "ok"}, "finish_reason": "stop", "logprobs": logprobs}
    return Scripted(raw=json.dumps({"choices": [choice]}).encode())


@pytest.mark.parametrize("streamed", [False, True])
def test_each_token_comes_with_the_likeliest_at_its_place(server, model, streamed):
    server.script = Scripted("No.", tokens=TOKENS, streamed=streamed)
    asked, plain = ask(model, ASKING, PLAIN)
    assert asked.tokens == (
        Token("No", pytest.approx(0.25), pytest.approx({"Yes": 0.5, "No": 0.25})),
        Token(".", 1.0, {".": 1.0}),
    )
    assert plain.tokens == ()
    assert not {"logprobs", "top_logprobs"} & server.calls[1].body.keys()


def test_a_tape_keeps_them_and_other_requests_keep_their_digest(server, model):
    server.script = Scripted("No.", tokens=TOKENS)
    recorder = Recorder(Path("tape.jsonl"))
    [live] = ask(model, ASKING, tape=recorder)
    recorder.save("run", passed=True, keep=bool)
    server.stop()
    replayed, other = ask(model, ASKING, PLAIN, tape=Player(Path("tape.jsonl")))
    assert replayed.tokens == live.tokens != ()
    assert other.cause == "tape_mismatch"
    released = {"messages": PLAIN.messages, "settings": {}, "tools": ()}
    assert PLAIN.digest() == digest(released) != ASKING.digest()


def test_a_server_that_refuses_them_is_asked_without_from_then_on(server, model):
    refusal = Scripted(status=400, error="'logprobs' is not supported with this model.")
    server.script = lambda call: refusal if "logprobs" in call.body else "Yes"
    assert [(r.text, r.tokens) for r in ask(model, ASKING, ASKING)] == [("Yes", ())] * 2
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    "logprobs",
    [None, 7, {"content": None}, {"token_logprobs": [-1]}, {"content": [{"id": 3, "logprob": -1}]}],
)
def test_a_form_that_is_not_known_costs_only_the_probabilities(server, logprobs):
    server.script = completion(logprobs)
    [reply] = ask("openai:fake", ASKING)
    assert (reply.text, reply.tokens) == ("ok", ())


def test_a_token_that_was_not_measured_is_not_called_certain(server):
    server.script = completion({"content": [{"token": "ok", "logprob": 0.0, "top_logprobs": []}]})
    assert ask("openai:fake", ASKING)[0].tokens == (Token("ok", None),)
