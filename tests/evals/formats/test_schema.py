import json
import os
import shutil
import subprocess
import sys

import jsonschema_rs
import pytest
import yaml

from assay.core.files.scalars import as_data
from assay.core.files.yaml_reader import read_yaml
from assay.evals.cases.keys import WrittenCase, WrittenSuite
from assay.evals.checks.catalogue import check_names
from assay.evals.formats.schema.document import suite_schema
from assay.evals.formats.schema.values import CHECK_VALUES

SCHEMA = suite_schema()
VALIDATOR = jsonschema_rs.validator_for(SCHEMA)
SUITE = {"model": "openai:fake", "prompt": "Hi", "vars": {"n": 2, "w": ["a"]}, "cases": [{"id": 7}]}

RIGHT = [
    "checks: [json, {json: true}, {contains: 42}, {equals: {file: check.py}}, {regex: '^a'}]",
    "checks: [{max_words: '{{ n }}'}, {markers: '{{ w }}'}, {number: {value: 1, tolerance: 0.1}}]",
    "checks: [{not: {any_of: [{bullets: {min: '{{ n }}'}}, {sentences: 2}]}}, {max_seconds: 2m}]",
    "checks: [{occurrences: {word: a, count: 1}}, {json_field: {path: a, equals: [1]}}]",
    "checks: [{python: 'check.py:f'}, {python: {function: 'check.py:f', min_score: 0.2}}]",
    "{min_pass_rate: 80%, min_cases_passed: 0.9, repeats: 2, tier: smoke, budget: {calls: 9}}",
    "settings: {temperature: 0, stop: END, timeout: 2m, extra: {a: 1}}",
    "{prompt: null, prompts: {a: Hi, b: [{system: Be brief}, {role: user, content: Hi}]}}",
    "{prompt: null, turns: [Hi, {user: More, checks: [{icontains: a}]}]}",
    "{tools: [{name: f, result: 3}], checks: [{tool_called: {name: f, arguments: {a: 1}}}]}",
    "target: {python: 'check.py:f'}",
]
WRONG = [
    "promt: Hi",
    "cases: null",
    "cases: [{id: a, message: Hi}]",
    "tier: flaky",
    "repeats: 0",
    "min_pass_rate: 80",
    "models: openai:fake",
    "settings: {temprature: 1}",
    "settings: {top_p: 2}",
    "settings: {effort: most}",
    "budget: {token: 5}",
    "checks: {contains: a}",
    "checks: [{contain: a}]",
    "checks: [contains]",
    "checks: [{contains: a, max_words: 3}]",
    "checks: [{contains: [a, b]}]",
    "checks: [{markers: a}]",
    "checks: [{max_words: many}]",
    "checks: [{not: {bullets: {least: 1}}}]",
    "checks: [{python: check.py}]",
    "{prompt: null, messages: [{human: Hi}]}",
    "target: {command: echo hi}",
    "tools: [{description: nameless}]",
]


def written(changes):
    merged = SUITE | yaml.safe_load(changes)
    return {key: value for key, value in merged.items() if value is not None}


@pytest.mark.parametrize("changes", RIGHT + WRONG)
def test_the_schema_and_the_loader_agree(project, server, changes):
    project.write("check.py", "def f(text): return True")
    project.write("suite.yaml", written(changes))
    is_loaded = project.assay("run", "suite.yaml").code != 2
    assert is_loaded == VALIDATOR.is_valid(written(changes)) == (changes in RIGHT)


def test_the_committed_copy_is_current(project, checkout):
    committed = json.loads((checkout / "docs" / "suite.schema.json").read_text())
    assert project.assay("schema").json == committed, "assay schema > docs/suite.schema.json"


def test_it_has_every_key_and_every_check():
    assert jsonschema_rs.meta.is_valid(SCHEMA)
    assert SCHEMA["properties"].keys() == {*WrittenSuite.__struct_fields__}
    assert SCHEMA["definitions"]["case"]["properties"].keys() == {*WrittenCase.__struct_fields__}
    assert CHECK_VALUES.keys() <= set(check_names())


def test_the_shipped_suites_are_valid(checkout):
    files = [*checkout.glob("examples/**/*.yaml"), *checkout.glob("src/assay/**/*.yaml")]
    documents = {path: as_data(read_yaml(path)) for path in files}
    suites = {path: d for path, d in documents.items() if isinstance(d, dict) and "cases" in d}
    assert len(suites) >= 2
    assert not [path for path, suite in suites.items() if not VALIDATOR.is_valid(suite)]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_has_a_script(project, shell):
    ran = project.assay("completion", shell)
    assert ran.code == 0
    assert f"_ASSAY_COMPLETE={shell}_complete" in ran.out


def test_bash_completes_commands_and_choices():
    probe = [shutil.which("bash") or "false", "-c", "((BASH_VERSINFO[0] >= 5))"]
    if subprocess.run(probe).returncode:
        pytest.skip("needs bash 5")
    script = """
        eval "$(assay completion bash)"
        COMP_WORDS=(assay run --tier s); COMP_CWORD=3; _assay_completion assay
        echo "${COMPREPLY[*]}"
    """
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.split() == ["smoke", "stable"]
