import json
import re
import zlib
from types import SimpleNamespace

import numpy as np
import pytest

from assay.core.config import load_config
from assay.judge.calibration.roles import GROUNDING
from assay.knowledge.promote import groups
from assay.knowledge.store.base import KnowledgeBase
from assay.ledger.records import Usage
from assay.models.entailment.backend import Entailment
from assay.models.records import ModelInfo, Reply, Token
from assay.qualify.golden.sources import LEAST_FACTS, LEAST_FILLER, shipped_sources


class Knowledge:
    """The knowledge folder of a project, written as a person would write it."""

    def __init__(self, project):
        self.project = project

    def page(self, id, title, details="", *, file=None, **keys):
        keys = {"id": id, "type": "pattern", "scope": "global", "status": "active"} | keys
        header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
        text = f"---\n{header}---\n# {title}\n\n{details}\n"
        return self.project.write(f"knowledge/{file or id}.md", text.encode())

    def run(self, *arguments):
        return self.project.assay("kb", *arguments)

    def context(self, task, project=None, *flags):
        ran = self.run(
            "context", task, *(("--project", project) if project else ()), *flags, "--json"
        )
        assert ran.code == 0, ran.err
        return ran.json

    def selected(self, *arguments):
        return [page["id"] for page in self.context(*arguments)["selected"]]

    def excluded(self, *arguments):
        return {page["id"]: page["reason"] for page in self.context(*arguments)["excluded"]}


@pytest.fixture
def kb(project):
    return Knowledge(project)


class SharedWords:
    """Stands in for the embedding model, which only live tests may download."""

    identity, dimensions = "shared words", 4096

    def embed(self, texts):
        rows = np.zeros((len(texts), self.dimensions))
        for row, text in zip(rows, texts, strict=True):
            words = re.findall(r"\w{4,}", text.lower())
            row[[zlib.crc32(word.encode()) % self.dimensions for word in words]] = 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Library:
    """A project's knowledge, fed by a model that reads each sentence of a passage as a claim."""

    def __init__(self, project, server):
        self.project, self.server = project, server
        server.script = self.copy_sentences

    @staticmethod
    def copy_sentences(call):
        passage = call.prompt.partition(":\n")[2]
        lines = [line for line in passage.split("\n") if line.endswith((".", "。"))]
        plain = [re.sub(r"[*`]", "", line) for line in lines]
        return json.dumps({"claims": [{"statement": line, "quote": line} for line in plain]})

    def evaluate(self, *flags, model="ollama:fake", script=None):
        """The golden evaluation, by default on a model that knows the expected claims."""
        earlier, self.server.script = self.server.script, script or self.expected_claims
        ran = self.project.assay("eval", "golden", "--model", model, "--json", *flags)
        self.server.script = earlier
        return ran

    def labelled(self):
        """The least that is accepted as a corpus, which is quicker than the shipped one."""
        facts = [f"Queue {number} holds jobs." for number in range(LEAST_FACTS)]
        filler = [f"Hello there{'e' * number}!" for number in range(LEAST_FILLER)]
        claims = [{"statement": fact, "quote": fact} for fact in facts]
        return {"text": "\n".join([*facts, *filler]), "claims": claims}

    def qualify(self, model="ollama:fake", *, passes=True):
        def script(call):
            claims = [c for c in self.labelled()["claims"] if passes and c["quote"] in call.prompt]
            return json.dumps({"claims": claims})

        self.project.write("labels.yaml", self.labelled())
        ran = self.evaluate("--sources", "labels.yaml", model=model, script=script)
        assert ran.code == (0 if passes else 1), ran.err
        self.server.calls.clear()

    @staticmethod
    def expected_claims(call, reword=lambda statement: statement):
        claims = [
            {"quote": claim.quote, "statement": reword(claim.statement)}
            for source in shipped_sources().sources
            for claim in source.claims
            if claim.quote in call.prompt
        ]
        return json.dumps({"claims": claims})

    def says(self, *replies):
        self.server.script = [json.dumps(reply) for reply in replies]

    def proposes(self, *claims):
        self.says({"claims": [{"statement": said, "quote": quote} for said, quote in claims]})

    def kb(self, *arguments, model="ollama:fake"):
        return self.project.assay(
            "kb", *arguments, *(["--model", model] if model else []), "--json"
        )

    def ingest(self, text=None, *flags, name="doc.md", project="auth", model="ollama:fake"):
        if text is not None:
            self.project.write(name, text)
        return self.kb("ingest", name, *(["-p", project] if project else []), *flags, model=model)

    def capture(self, *paths, project="auth"):
        return self.kb("capture", *paths, "-p", project, model=None)

    @property
    def base(self):
        return KnowledgeBase(load_config())

    def pages(self, kind="claim"):
        return {page.title: page for page in self.base if page.type == kind}

    def edit(self, page, old, new):
        path = self.base.folder / page.path
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def files(self):
        found = (path for path in self.base.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}

    def context(self, task, project):
        from assay.knowledge.retrieve.manifest import build_manifest

        return build_manifest(self.base, task, project)


@pytest.fixture
def library(project, server, monkeypatch):
    monkeypatch.setenv("ASSAY_GROUNDING_MODEL", "nli:./absent")  # Whatever this machine has.
    monkeypatch.setattr(groups, "downloaded_embedder", SharedWords)
    return Library(project, server)


@pytest.fixture
def entailment(library, monkeypatch):
    """A model whose `labels` a test sets by statement. Any other statement does not follow."""
    shipped = GROUNDING.shipped().drafts
    model = SimpleNamespace(labels={}, asked=[])
    known = {draft.work: "entailment" for draft in shipped if draft.verdict == "pass"}

    async def probe(self):
        return ModelInfo(identity="sha256:scripted", verified=True, on_this_machine=True)

    async def loaded(self):
        pass

    async def send(self, request, body):
        text, statement = (message.content for message in request.messages)
        model.asked.append((text, statement))
        label = (known | model.labels).get(statement, "neutral")
        top = {"entailment": 0.7 if label == "unsure" else 0.0} | {label: 1.0}
        return Reply(text=label, tokens=(Token(label, 1, top),), finish="stop", usage=Usage())

    for name, method in (("probe", probe), ("_loaded", loaded), ("send", send)):
        monkeypatch.setattr(Entailment, name, method)
    return model
