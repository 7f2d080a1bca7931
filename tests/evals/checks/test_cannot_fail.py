"""A check that could not fail is refused before any call, or means what was meant."""

import pytest

from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import Template


def run(project, check, table="q,e\nHi,\n"):
    project.write("cases.csv", table)
    checks = f"checks:\n- {check}\n" if check else ""
    project.write(
        "suite.yaml", f"model: openai:fake\nprompt: '{{{{ q }}}}'\n{checks}cases: cases.csv"
    )
    return project.run()


@pytest.mark.parametrize(
    ("check", "said"),
    [
        (r"regex: '{{ e }}\W*$'", "'e' is empty"),
        (r"regex: 'is {{ e | regex_escape }}'", "'e' is empty"),
        ("""regex: '{{ "is " ~ e | lower }}'""", "'e' is empty"),
        ("contains: 'Total: {{ e }}'", "'e' is empty"),
        ("markers: [a, '[{{ e }}]']", "'e' is empty"),
        ("any_of: [json, not: {contains: 'a{{ e }}'}]", "'e' is empty"),
        ("occurrences: {word: 'a {{ e }}', max: 1}", "'e' is empty"),
        (r"regex: '\d*'", "every answer"),
        ("regex: 'yes|'", "every answer"),
        ("not_regex: >\n    secret", "line break"),
        (r'not_regex: "\bword\b"', "backspace"),
        (r'not_contains: "\boxed{"', "backspace"),
        (r'not: {contains_any: ["\frac"]}', "control character"),
        ("""not_contains: '["a", "b"]'""", "contains_any"),
        ("min_words: 0", "at least 0"),
        ("json_schema: {type: object, requried: [a]}", "'required'"),
        ("json_schema: {items: {properties: {a: {minlength: 1}}}}", "'minLength'"),
        ("json_schema: {name: n, schema: {tpye: object}}", "'type'"),
        ("json_schema: {age: integer}", "`age`"),
        ("json_schema: {title: string}", "only notes"),
        ("json_schema: {format: datetime}", "date-time"),
        (
            "json_schema: {$schema: 'http://json-schema.org/draft-07/schema#', prefixItems: [{}]}",
            "this draft",
        ),
        ("number: '{{ q | int }}'", "'Hi' is not a number"),
    ],
)
def test_it_is_refused(project, server, check, said):
    ran = run(project, check)
    assert (ran.code, server.calls) == (2, [])
    assert said in " ".join(ran.err.split())


@pytest.mark.parametrize(
    "check",
    [
        "contains: 'a{% if e %} {{ e }}{% endif %}'",
        """contains: 'a{% if e | trim != "" %} {{ e }}{% endif %}'""",
        """contains: '{{ e or "a" }}'""",
        "json_field: {path: a, equals: '{{ e }}'}",
    ],
)
def test_a_blank_cell_that_is_provided_for_is_taken(project, server, check):
    server.script = ['{"a": ""}', "{}"]
    assert [run(project, check).code for _ in range(2)] == [0, 1]


def test_a_blank_inside_a_value_is_refused(project, server):
    for value in (["a", ""], ["a", None]):
        check = {"regex": "is ({{ e | join('|') }})"}
        assert project.run(checks=[check], cases=[{"vars": {"e": value}}]).code == 2


def test_the_space_around_a_cell_is_not_part_of_a_check(project, server):
    server.script = "It is secret."
    checks = ("not_contains: '{{ e }}'", "not_regex: '{{ e }}'", "contains: '{{ e }}.'")
    assert [run(project, check, 'q,e\nHi,"secret\xa0 "').code for check in checks] == [1, 1, 0]
    cases = [{"vars": {"e": "secret "}}]
    assert project.run(checks=[{"not": {"icontains": "{{ e }}"}}], cases=cases).code == 1


@pytest.mark.parametrize(
    "column", ["expected", "Expected Output", "__expected", "answer", "groundTruth", "label"]
)
def test_an_expectation_that_nothing_checks_is_refused(project, server, column):
    ran = run(project, None, f"q,{column}\nHi,Paris")
    assert (ran.code, server.calls, "no check" in ran.err) == (2, [], True)


def test_a_suite_may_still_have_no_checks(project, server):
    assert run(project, None, "q,topic\nHi,x").code == 0
    assert project.run(prompt="Rate {{ answer }}", cases=[{"vars": {"answer": "x"}}]).code == 0


CELLS = {"n": "1,200", "a": "9", "b": "10", "half": "3,5", "no": "FALSE", "zero": "0", "e": ""}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ n | int }} {{ half | float }} {{ '-$1,200.50' | float }}", "1200 3.5 -1200.5"),
        (
            "{{ e | int(7) }} {{ 'ff' | int(base=16) }} {{ '3.9' | int }} {{ 2.5 | int }}",
            "7 255 3 2",
        ),
        ("{{ a * 2 }} {{ b - a }} {{ a + 1 }} {{ a ~ b }} {{ 'v' + a }}", "18 1 10 910 v9"),
        ("{{ a < b }} {{ a == 9 }} {{ a == '9' }} {{ a == '9.0' }}", "true true true false"),
        ("{{ 'y' if no or zero else 'n' }} {{ no == false }} {{ no }}", "n true FALSE"),
        ("{{ [a, no] | tojson }} {{ [a, b] }} {{ '0' * 2 }}", '["9", "FALSE"] ["9","10"] 00'),
        ("{{ [b, a] | max }} {{ [b, a] | sort | join(' ') }}", "10 9 10"),
    ],
)
def test_a_cell_is_the_number_that_it_spells(template, text):
    assert Template(template).render(CELLS) == text


@pytest.mark.parametrize(
    "template", ["e | int", "'3 or 4' | float", "a + b", "n * 2", "x | int(1)"]
)
def test_no_number_is_made_up(template):
    with pytest.raises(TemplateError):
        Template("{{ " + template + " }}").render(CELLS)


def test_a_schema_for_the_server_is_read_in_the_same_way(project, server):
    server.script = "[]"
    assert project.run(settings={"schema": {"requird": ["a"]}}).code == 2
    wrapped = {"name": "n", "strict": True, "schema": {"type": "object"}}
    assert project.run(settings={"schema": wrapped}).case["cause"] == "schema_ignored"


def test_similar_is_refused_for_a_script_that_its_model_cannot_read(project, server):
    ran = project.run(checks=[{"similar": "คุณจะได้รับเงินคืน"}])
    assert (ran.code, "reads English" in ran.err) == (2, True)
