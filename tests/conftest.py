import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import settings

import assay
from assay.cli import assay as command
from assay.ledger.database import Ledger
from assay.models import pacing
from assay.testing import FakeServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")
# Whether this machine has the retrieval model must decide no test. See `by_meaning`.
os.environ["ASSAY_RETRIEVAL"] = "words"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.get_closest_marker("live") and os.environ.get("ASSAY_REQUIRE_LIVE"):
        report.outcome = "failed"
        report.longrepr = f"A live test may not skip here: {report.longrepr}"
    return report


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def cases(self):
        return {case["id"]: case for case in self.json["cases"]}

    @property
    def case(self):
        [case] = self.json["cases"]
        return case


class Project:
    """A user's folder, and the command as they would run it there."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict | list):
            content = json.dumps(content, indent=1, ensure_ascii=False)
        elif isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def suite(self, file="suite.yaml", **keys):
        defaults = {"model": "openai:fake", "prompt": "Say it.", "cases": [{"id": "a"}]}
        keys = {key: value for key, value in (defaults | keys).items() if value is not None}
        return self.write(file, keys)

    def assay(self, *arguments):
        result = CliRunner().invoke(command, [*map(str, arguments)], catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    def run(self, *flags, **keys):
        """Run `suite.yaml`, written first if keys are given."""
        if keys or not (self.path / "suite.yaml").exists():
            self.suite(**keys)
        return self.assay("run", "suite.yaml", "--json", *flags)

    def samples(self, *run):
        return [json.loads(line) for line in self.assay("export", *run).out.split("\n") if line]

    def spawn(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        argv = [sys.executable, "-m", "assay", *map(str, arguments)]
        return subprocess.Popen(argv, text=True, **pipes | options)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ASSAY_HOME", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OLLAMA_NUM_PARALLEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.001)
    return Project(tmp_path)


@pytest.fixture
def server(project, monkeypatch):
    with FakeServer(models=("fake", "other")) as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture(params=["openai:fake", "ollama:fake"])
def model(request):
    return request.param


@pytest.fixture
def checkout():
    return Path(__file__).parent.parent


@pytest.fixture
def wait_until():
    import time

    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.005)

    return wait


@pytest.fixture
def real_model(project, monkeypatch):
    """Gives the reference of SmolLM2-360M on `embedded`, `ollama` or `llama-server`."""

    def reference(server):
        if not os.environ.get("ASSAY_LIVE_OLLAMA"):
            pytest.skip("no real servers: run the tests under scripts/servers")
        monkeypatch.setenv("OLLAMA_HOST", os.environ["ASSAY_LIVE_OLLAMA"])
        monkeypatch.setenv("OPENAI_BASE_URL", os.environ["ASSAY_LIVE_LLAMA_SERVER"])
        return {
            "embedded": "local:HuggingFaceTB/SmolLM2-360M-Instruct",
            "ollama": "ollama:smollm2-360m",
            "llama-server": "openai:smollm2-360m",
        }[server]

    return reference


@pytest.fixture
def by_meaning(monkeypatch):
    """Pages are found with the real model. Only the live tests may download it."""
    from assay.core.observer import Observer
    from assay.models.retrieval import obtaining

    monkeypatch.delenv("ASSAY_RETRIEVAL")
    obtaining.offer_retrieval_model(Observer(), yes="ASSAY_LIVE_OLLAMA" in os.environ)
    return obtaining.retrieval_embedder() or pytest.skip("run the tests under scripts/servers")


@pytest.fixture
def skill(project):
    """Writes skills/NAME.md."""

    def write(name="greet", body="Greet {{ input }}.", **keys):
        keys = {"model": "ollama:fake", "test_input": "Ada", "format_markers": "[ok]"} | keys
        header = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        return project.write(f"skills/{name}.md", f"---\nname: {name}\n{header}---\n{body}\n")

    return write


@pytest.fixture
def graded(project, server):
    """Runs cases c0, c1... that pass on "ok". `reply` is given the call and the case's number."""

    def run(reply, *flags, count=12, **keys):
        server.script = lambda call: reply(call, int(call.prompt.split()[-1]))
        cases = [{"id": f"c{number}", "vars": {"n": number}} for number in range(count)]
        prompt = None if "prompts" in keys else "Case {{ n }}"
        keys = {"prompt": prompt, "checks": [{"equals": "ok"}], "cases": cases} | keys
        return project.run(*flags, **keys)

    return run


@pytest.fixture
def as_format_2(project):
    """Leaves the ledger's cases as its third migration leaves those of an older ledger."""

    def rewrite():
        script = next(Path(assay.__file__).parent.glob("ledger/migrations/0003*")).read_text()
        with Ledger(project.path / ".assay") as ledger, ledger.transaction() as db:
            db.execute(
                "UPDATE cases SET content = 'null', greedy = 0, "
                "model_errors = iif(cause = 'check_error', 0, model_errors)"
            )
            for update in re.findall(r"^UPDATE cases.*?;", script, re.M | re.S):
                db.execute(update)
            db.execute(
                "UPDATE facts SET value = json_remove(value, '$.content', '$.chosen_by', '$.told', "
                "'$.basis.model', '$.basis.content') WHERE kind = 'watched case'"
            )

    return rewrite


@pytest.fixture
def watch(project):
    def run(cycles=1, *flags):
        return project.assay(
            "watch", "skills", "--every", "0s", "--cycles", cycles, "--out", "out", *flags
        )

    return run
