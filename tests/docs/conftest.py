"""The manual's pages, and a scripted model that can do what they ask of one."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from assay.judge.calibration.roles import JUDGE
from assay.judge.prompt import Inquiry
from assay.qualify.golden.sources import shipped_sources
from assay.runtime.quotes.finding import find_quote
from assay.testing import FakeServer, Scripted

CHECKOUT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Block:
    """A fenced block. docs/architecture.md explains the markers."""

    line: int
    text: str
    language: str = ""
    file: str = ""
    exit: str = "0"
    live: bool = False
    unrun: str = ""
    seen: str = ""

    @classmethod
    def read(cls, token):
        language, *words = shlex.split(token.info) or [""]
        markers = dict(word.split("=", 1) if "=" in word else (word, True) for word in words)
        return cls(token.map[0] + 1, token.content, language, **markers)


class Page:
    def __init__(self, path):
        self.path = path
        self.name = f"reference/{path.stem}" if path.parent.name == "reference" else path.stem
        self.tokens = MarkdownIt().enable("table").parse(path.read_text("utf-8"))
        self.blocks = [Block.read(t) for t in self.tokens if t.type in ("fence", "code_block")]
        self.spans = [child for token in self.tokens for child in token.children or ()]


@pytest.fixture
def read_page():
    return Page


def _pages():
    paths = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
    return [Page(path) for path in paths]


def pytest_generate_tests(metafunc):
    def each(name, pages):
        metafunc.parametrize(name, pages, ids=lambda page: page.name)

    if "page" in metafunc.fixturenames:
        each("page", _pages())
    if "live_page" in metafunc.fixturenames:
        each("live_page", [page for page in _pages() if any(b.live for b in page.blocks)])


# The first pattern that the last message matches gives the answer.
ANSWERS = {
    "workshop open on weekdays": "At 9:30.",
    "What is the order number": "48213",
    "colour is the helmet": "Red.",
    "How many days do I have": "30 days.",
    "On which day": "On Sunday.",
    "Is its delivery free": "No.",
    "order number and the item": '{"order": 48213, "item": "pump"}',
    "brakes failed": '"negative"',
    "inner tubes cost": "18 euros.",
    "colour is my bike": "Green.",
    "capital of France": "Paris.",
    "capital of Norway": "Oslo.",
    "What is my name": "Ada.",
    "numbered list": "1. Prepare.\n2. Do it.\n3. Tidy up.",
    "short question": "When does it crash?",
    "headline": "Library stays open late",
    "one advantage": "Pro: exercise\nCon: rain",
    "short Python function": "def larger(a, b):\n    return max(a, b)",
    "positive or negative": "negative",
    "SQL query": "SELECT name FROM customers WHERE city = 'Oslo'",
    "Summarize the text": "The backup failed, and then finished.",
    "Support ticket": '{"product": "printer", "problem": "It jams."}',
    "def with_discount": "```python\ndef with_discount(price, percent):\n"
    "    return price - price * percent / 100\n```",
    "cache the tokens": "Key the cache on the session.",
    r"batches\(items": "def batches(items, size):\n    if size < 1:\n        raise ValueError\n"
    "    return [items[at : at + size] for at in range(0, len(items), size)]\n",
    "": "We are sorry, please accept a refund for the pump.",
}
# For a model that has tools: the calls that an instruction needs, in order.
TOOL_CALLS = {
    "order A17": [("order_status", {"order": "A17"})],
    "order B42": [("order_status", {"order": "B42"})],
    "weather in Oslo": [("weather", {"city": "Oslo"})],
    "shop close|opening hours": [("read", {"path": "hours.txt"})],
    "delivery take": [("read", {"path": "delivery.txt"})],
    "Fix the bug": [
        ("edit", {"path": "prices.py", "old": "price + price", "new": "price - price"}),
        ("run", {"argv": ["python", "check.py"]}),
    ],
}


def _looked_up(table, text):
    return next(value for pattern, value in table.items() if re.search(pattern, text))


class ScriptedModel:
    def __init__(self):
        self.labels = {
            Inquiry(each.work, each.criterion).for_a_reason(True).messages[-1].content: each.verdict
            for each in JUDGE.shipped().drafts
        }
        self.golden = shipped_sources().sources

    def __call__(self, call):
        fields = (call.schema or {}).get("properties", {})
        if call.body.get("tools"):
            return self.act(call.body["messages"])
        if call.prompt.endswith("\nMet?"):
            return "Hm."  # With no first word, the judge's reason decides.
        if call.prompt.endswith("1 or 2?"):
            return "2" if "<answer1>\nSorry." in call.prompt else "1"
        if "verdict" in fields:
            return json.dumps({"reason": "So.", "verdict": self.labels.get(call.prompt, "pass")})
        if "next" in fields:
            return json.dumps(self.hop(call.prompt, fields))
        if "<document>" in call.prompt:
            return json.dumps(self.fields_of_invoice(call.prompt, fields))
        if "subtotal" in fields:
            return json.dumps(self.invoice(call.prompt))
        if "claims" in fields:
            return json.dumps({"claims": self.extract(call.prompt.partition(":\n")[2])})
        if fields.keys() & {"citations", "points", "lesson"}:
            reply = self.cite(call.prompt)
            return json.dumps({name: reply[name] for name in fields})
        return _looked_up(ANSWERS, call.prompt)

    def extract(self, passage):
        """The labelled claims of a golden source; of any other, its one-line sentences."""
        for source in self.golden:
            if passage.strip() in source.text:
                found = [claim for claim in source.claims if find_quote(claim.quote, passage)]
                return [{"quote": each.quote, "statement": each.statement} for each in found]
        lines = [line for line in passage.splitlines() if line.endswith(".")]
        return [{"quote": line, "statement": line} for line in lines]

    @staticmethod
    def cite(prompt):
        """Repeats the first page shown, in every form that the knowledge commands ask for."""
        pages = dict(re.findall(r"(?m)^\[([\w-]+)\] (?:\(.*?\) )?(.*?\.)(?: |$)", prompt))
        first, said = next(iter(pages.items()))
        return {
            "citations": [{"id": first, "quote": said}],
            "answer": said,
            "points": [{"cites": [first], "text": said}],
            "lesson": said,
            "kind": "pattern",
            "supporting": list(pages),
            "opposing": [],
        }

    @staticmethod
    def act(messages):
        """Makes the calls, and then answers with the last result."""
        instruction = next(m["content"] for m in messages if m["role"] == "user")
        results = [m["content"] for m in messages if m["role"] == "tool"]
        left = _looked_up(TOOL_CALLS, instruction)[len(results) :]
        return Scripted(tool_calls=left[:1]) if left else results[-1]

    @staticmethod
    def hop(prompt, fields):
        patches = re.findall(r"(?m)^PATCH\|.*rev=(\d+)\|next=([^|\n]+)", prompt)
        rows = [(-1, re.search(r"base_next=([^|\n]+)", prompt)[1]), *patches]
        first_choices = {name: field["enum"][0] for name, field in fields.items()}
        return first_choices | {"next": max(rows, key=lambda row: int(row[0]))[1]}

    def fields_of_invoice(self, prompt, wanted):
        text = prompt.partition("<document>\n")[2]
        last_words = [line.split()[-1] for line in self.invoice(text).values()]
        items = re.findall(r"(?m)^(.+)  (\S+)$", text)
        known = dict(zip(("invoice_number", "net", "tax", "total"), last_words, strict=True))
        known["supplier"] = text.partition("\n")[0]
        known["items"] = [{"description": name, "amount": amount} for name, amount in items]
        if "value" in wanted:
            known["value"] = known.get(re.findall(r"(?:the|only) (\w+)", prompt.split("\n")[-1])[0])
        return {name: known.get(name) for name in wanted}

    @staticmethod
    def invoice(prompt):
        amounts = re.search(r"(?m)^((?:Subtotal|Net).*)\n(.*)\n(.*)", prompt).groups()
        lines = re.search(r"(?m)^Invoice.*", prompt)[0], *amounts
        return dict(zip(("number", "subtotal", "tax", "total"), lines, strict=True))


@pytest.fixture
def scripted(project, monkeypatch):
    """Answers to every `ollama:` and `openai:` name in the manual. The project has examples/."""
    leftovers = shutil.ignore_patterns(".assay", "__pycache__", "tapes")
    shutil.copytree(CHECKOUT / "examples", project.path / "examples", ignore=leftovers)
    names = ("llama3.1:8b", "llama3.2:3b", "qwen3:8b", "qwen3:14b", "qwen3-32b")
    with FakeServer(ScriptedModel(), models=names) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
