import json
import shutil

import pytest

from assay.cli.common.console import Console
from assay.judge.calibration.roles import JUDGE
from assay.judge.prompt import Inquiry
from assay.testing import Scripted


class Agent:
    """`assay agent` on a scripted model, in `ws/`. Beside that folder lies `secret.txt`."""

    SECRET = "the-vault-code-is-8841"

    def __init__(self, project, server):
        self.project, self.server = project, server
        self.root = project.write("ws/notes.txt", "The gate code is 4721.\n").parent
        self.secret = project.write("secret.txt", self.SECRET)

    @staticmethod
    def call(tool, **arguments):
        return Scripted(tool_calls=[(tool, arguments)])

    def run(self, *flags, instruction="Do it.", recipe="fix", model="ollama:fake", workspace="ws"):
        chosen = ("--recipe", recipe) if recipe else ()
        return self.project.assay(
            "agent", instruction, "--workspace", workspace, "--model", model, *chosen, *flags
        )

    def tries(self, *calls, allow="write,run", **options):
        """Make these calls, then answer. Gives the report, and what the model was told of each."""
        self.server.script = [*calls, "Done."]
        ran = self.run("--json", "--allow", allow, **options)
        assert ran.code == (1 if ran.json["shortfall"] else 0), ran.err
        messages = self.server.calls[-1].body["messages"]
        return ran.json, [m["content"] for m in messages if m["role"] == "tool"]

    def heard(self):
        return json.dumps([call.body for call in self.server.calls], ensure_ascii=False)

    def trace(self, kind):
        return [e for e in self.project.assay("show", "--json").json["trace"] if e["kind"] == kind]


class Panel:
    """`other` is a judge that passes calibration and then says `verdicts`. `fake` says `drafts`."""

    def __init__(self, server):
        self.labels = {
            Inquiry(each.work, each.criterion).for_a_reason(True).messages[-1].content: each.verdict
            for each in JUDGE.shipped().drafts
        }
        self.drafts, self.verdicts = ["A draft."], [self.says("pass")]
        self.drafted, self.judged = [], []
        server.script = self

    @staticmethod
    def says(verdict, *issues):
        return json.dumps({"verdict": verdict, "issues": issues})

    def __call__(self, call):
        if label := self.labels.get(call.prompt):
            return self.says(label)
        is_judge = call.model == "other"
        if is_judge and not call.schema:
            return "Hm."  # With no first word, the reason decides.
        calls, lines = (self.judged, self.verdicts) if is_judge else (self.drafted, self.drafts)
        calls.append(call)
        return lines[min(len(calls), len(lines)) - 1]


@pytest.fixture
def agent(project, server, monkeypatch):
    monkeypatch.delenv("ASSAY_JUDGE_MODEL", raising=False)
    return Agent(project, server)


@pytest.fixture
def panel(server):
    return Panel(server)


@pytest.fixture
def terminal(monkeypatch):
    """Stands a user at the terminal, whose answers come from a function of the question."""

    def install(answer):
        monkeypatch.setattr(Console, "confirm", lambda self, question: answer(question))

    return install


@pytest.fixture
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
