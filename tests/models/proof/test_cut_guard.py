"""A silently cut prompt is caught with no probe run first, and a whole one is never accused."""

import json
import re
from itertools import takewhile
from operator import eq

import pytest

from assay.testing import Scripted

TEXTS = {
    "prose": "The quick brown fox, it's said, jumps over the lazy dog. ",
    "json": '{"id":17,"tags":["a","b"]},',
    "chinese": "今天天气很好我们去公园散步吧",
    "thai": "วันนี้อากาศดีมากเราไปเดินเล่นกัน",
    "rule": "=" * 64,
}
TOKEN = re.compile(r"[A-Za-z]+|={1,64}|[\u0e00-\u0e7f]{1,4}|[\u4e00-\u9fff]{1,2}|\S")


def text_of(kind, tokens):
    return TEXTS[kind] * (tokens // len(TOKEN.findall(TEXTS[kind])))


class Cutting:
    """A server with a tokenizer and a cache, which cuts in one of the ways that Ollama has."""

    def __init__(self, cut="half", counts_cached=True, window=4096):
        self.cut, self.counts_cached, self.window, self.cache = cut, counts_cached, window, []

    def __call__(self, call):
        turns = [["<", *TOKEN.findall(m["content"]), ">"] for m in call.body["messages"]]
        while self.cut == "turns" and len(turns) > 1 and sum(map(len, turns)) > self.window:
            turns.pop(0)
        tokens = [token for turn in turns for token in turn]
        if len(tokens) > self.window:
            if self.cut is None:
                return Scripted(status=400, error="the input length exceeds the context length")
            tokens = tokens[-(self.window // 2 + 2 if self.cut == "half" else self.window) :]
        cached = 0 if self.counts_cached else len([*takewhile(bool, map(eq, self.cache, tokens))])
        self.cache, read = tokens, max(1, len(tokens) - cached)
        message = {"content": "ok"}
        if call.dialect == "ollama":
            body = {"message": message, "done": True, "done_reason": "stop"}
            return Scripted(raw=json.dumps(body | {"prompt_eval_count": read}).encode())
        body = {"choices": [{"message": message, "finish_reason": "stop"}]}
        return Scripted(raw=json.dumps(body | {"usage": {"prompt_tokens": read}}).encode())


def causes(project, model, prompts):
    cases = [{"id": name, "prompt": prompt} for name, prompt in prompts.items()]
    ran = project.run("-j", 1, model=model, prompt=None, cases=cases)
    return {case["cause"] for case in ran.cases.values()}


@pytest.mark.parametrize("cut", ["half", "window"])
@pytest.mark.parametrize("kind", TEXTS)
def test_a_prompt_just_over_the_window(project, server, model, cut, kind):
    server.script = Cutting(cut)
    assert causes(project, model, {"a": text_of(kind, 4150)}) == {"context_overflow"}


def history(*sizes):
    roles = ("user", "assistant")
    return [{roles[i % 2]: text_of("prose", size)} for i, size in enumerate(sizes)]


def test_dropped_turns(project, server, model):
    server.script = Cutting("turns")
    ran = project.run(model=model, prompt=None, messages=history(5000, 30, 30))
    assert ran.case["cause"] == "context_overflow"


def test_an_old_ollama_is_doubted_whatever_it_counts(project, server):
    server.script, server.routes["/api/version"] = Cutting("turns"), {"version": "0.11.4"}
    ran = project.run(model="ollama:fake", prompt=None, messages=history(400, 30, 3800))
    assert ran.case["cause"] == "context_overflow"


def test_a_whole_prompt_costs_no_second_call(project, server, model):
    server.script = Cutting()
    kinds = TEXTS.keys() - {"rule"}
    prompts = {f"{kind}{size}": text_of(kind, size) for kind in kinds for size in (90, 700, 3500)}
    assert causes(project, model, prompts) == {None}
    assert len(server.calls) == len(prompts)


@pytest.mark.parametrize("cut", ["half", None])
def test_a_count_that_only_looks_cut(project, server, model, cut):
    server.script = Cutting(cut)
    prompts = {"round": "a " * 2048, "thrifty": text_of("rule", 500)}
    assert causes(project, model, prompts | ({} if cut else {"full": "a " * 4094})) == {None}


def test_counts_that_leave_out_the_cached_prefix(project, server, model):
    server.script = Cutting(counts_cached=False)
    prefix = text_of("prose", 2500)
    prompts = {f"p{n}": f"{prefix} {n} " + text_of("prose", n) for n in (0, 20, 150, 400, 900)}
    assert causes(project, model, prompts) == {None}
    ran = project.run(prompt=None, messages=history(2500, 30, 30), repeats=3, cases=[{"id": "a"}])
    assert ran.code == 0


def test_a_count_that_never_changes_accuses_nobody(project, server):
    body = {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}
    for read, words in ((10, 5000), (100, 5000), (1024, 800)):
        server.script = Scripted(raw=json.dumps(body | {"usage": {"prompt_tokens": read}}).encode())
        assert project.run(prompt="cat " * words).code == 0


def test_a_reply_that_shifted_the_window(project, server):
    server.script = "word " * 400
    ran = project.run(model="ollama:fake", prompt="cat " * 300, settings={"context": 600})
    assert ran.case["cause"] == "context_overflow"
