import json
import re

import pytest

from assay.core.config import load_config
from assay.knowledge.store.base import KnowledgeBase
from assay.qualify.golden.sources import shipped_sources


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

    def qualify(self, model="ollama:fake", *, passes=True):
        """On one source, which is quicker than the shipped ten."""
        claim = {"statement": "Ferry retries a part twice.", "quote": "Ferry retries a part twice."}
        self.project.write(
            "labels.yaml", {"text": f"Hello there. {claim['quote']}", "claims": [claim]}
        )
        reply = json.dumps({"claims": [claim] if passes else []})
        ran = self.evaluate("--sources", "labels.yaml", model=model, script=lambda _: reply)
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
def library(project, server):
    return Library(project, server)
