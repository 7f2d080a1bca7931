"""What the comparison with promptfoo cannot show: limits, and what never becomes code."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.files.place import Place
from assay.evals.formats.promptfoo.code import engine
from assay.evals.formats.promptfoo.code.splicing import spliced


def js(code):
    return [{"type": "javascript", "value": code}]


@pytest.mark.parametrize(
    "body",
    [
        "while (true) {}",
        "try { while (true) {} } catch { return true }",
        "return /(a+)+$/.test('a'.repeat(50) + 'b')",
        "const all = []; while (true) all.push('x'.repeat(1e7) + all.length)",
        "return new Promise(() => {})",
        "const again = () => Promise.resolve().then(again); again(); return new Promise(() => {})",
    ],
)
def test_code_past_a_limit_gives_no_verdict(monkeypatch, body):
    monkeypatch.setattr(engine, "SECONDS", 0.1)
    assert engine.run_inline(f"function () {{ {body} }}", "function", []).keys() == {"unusable"}


@pytest.mark.parametrize(
    "use", ["fetch('/')", "process.mainModule.require('fs')", "new URL('a:b'); fetch('/')"]
)
def test_what_the_engine_lacks_is_an_error_even_if_it_is_caught(evaluate, use):
    ran = evaluate(asserts=js(f"try {{ {use} }} catch {{}}\nreturn true"))
    assert ran.case["cause"] == "check_error"


@pytest.mark.skipif(not shutil.which("node"), reason="It needs Node.js.")
def test_code_that_borrows_a_global_from_node_keeps_its_limits(monkeypatch):
    def run(body):
        return engine.run_inline(f"function () {{ URL; {body} }}", "function", [])

    assert run("return [typeof require, globalThis.a = !globalThis.a]") == {
        "value": ["undefined", True]
    }
    assert run("return globalThis.a = !globalThis.a") == {"value": True}
    assert "EvalError" in run("return URL.constructor('return 1')()")["error"]
    monkeypatch.setattr(engine, "SECONDS", 0.2)
    assert run("while (true) {}").keys() == {"unusable"}


def test_code_sees_no_credential_and_nothing_of_another_answer(evaluate, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "private")
    monkeypatch.setenv("LEVEL", "3")
    code = "const first = !globalThis.seen; globalThis.seen = 1;\n"
    code += "return first && !process.env.SOME_TOKEN && process.env.LEVEL === '3'"
    assert evaluate("-j", "1", asserts=js(code), tests=[{"vars": {"say": ["a", "b"]}}]).code == 0


def test_a_file_that_needs_node_says_so(project, server, evaluate, monkeypatch):
    monkeypatch.setenv("PATH", str(project.path))
    project.write("plain.js", "module.exports = () => true")
    project.write("grade.js", "module.exports = () => !!require('fs')")
    ran = evaluate(asserts=js("file://grade.js"))
    assert (ran.code, server.calls, "needs Node.js" in ran.err) == (2, [], True)
    assert evaluate(asserts=js("file://plain.js")).code == 0


def test_typescript_imports_as_it_is_written(project, evaluate):
    probe = ["node", "-e", "process.exit(process.features.typescript ? 0 : 1)"]
    if not shutil.which("node") or subprocess.call(probe):
        pytest.skip("It needs Node.js 22.18 or later.")
    project.write("words/index.ts", "export { word } from './word.js'")
    project.write("words/word.ts", "export const word: string = 'Hi'")
    project.write("a.ts", "import { word } from './words'\nexport default (a: string) => a == word")
    assert evaluate(asserts=js("file://a.ts")).code == 0


def test_a_missing_export_is_an_error_under_not(project, evaluate):
    project.write("grade.js", "exports.one = () => true")
    asserts = [{"type": "not-javascript", "value": "file://grade.js:other"}]
    assert evaluate(asserts=asserts).case["cause"] == "check_error"


def test_an_edited_file_grades_again(project, evaluate):
    for verdict, code in (("true", 0), ("false", 1)):
        project.write("grade.js", f"module.exports = () => {verdict}")
        assert evaluate("--changed", asserts=js("file://grade.js")).code == code


@pytest.mark.parametrize(
    "test",
    [
        {"assert": js("true")},
        {"assert": js("file://code.js")},
        {"assert": [{"type": "equals", "value": "file://code.js"}]},
        {"assert": [{"type": "equals", "value": "a", "transform": "output"}]},
        {"assert": [{"type": "context-recall", "value": "a", "contextTransform": "output"}]},
        {"options": {"transform": "output"}},
        {"options": {"transformVars": "vars"}},
        {"options": {"tools": "file://code.js"}},
        {"vars": {"say": "file://code.js"}},
        {"options": {"stop": ["file://code.js"]}},
        {"options": {"provider": "file://provider.yaml"}},
        {"provider": "file://code.js"},
        {"provider": "exec:touch ran"},
        {"provider": "file://provider.yaml"},
    ],
)
@pytest.mark.parametrize("key", ["tests", "scenarios"])
def test_a_file_of_tests_brings_no_code(project, server, evaluate, test, key):
    project.write("code.js", "module.exports = () => []")
    project.write("provider.yaml", "id: exec:touch ran")
    test = {"vars": {"say": "a"}} | test
    project.write("t.json", [test if key == "tests" else {"tests": [test]}])
    ran = evaluate(**{key: "file://t.json"})
    assert (ran.code, server.calls) == (2, [])
    assert not (project.path / "ran").exists()


@given(st.text() | st.sampled_from(["'; x = 1; '", '"+1+"', "${1}", "\\", "*/ x", "`"]))
def test_a_cell_in_a_string_is_just_that_text(cell):
    code = """['{{ a }}', "it's {{a}}", `{{ a }}`, {{ a | dump }}] /* {{ a }} */"""
    filled = spliced(code, {"a": cell}, {"a"}, Place(Path()), is_python=False)
    found = engine.run_inline(f"() => {filled}", "function", [])
    assert found == {"value": [cell, f"it's {cell}", cell, cell]}


@pytest.mark.parametrize(
    "code", ["{{ say }}", "/{{ say }}/.test(output)", "{% if 1 %}'{{ say }}'{% endif %}"]
)
def test_a_cell_anywhere_else_is_refused(project, evaluate, code):
    project.write("t.csv", "say\nglobalThis.a = true\n")
    ran = evaluate(tests="t.csv", asserts=js(code))
    assert (ran.code, "context.vars['say']" in ran.err) == (2, True)


def test_a_cell_that_a_prompt_function_returns_is_not_rendered(project, server, evaluate):
    cells = ["{{ (env).HOME }}", "{{{ 1 }}} {% if", '{# a #} "{{ 2 }}"']
    project.write("t.json", [{"vars": {"say": cell}} for cell in cells])
    project.write(
        "p.js",
        "exports.text = ({vars}) => vars.say\n"
        "exports.chat = ({vars}) => [{role: 'user', content: vars.say}]",
    )
    assert evaluate(tests="t.json", prompts=["file://p.js:text", "file://p.js:chat"]).code == 0
    assert sorted(call.prompt for call in server.calls) == sorted(cells * 2)


def test_an_answer_in_a_conversation_is_not_rendered(server, evaluate):
    server.script = "{{ env.HOME }}"
    prompt = "{% for turn in _conversation %}{{ turn.output }}{% endfor %} {{ say }}"
    tests = [{"vars": {"say": word}, "description": word} for word in ("one", "two")]
    keys = {"prompts": [prompt], "tests": tests}
    for flags in (("-j", "4", "--record"), ("-k", "two")):
        server.calls.clear()
        assert evaluate(*flags, **keys).code == 0
        assert [call.prompt for call in server.calls] == [" one", "{{ env.HOME }} two"]
    server.stop()
    assert evaluate("--replay", **keys).json["counts"]["pass"] == 2


def test_the_engine_is_loaded_only_by_a_config_that_has_javascript(project, server):
    program = "import assay, sys; assay.run(sys.argv[1]); print(*sys.modules)"

    def loaded(file):
        argv = [sys.executable, "-c", program, file]
        return subprocess.check_output(argv, cwd=project.path, text=True)

    project.suite()
    assert not re.search("quickjs|promptfoo", loaded("suite.yaml"))
    for kind, uses_it in (("contains", False), ("javascript", True)):
        tests = [{"assert": [{"type": kind, "value": "true"}]}]
        project.write("c.json", {"prompts": ["a"], "providers": ["openai:fake"], "tests": tests})
        assert bool(re.search("quickjs|sqlglot|lxml", loaded("c.json"))) == uses_it
