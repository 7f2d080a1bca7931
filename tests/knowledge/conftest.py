import json

import pytest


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
