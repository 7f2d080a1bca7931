import json
import re

import pytest

import assay
from assay.testing import Scripted


class Extractor:
    """Runs an extraction on a model that gives set answers, or else copies `Label: value` lines."""

    def __init__(self, project, server):
        self.project, self.server = project, server
        self.first, self.second, self.sure = None, {}, None
        server.script = self.answer

    def answer(self, call):
        if not call.schema:
            return "Hello."
        keys = call.schema["properties"]
        text = call.prompt.rpartition("<document>")[2]
        lines = {k.lower(): v for k, v in re.findall(r"(?m)^(\w+): (.*)", text)}
        first = self.first(text) if callable(self.first) else self.first or lines
        reply = {key: first.get(key) for key in keys}
        if "value" in keys:
            name = self.field_of(call)
            reply = dict.fromkeys(keys) | self.second.get(name, {"value": first.get(name)})
        said = json.dumps(reply)
        return Scripted(said, tokens=[{said: self.sure, "x": 1 - self.sure}] if self.sure else [])

    @staticmethod
    def field_of(call):
        return re.search(r"(?:the|only) ([\w.]*\w)", call.prompt.rpartition("\n")[2])[1]

    @property
    def asked_again(self):
        calls = [call for call in self.server.calls if call.body.get("max_tokens") != 1]
        return [self.field_of(call) for call in calls if "value" in call.schema["properties"]]

    def run(self, fields, **options):
        kinds = {"date": {"type": "string", "format": "date"}}
        properties = {
            name: kinds.get(kind, {"type": kind}) if isinstance(kind, str) else kind
            for name, kind in fields.items()
        }
        schema = {"type": "object", "properties": properties}
        return assay.extract("in", schema=schema, model="openai:fake", dir="job", **options)

    def row(self, text, fields, first=None, second=None, **options):
        self.project.write("in/a.txt", text)
        self.first, self.second = first, second or {}
        [row] = self.run(fields, **options).rows()
        return row


@pytest.fixture
def extractor(project, server):
    return Extractor(project, server)
