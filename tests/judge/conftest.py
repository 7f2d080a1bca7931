import json
import re

import pytest

from assay.core.config import load_config
from assay.judge.calibration.bar import Score
from assay.judge.calibration.qualifications import entry_for
from assay.judge.calibration.roles import JUDGE
from assay.models.lockfile import Lockfile
from assay.models.references import resolve

_ASKED = re.compile(r"<(work[-\w]*)>\n(?P<work>.*)\n</\1>\nCriterion: (?P<criterion>.*?)\n", re.S)


class ScriptedJudge:
    """Knows the shipped labels. Other work passes if it holds the criterion's last word.

    It gives no first word unless a test scripts one, so that its reason decides.
    """

    def __init__(self, server):
        self.server = server
        self.labels = {(e.criterion, e.work): e.verdict for e in JUDGE.shipped().drafts}
        self.in_calibration = None  # A function of the right verdict, to reply otherwise.
        self.on_other_work = None  # A function of the call, likewise.
        self.word = self.thinking = lambda _: "Hm."
        server.script = self

    @staticmethod
    def says(verdict, *issues, **more):
        return json.dumps({"verdict": verdict, "issues": issues, **more})

    @staticmethod
    def asked(call):
        found = next(
            filter(None, (_ASKED.search(m["content"]) for m in call.body["messages"][::-1]))
        )
        return found["criterion"], found["work"]

    def always(self, verdict):
        self.in_calibration = self.on_other_work = lambda _: self.says(verdict)

    def _calls(self, calibrating):
        judged = [call for call in self.server.calls if call.schema]
        return [call for call in judged if (self.asked(call) in self.labels) == calibrating]

    @property
    def calibration_calls(self):
        return self._calls(True)

    @property
    def other_calls(self):
        return self._calls(False)

    def __call__(self, call):
        if call.prompt.endswith("\nMet?"):
            return self.word(call)
        if "Think briefly" in call.prompt:
            return self.thinking(call)
        if not call.schema:
            return call.prompt  # The model under test says its prompt back.
        criterion, work = self.asked(call)
        if label := self.labels.get((criterion, work)):
            return (self.in_calibration or self.says)(label)
        if self.on_other_work:
            return self.on_other_work(call)
        word = criterion.split()[-1]
        return self.says("pass") if word in work else self.says("fail", f"No {word}.")


@pytest.fixture
def judge(server, monkeypatch):
    monkeypatch.delenv("ASSAY_JUDGE_MODEL", raising=False)
    return ScriptedJudge(server)


@pytest.fixture
def critique(project):
    def run(
        *flags, work="We offer a refund.", criteria=("Mentions a refund",), model="ollama:fake"
    ):
        project.write("work.txt", work)
        named = [part for criterion in criteria for part in ("--criterion", criterion)]
        return project.assay("critique", "work.txt", *named, "--model", model, *flags)

    return run


@pytest.fixture
def qualify(project):
    return lambda *flags: project.assay(
        "models", "qualify", "ollama:fake", "--role", "judge", *flags
    )


@pytest.fixture
def own_rows():
    """Examples that the scripted judge gets right."""

    def rows(bad=19, good=5):
        return [
            {"criterion": "Mentions a refund", "work": f"{text} {number}", "verdict": verdict}
            for text, verdict, count in (("Sorry.", "fail", bad), ("A refund.", "pass", good))
            for number in range(count)
        ]

    return rows


@pytest.fixture
def qualified(project, judge):
    """The judge, as assay.lock would have it after a faultless calibration."""
    score, config = Score.blank(60, 40), load_config()
    for draft in JUDGE.shipped().drafts:
        score.count(draft.verdict, draft.verdict)
    spec, identity = resolve("ollama:fake", config), f"sha256:{judge.server.digests['fake']}"
    Lockfile(config).put(entry_for(JUDGE, spec, identity, JUDGE.shipped(), score))
    return judge


@pytest.fixture
def locked(project):
    def entries():
        path = project.path / "assay.lock"
        return json.loads(path.read_text())["qualifications"] if path.exists() else []

    return entries
