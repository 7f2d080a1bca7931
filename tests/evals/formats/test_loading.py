import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.templates.errors import TemplateError
from assay.core.templates.jinja import render_jinja
from assay.core.templates.rendering import Template, is_template

HEAD = "model: openai:fake\nprompt: 'Say {{ word }}'\n"
CASE = "cases:\n- id: a\n  vars: {word: x}\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "repeets: 2\n" + CASE, 3, "Did you mean 'repeats'?"),
        (HEAD + "settings:\n  top_p: 1\n  temprature: 0\n" + CASE, 5, "'temperature'"),
        (HEAD + "temperature: 0\n" + CASE, 3, "Put 'temperature' under `settings`."),
        (HEAD + "cases: [{contains: x}]\n", 3, "Put 'contains' under `checks`."),
        (HEAD + "settings: {effort: most}\n" + CASE, 3, "Choose from: high, low, max, medium"),
        (HEAD + "settings: {timeout: soon}\n" + CASE, 3, "not a duration"),
        (HEAD + "settings: {schema: {type: text}}\n" + CASE, 3, "not a valid JSON Schema"),
        (HEAD + "prompt: again\n" + CASE, 3, "'prompt' is repeated"),
        (HEAD + "tier: flaky\n" + CASE, 3, "live-flaky"),
        (HEAD + "repeats: 0\n" + CASE, 3, ">= 1"),
        (HEAD + "min_pass_rate: 80\n" + CASE, 3, "at most 1"),
        (HEAD + "models: [openai:a]\n" + CASE, 3, "not both"),
        (HEAD + CASE + "- id: a\n  vars: {word: y}\n", 6, "'a' is repeated"),
        (HEAD + CASE + "- id: b\n  vars: {wort: y}\n", 6, "Did you mean 'wort'?"),
        (HEAD + CASE + "- id: b\n  word: y\n", 7, "under `vars`"),
        (HEAD + CASE + "  checks:\n  - contains: x\n  - regex: '('\n", 8, "not a valid regex"),
        (HEAD + CASE + "  checks:\n  - contain: x\n", 7, "Did you mean 'contains'?"),
        (HEAD + CASE + "  checks:\n  - contains: ''\n", 7, "empty"),
        (HEAD + CASE + "  checks:\n  - contains: {{ word }}\n", 7, "quotes"),
        (HEAD + CASE + "  checks:\n  - contains: '{{ wrod }}'\n", 4, "'wrod' is missing"),
        (HEAD + CASE + "  checks:\n  - python: absent.py:f\n", 7, "no file absent.py"),
        (HEAD + CASE + "  checks:\n  - python: code.py:chek\n", 7, "Did you mean 'check'?"),
        (HEAD + CASE + "  model: llama3\n", 6, "not a model reference"),
        (HEAD + "cases: []\n", 3, "no cases"),
        (HEAD + "cases: case.csv\n", 3, "no file"),
        (HEAD + "system: '{% if %}'\n" + CASE, 3, "not a valid template"),
        (HEAD + "system: a: b\n" + CASE, 3, "not valid YAML"),
        (HEAD + "system: !!python/name:os.system x\n" + CASE, 3, "not supported"),
        (HEAD + CASE + "---\nname: b\n", 6, "second YAML document"),
        (HEAD + "system: " + "[" * 100 + "]" * 100 + "\n" + CASE, 3, "nested"),
        ("prompt: Hi\n" + CASE, 1, "No model"),
        ("", 1, "A suite is a mapping"),
    ],
)
def test_a_mistake_is_refused_with_its_line_before_any_call(project, server, text, line, words):
    project.write("code.py", "def check(output): return True")
    project.write("suite.yaml", text)
    ran = project.run()
    assert ran.code == 2
    assert f"suite.yaml:{line}: " in ran.err
    assert words in ran.err
    assert server.calls == []


def test_a_mistake_in_the_last_suite_stops_the_first(project, server):
    project.suite("suites/a.yaml")
    project.suite("suites/z.yaml", repeats="many")
    assert (project.assay("run", "suites").code, server.calls) == (2, [])


def test_an_alias_bomb_is_refused(project, server):
    levels = [f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    project.write("suite.yaml", HEAD + "vars:\n  a0: &a0 x\n" + "\n".join(levels) + "\n" + CASE)
    assert "Aliases expand" in project.run().err


@pytest.mark.parametrize(
    "typed", ["yes", "no", "007", "1.10", "2024-01-02", "true", "True", "null", "1e3", "12:30", "5"]
)
def test_scalars_stay_as_typed(project, server, typed):
    project.write("suite.yaml", f"{HEAD}cases:\n- id: {typed}\n  vars:\n    word: {typed}\n")
    ran = project.run()
    assert server.calls[0].prompt == f"Say {typed}"
    assert ran.case["id"] == typed


def test_a_value_is_never_rendered(project, server):
    value = "{{ 7 * 7 }} {% raw %}"
    server.script = lambda call: call.prompt
    ran = project.run(
        prompt=None,
        prompts={"plain": "{{ word }}", "jinja": "{{ word | trim }}"},
        checks=[{"equals": "{{ word }}"}],
        cases=[{"vars": {"word": value}}],
    )
    assert ran.code == 0
    assert [call.prompt for call in server.calls] == [value, value]


def test_a_template_cannot_reach_python(project, server):
    assert project.run(prompt="{{ ''.__class__.__mro__ }}").code == 2


PIECES = ["{{ a }}", "{{b}}", "{", "}", "}}", "{#", "#}", "%", " ", "\n", "\r\n", "x", "{{ true }}"]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.text() | st.integers() | st.booleans())
def test_plain_slots_are_filled_as_jinja_fills_them(pieces, value):
    text, variables = "".join(pieces), {"a": value, "b": [1, "é"]}

    def outcome(build):
        try:
            return build()(variables)
        except TemplateError:
            return None

    expected = (
        outcome(lambda: lambda given: render_jinja(text, given)) if is_template(text) else text
    )
    assert outcome(lambda: Template(text).render) == expected


def test_a_case_inherits_and_overrides(project, server):
    project.write("prompt.txt", "From a file: {{ text }}")
    project.write("text.txt", "long {{ text }}")
    project.write(
        "suite.yaml",
        """
        cases:
          - &first
            id: inherits
            vars: {text: {file: text.txt}}
          - <<: *first
            id: overrides
            model: openai:other
            system: Be {{ tone }}.
            messages:
              - user: Hi
              - {role: assistant, content: Hello}
              - user: Bye
            checks: [contains: absent]
        model: openai:fake
        system: Be kind.
        vars: {tone: brief}
        prompt: {file: prompt.txt}
        checks: [contains: ok]
        """,
    )
    ran = project.run()
    assert [(c["model"], c["outcome"]) for c in ran.json["cases"]] == [
        ("openai:fake", "pass"),
        ("openai:other", "fail"),
    ]
    first, second = ([m["content"] for m in call.body["messages"]] for call in server.calls)
    assert first == ["Be kind.", "From a file: long {{ text }}"]
    assert second == ["Be brief.", "Hi", "Hello", "Bye"]
    assert len(project.samples()[1]["checks"]) == 2
    assert {case["model"] for case in project.run("--model", "ollama:fake").json["cases"]} == {
        "ollama:fake"
    }


def test_a_history_can_come_from_the_data(project, server):
    history = [{"role": "user", "content": "{{ a }}"}, {"assistant": "b"}]
    project.write("cases.json", [{"history": history}])
    project.run(prompt=None, messages=["{{ history }}", {"user": "c"}], cases="cases.json")
    assert [m["content"] for m in server.calls[0].body["messages"]] == ["{{ a }}", "b", "c"]


def test_a_folder_runs_its_suites_and_passes_over_other_yaml(project, server):
    project.suite("suites/one.yaml", cases="rows.yaml")
    project.write("suites/rows.yaml", "- id: a\n  prompt: text\n")
    project.write("suites/schema.yaml", "type: object\n")
    project.write("suites/deep/two.yml", HEAD + CASE)
    ran = project.assay("run", "suites", "suites/one.yaml", "--json")
    assert sorted(case["suite"] for case in ran.json["cases"]) == ["one", "two"]


def test_two_suites_may_not_share_a_name(project, server):
    project.suite("a.yaml", name="same")
    project.suite("b.yaml", name="same")
    assert "both named" in project.assay("run", ".").err


def test_typed_values_work_in_template_logic(project, server):
    prompt = "prompt: '{% if f %}on{% else %}off{% endif %} {{ n }} {{ n * 2 }}'"
    project.write(
        "suite.yaml", f"model: openai:fake\n{prompt}\ncases: [vars: {{f: False, n: 1.50}}]"
    )
    project.run()
    assert server.calls[0].prompt == "off 1.50 3.0"


def test_a_cases_model_takes_the_place_of_the_suites_program(project, server):
    project.run(target={"command": ["cat"]}, cases=[{}, {"model": "openai:other"}])
    assert [call.model for call in server.calls] == ["other"]


def test_a_report_never_overwrites_a_suite(project, server):
    before = project.suite().read_text()
    assert [project.run(flag, "suite.yaml").code for flag in ("--html", "--junit")] == [2, 2]
    assert (project.path / "suite.yaml").read_text() == before
