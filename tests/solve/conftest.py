import json
import random
import re
from pathlib import Path

import pytest


def _right_hop(prompt):
    patches = re.findall(r"^PATCH\|id=[^|]+\|rev=(\d+)\|next=([^|\n]+)", prompt, re.MULTILINE)
    if patches:
        return max(patches, key=lambda patch: int(patch[0]))[1]
    return re.search(r"^NODE\|.*base_next=([^|\n]+)", prompt, re.MULTILINE)[1]


class Players:
    """Scripted models for the graph audit. They know only the prompt and the schema."""

    right_hop = staticmethod(_right_hop)

    @staticmethod
    def _answer(call, choose):
        if call.schema is None:
            return "Some notes."
        fields = call.schema["properties"]
        answer = {name: field["enum"][0] for name, field in fields.items()}
        return json.dumps(answer | {"next": choose(fields["next"]["enum"])})

    def right(self, call):
        return self._answer(call, lambda _: _right_hop(call.prompt))

    def wrong(self, call):
        return self._answer(call, lambda c: next(x for x in c if x != _right_hop(call.prompt)))

    def random(self, call):
        return self._answer(call, random.Random(call.seed).choice)


@pytest.fixture
def players():
    return Players()


class Audit:
    """A generated corpus, and the commands that work on it."""

    def __init__(self, project, *flags):
        self.project = project
        assert project.assay("solve", "generate", "data", *flags).code == 0
        self.corpus = Path("data/corpus.txt")
        self.oracle = json.loads(Path("data/oracle.json").read_text())["oracle"]
        self.hops = sum(len(case["path"]) for case in self.oracle)

    def command(self, *flags, model="ollama:fake"):
        return ["solve", "graph-audit", self.corpus, "-m", model, "--dir", "job", "--json", *flags]

    def solve(self, *flags, model="ollama:fake"):
        return self.project.assay(*self.command(*flags, model=model))

    def is_solved(self):
        return json.loads(Path("job/final_results.json").read_text()) == {"results": self.oracle}


@pytest.fixture
def make_audit(project):
    return lambda *flags: Audit(project, *flags)


@pytest.fixture
def audit(make_audit, server, players):
    server.script = players.right
    return make_audit("--cases", 3)
