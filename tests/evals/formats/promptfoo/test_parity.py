"""The stored results are promptfoo's own: `python -m benchmarks.promptfoo_parity --update`."""

import json
import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from assay.evals.formats.promptfoo.assertions.plain import PLAIN_TYPES

CONFIGS = Path(__file__).with_name("configs")
NEED_NODE = ("habits", "modules")


@pytest.mark.parametrize("name", sorted(path.name for path in CONFIGS.iterdir()))
def test_verdicts_and_requests_are_promptfoos(project, checkout, monkeypatch, name):
    if name in NEED_NODE and not shutil.which("node"):
        pytest.skip("It needs Node.js.")
    monkeypatch.syspath_prepend(checkout)
    parity = import_module("benchmarks.promptfoo_parity")
    shutil.copytree(CONFIGS / name, project.path, dirs_exist_ok=True)
    with parity.scripted_server() as server:
        for variable, value in parity.environment(server).items():
            monkeypatch.setenv(variable, value)
        ran = project.assay("run", "promptfooconfig.yaml", "--json")
    theirs = json.loads((project.path / parity.STORED).read_text(encoding="utf-8"))
    assert parity.assay_results(ran.json, server.calls) == theirs


def test_every_assertion_that_needs_no_judge_is_compared():
    written = "".join(path.read_text("utf-8") for path in CONFIGS.glob("*/promptfooconfig.yaml"))
    compared = set(re.findall(r"type: ([\w-]+)", written))
    kinds = (*PLAIN_TYPES, "javascript", "python")
    assert {prefix + kind for kind in kinds for prefix in ("", "not-")} <= compared
