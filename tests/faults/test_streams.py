"""Servers that stream though they were asked not to, and replies past the limits."""

import asyncio
import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.errors import CallError, Cause
from assay.core.files.nesting import MAX_DEPTH
from assay.core.observer import Observer
from assay.models.backends import streams
from assay.models.backends.endpoint import Endpoint
from assay.models.backends.http import Response
from assay.models.backends.ollama import chat as ollama
from assay.models.backends.openai import chat as openai
from assay.models.proof.replies import prove
from assay.models.records import Fault, Message, Reply, Request
from assay.models.references import ModelSpec
from assay.testing import Scripted

WEATHER = [{"name": "weather", "parameters": {"type": "object"}}]
REQUEST = Request((Message("user", "Say it."),))
DIALECTS = ("openai", "ollama")


class Canned(Endpoint):
    """Answers with given bytes, so that thousands of replies need no socket."""

    def __init__(self, body):
        super().__init__("http://127.0.0.1")
        self._body = body

    async def _request(self, path, body, on_line=None):
        return Response(200, {}, self._body)


def read(dialect, body):
    spec = ModelSpec(reference="fake", provider=dialect, name="fake", url="http://127.0.0.1")
    backend = (
        ollama.Ollama(spec, Observer())
        if dialect == "ollama"
        else openai.OpenAI(spec, None, Observer())
    )
    backend._endpoint = Canned(body)
    return asyncio.run(backend.send(REQUEST, b"{}"))


def proven(dialect, body):
    try:
        return prove(REQUEST, read(dialect, body))
    except CallError as error:
        return error


def in_pieces(text, rng):
    cuts = sorted(rng.choices(range(len(text) + 1), k=rng.randrange(4)))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def frames_of(dialect, text, thought, calls, rng):
    if dialect == "ollama":
        said = [{"thinking": piece} for piece in in_pieces(thought, rng)]
        said += [{"content": piece} for piece in in_pieces(text, rng)]
        said += [{"tool_calls": [{"function": {"name": n, "arguments": a}}]} for n, a in calls]
        last = {"done": True, "done_reason": "stop", "eval_count": 7}
        return [{"message": m, "done": False} for m in said[:-1]] + [{"message": said[-1]} | last]
    deltas = [{"reasoning_content": piece} for piece in in_pieces(thought, rng)]
    deltas += [{"content": piece} for piece in in_pieces(text, rng)]
    left = {
        index: in_pieces(json.dumps(arguments), rng) for index, (_, arguments) in enumerate(calls)
    }
    for index, (name, _) in enumerate(calls):
        deltas.append(
            {"tool_calls": [{"index": index, "id": f"c{index}", "function": {"name": name}}]}
        )
    while unsent := [index for index, pieces in left.items() if pieces]:
        index = rng.choice(unsent)
        deltas.append(
            {"tool_calls": [{"index": index, "function": {"arguments": left[index].pop(0)}}]}
        )
    return [
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": {"completion_tokens": 7}},
    ]


def framed(dialect, frames, rng):
    end, is_ascii = rng.choice(["\n", "\r\n"]), rng.random() < 0.5
    texts = [json.dumps(frame, ensure_ascii=is_ascii) for frame in frames]
    if dialect == "ollama":
        return "".join(text + end for text in texts).encode()
    before = ["", "", f": keepalive{end}{end}", f"event: message{end}", f"id: 1{end}"]
    field = rng.choice(["data: ", "data:"])
    return "".join(f"{rng.choice(before)}{field}{t}{end}{end}" for t in [*texts, "[DONE]"]).encode()


awkward = st.lists(
    st.sampled_from(["data: [DONE]", "\n\n", "\r", "\u2028", "é😀", '"}', "a", " "])
    | st.text(max_size=3),
    max_size=5,
).map("".join)
tool_calls = st.lists(
    st.tuples(st.sampled_from(["weather", "time"]), st.dictionaries(awkward, awkward, max_size=2)),
    max_size=3,
)


@given(st.sampled_from(DIALECTS), awkward, awkward, tool_calls, st.integers())
def test_any_chunking_gives_the_same_reply(dialect, text, thought, calls, seed):
    rng = random.Random(seed)
    reply = read(dialect, framed(dialect, frames_of(dialect, text, thought, calls, rng), rng))
    assert (reply.text, reply.reasoning, reply.finish) == (text, thought, "stop")
    assert [(call.name, call.arguments) for call in reply.tool_calls] == calls
    assert reply.usage.output_tokens == 7


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_truncation_passes(dialect, seed):
    rng, text, calls = random.Random(seed), " é😀\n\ndata: [DONE]\n\n", [("time", {"at": "}"})]
    body = framed(
        dialect, frames_of(dialect, f"Paris{text}", "", calls[: seed % 2], rng), rng
    ).rstrip()
    assert isinstance(proven(dialect, body), Reply)
    first_line = body.index(b"\n")
    for length in range(len(body)):
        # Within its first line, a stream cannot be told from broken JSON.
        causes = [Cause.INCOMPLETE_REPLY, *[Cause.BAD_REPLY] * (length < first_line)]
        assert proven(dialect, body[:length]).cause in causes, body[:length]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_mangled_stream_is_a_reply_or_a_named_fault(dialect):
    rng = random.Random(10)
    junk = [b"\n", b"\n\n", b"null", b"[", b"{}", b"\xff", b"\\ud800", b"data:", b"9" * 30, b'"']
    kinds = set()
    for _ in range(1500):
        frames = frames_of(dialect, "Paris", "Hm.", [("weather", {"at": 1})], rng)
        body = bytearray(framed(dialect, frames, rng))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(body))
            body[at : at + rng.choice([0, 1, 5, 40])] = rng.choice([*junk, rng.randbytes(2)])
        kinds.add(type(proven(dialect, bytes(body))))
    assert kinds == {Reply, Fault, CallError}


def events(*frames):
    texts = (frame if isinstance(frame, str) else json.dumps(frame) for frame in frames)
    return "".join(f"data: {text}\n\n" for text in texts).encode()


def delta(finish=None, **said):
    return {"choices": [{"delta": said, "finish_reason": finish}]}


PARIS, STOP = delta(content="Paris"), delta("stop")
LINE = b'{"message": {"content": "Paris"}, "done": false}\n'
LAST_LINE = b'{"done": true, "done_reason": "stop"}\n'


@pytest.mark.parametrize(
    ("dialect", "body", "cause"),
    [
        ("openai", events(PARIS, "[DONE]"), "incomplete_reply"),
        ("openai", events(PARIS, STOP), "incomplete_reply"),
        ("openai", events(PARIS, delta("length"), "[DONE]"), "output_truncated"),
        ("openai", events(PARIS, {"error": {"message": "boom"}}, STOP, "[DONE]"), "server_error"),
        ("openai", events(PARIS) + b"event: error\ndata: boom\n\n", "server_error"),
        ("openai", events(PARIS) + b'error: "prompt is too long"\n\n', "context_overflow"),
        ("openai", events(PARIS, "{lost", STOP, "[DONE]"), "bad_reply"),
        ("openai", events(PARIS, STOP, PARIS, "[DONE]"), "bad_reply"),
        ("openai", events(PARIS, STOP, "[DONE]", PARIS), "bad_reply"),
        ("ollama", LINE + b'{"error": "boom"}\n' + LAST_LINE, "server_error"),
        ("ollama", LINE + b"{lost\n" + LAST_LINE, "bad_reply"),
        ("ollama", LINE + LAST_LINE + LINE, "bad_reply"),
    ],
)
def test_a_spoiled_stream_is_named(dialect, body, cause):
    assert proven(dialect, body).cause == cause


@pytest.mark.parametrize("marks", [[{}, {}], [{"index": 0, "id": "a"}, {"index": 0, "id": "b"}]])
def test_whole_tool_calls_without_indexes_of_their_own_stay_apart(marks):
    calls = [mark | {"function": {"name": "weather", "arguments": {"at": 1}}} for mark in marks]
    body = events(*(delta(tool_calls=[call]) for call in calls), STOP, "[DONE]")
    assert [call.arguments for call in read("openai", body).tool_calls] == [{"at": 1}] * 2


def test_a_streamed_reply_is_graded_and_stored_as_a_whole_one_is(project, server, model):
    said = {"text": "It is Paris.", "reasoning": "Let me see.", "tool_calls": [("weather", {})]}
    stored = []
    for streamed in (False, True):
        server.script = Scripted(**said, streamed=streamed)
        assert project.run(model=model, tools=WEATHER, checks=[{"contains": "Paris"}]).code == 0
        [sample] = project.samples()
        stored.append(
            [sample[key] for key in ("output", "reasoning", "tool_calls", "output_tokens")]
        )
    assert stored[0] == stored[1]
    server.script = Scripted("It is Paris.", finish=None, streamed=True)
    assert (project.run().case["cause"], len(server.calls)) == ("incomplete_reply", 3)


def test_a_key_echoed_across_frames_is_not_kept(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-very-secret-0123456789")
    server.script = Scripted(f"got {key}", streamed=True)
    project.run()
    assert project.samples()[0]["output"] == "got [redacted]"


def test_a_stream_of_too_many_lines_is_refused(monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINES", 100)
    assert "over 100 lines" in proven("ollama", LINE * 101 + LAST_LINE).detail


@pytest.mark.parametrize("streamed", [False, True])
def test_nesting_has_a_limit(project, server, model, streamed):
    def arguments_at(depth):
        arguments = json.loads('{"a":' * depth + "1" + "}" * depth)
        server.script = Scripted(tool_calls=[("weather", arguments)], streamed=streamed)
        cause = project.run(model=model, tools=WEATHER).case["cause"]
        return cause or type(project.samples()[0]["tool_calls"][0]["arguments"])

    assert arguments_at(MAX_DEPTH) is dict
    # Chat Completions sends arguments as text, which is kept as it is if it cannot be read.
    assert arguments_at(MAX_DEPTH + 1) == (
        "tool_call_leaked" if model == "openai:fake" else "bad_reply"
    )


@pytest.mark.parametrize(
    "body",
    [
        b'{"x":' + b"[" * 100_000,
        b'{"message": {"content": "a"}, "done": true, "done_reason": "stop", "eval_count": %d, '
        b'"choices": [{"message": {"content": "a"}, "finish_reason": "stop"}], '
        b'"usage": {"completion_tokens": %d}}' % (2**63, 2**63),
    ],
    ids=["deep", "huge count"],
)
def test_an_absurd_reply_is_a_bad_one(project, server, model, body):
    server.script = Scripted(raw=body)
    assert project.run(model=model).case["cause"] == "bad_reply"
