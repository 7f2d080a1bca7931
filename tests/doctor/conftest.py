import json
import random
import re
from dataclasses import dataclass, field

import pytest

from assay.doctor import diagnosis as doctor_module
from assay.testing import Scripted

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath"]


def keep_the_end(messages, window):
    return [sum(messages, [])[-window:]]  # noqa: RUF017


def keep_the_start(messages, window):
    return [sum(messages, [])[:window]]  # noqa: RUF017


def keep_half(messages, window):
    return keep_the_end(messages, window // 2)


def drop_oldest(messages, window):
    while len(messages) > 1 and sum(map(len, messages)) > window:
        messages = messages[1:]
    return keep_the_end(messages, window)


def drop_after_first(messages, window):
    while len(messages) > 2 and sum(map(len, messages)) > window:
        messages = [messages[0], *messages[2:]]
    return keep_the_end(messages, window)


def erase_blocks(messages, window):
    """Half a window at a time, so that what is left still grows with the prompt."""
    return keep_the_end(messages, window // 2 + sum(map(len, messages)) % (window // 2))


CUTS = {
    cut.__name__: cut
    for cut in (
        keep_the_end,
        keep_the_start,
        keep_half,
        drop_oldest,
        drop_after_first,
        erase_blocks,
    )
}


@dataclass
class Simulated:
    """A sound model and server, in which a word is a token. Each field can give it a flaw."""

    window: int = 3000
    cut: str | None = None
    counts: bool = True
    counts_before_cutting: bool = False
    enforces_schemas: bool = True
    ignores: set[str] = field(default_factory=set)
    drifts: bool = False
    thinks: str | None = None  # "by level" or "one way"
    tool_reply: Scripted = field(default_factory=lambda: Scripted(tool_calls=[("t", {})]))
    asked: int = 0

    def __call__(self, call):
        self.asked += 1
        messages = [message["content"].split() for message in call.body["messages"]]
        if (sent := sum(map(len, messages))) > self.window:
            if self.cut is None:
                return Scripted(status=400, error="the input length exceeds the context length")
            messages = CUTS[self.cut](messages, self.window)
        if call.body.get("tools"):
            return self.tool_reply
        read = [word for message in messages for word in message]
        counted = sent if self.counts_before_cutting else len(read)
        return self._reply(call, self._text(call, " ".join(read)), counted)

    def _text(self, call, prompt):
        if call.schema and self.enforces_schemas:
            properties = call.schema["properties"].items()
            return json.dumps({name: rule["enum"][0] for name, rule in properties})
        if code := re.search(r"code word is (\w+)", prompt):
            return code[1]
        options = call.body.get("options", call.body)
        options = {name: value for name, value in options.items() if name not in self.ignores}
        narrowed = options.keys() & {"top_k", "min_p"} or options.get("top_p", 1) < 1
        seed = options.get("seed", self.asked) if options.get("temperature") else 0
        draw = random.Random(-self.asked if self.drifts else 0 if narrowed else seed)
        budget = options.get("max_tokens") or options.get("num_predict") or 30
        text = " ".join(draw.choices(WORDS, k=min(budget, 30)))
        return text.partition(options["stop"][0])[0] if "stop" in options else text

    def _reply(self, call, text, read):
        effort = call.body.get("reasoning_effort") or call.body.get("think")
        thought = {"by level": f"At {effort}.", "one way": "Hm."}.get(self.thinks) if effort else ""
        message, written = {"content": text, "thinking": thought}, len(text.split())
        if call.dialect == "ollama":
            body = {"message": message, "done": True, "done_reason": "stop"}
            usage = {"prompt_eval_count": read, "eval_count": written}
        else:
            body = {"choices": [{"message": message, "finish_reason": "stop"}]}
            usage = {"usage": {"prompt_tokens": read, "completion_tokens": written}}
        return Scripted(raw=json.dumps(body | usage if self.counts else body).encode())


@pytest.fixture
def simulated(server):
    server.script = Simulated()
    return server.script


@pytest.fixture
def sandbox(monkeypatch):
    """Stands in for the sandbox, which has tests of its own. Set `error` to take it away."""

    class StandIn:
        error = None

        def describe(self):
            return "a stand-in"

    async def open_sandbox(config):
        if stand_in.error:
            raise stand_in.error
        return stand_in

    stand_in = StandIn()
    monkeypatch.setattr(doctor_module, "open_sandbox", open_sandbox)
    return stand_in


class Diagnosed(dict):
    """Findings by their check."""

    def __init__(self, ran):
        sections = [*(model["findings"] for model in ran.json["models"]), ran.json["machine"]]
        super().__init__({found["check"]: found for section in sections for found in section})
        self.code, self.json = ran.code, ran.json

    @property
    def flaws(self):
        statuses = {check: found["status"] for check, found in self.items()}
        return {check: s for check, s in statuses.items() if s not in ("ok", "unknown")}


@pytest.fixture
def doctor(project, sandbox):
    return lambda *arguments: Diagnosed(project.assay("doctor", "--json", *arguments))
