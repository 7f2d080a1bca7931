"""The stored results are promptfoo's own: `python -m benchmarks.promptfoo_parity --update`."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest

NEED_NODE = ("modules",)


@pytest.mark.parametrize(
    "name", sorted(p.name for p in Path(__file__).with_name("configs").iterdir())
)
def test_verdicts_and_requests_are_promptfoos(project, checkout, monkeypatch, name):
    if name in NEED_NODE and not shutil.which("node"):
        pytest.skip("It needs Node.js.")
    monkeypatch.syspath_prepend(checkout)
    parity = import_module("benchmarks.promptfoo_parity")
    shutil.copytree(parity.CONFIGS / name, project.path, dirs_exist_ok=True)
    with parity.scripted_server() as server:
        for variable, value in parity.environment(server).items():
            monkeypatch.setenv(variable, value)
        ran = project.assay("run", "promptfooconfig.yaml", "--json")
    theirs = json.loads((project.path / parity.STORED).read_text(encoding="utf-8"))
    assert parity.assay_results(ran.json, server.calls) == theirs
