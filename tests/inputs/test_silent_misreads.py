import subprocess
import sys

import pytest

from assay.core.files.scalars import read_scalar
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import Template

PRICES = {"a": read_scalar("19.90"), "b": read_scalar("5.50"), "z": read_scalar("0.00")}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ a > b }} {{ a > 10 }} {{ 20 > a }}", "true true true"),
        ("{{ a == 19.9 }} {{ a == '19.90' }} {{ a != b }}", "true true true"),
        ("{{ [a, b] | max }} {{ [a, b] | sort | join(' ') }}", "19.90 5.50 19.90"),
        ("{{ [b, b] | sum }} {{ a | round | int }} {{ '%.1f' | format(b) }}", "11.0 20 5.5"),
        ("{{ 'some' if z else 'none' }}", "none"),
        ("{{ a ~ '!' }} {{ 'v' + a }} {{ a.split('.')[1] }}", "19.90! v19.90 90"),
        ("{{ ['x', 'y'] | map('upper') }} {{ {'k': 1}.keys() }}", '["X","Y"] ["k"]'),
    ],
)
def test_a_template_means_what_it_says(template, text):
    assert Template(template).render(PRICES) == text


def test_a_method_is_never_printed():
    with pytest.raises(TemplateError, match="Call it"):
        Template("{{ name.title }}").render({"name": "ada"})


@pytest.mark.parametrize("check", [{"contains": "{{ e }}"}, {"regex": r"(?i)\b{{ e }}\b"}])
def test_a_blank_cell_makes_no_check_that_cannot_fail(project, server, check):
    ran = project.run(checks=[check], cases=[{"vars": {"e": " "}}])
    assert (ran.code, server.calls) == (2, [])


@pytest.mark.parametrize(
    ("row", "suite"),
    [
        ({"prompt": "Own.", "repeats": 1}, {"checks": [{"python": "grade.py:grade"}]}),
        ({"prompt": "Own.", "category": "x"}, {"prompt": None}),
    ],
)
def test_a_rows_own_prompt_is_sent(project, server, row, suite):
    project.write("grade.py", "def grade(output): return True")
    project.write("rows.json", [row])
    assert project.run(cases="rows.json", **suite).code == 0
    assert [call.prompt for call in server.calls] == ["Own."]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"prompt": "Own.", "category": "x"}, "could be this case's prompt"),
        ({"q": "x", "assert": [{"contains": "y"}]}, "Did you mean 'checks'"),
    ],
)
def test_a_row_whose_prompt_or_checks_would_be_lost_is_refused(project, server, row, said):
    project.write("rows.json", [row])
    ran = project.run(cases="rows.json")
    assert (ran.code, server.calls) == (2, [])
    assert said in ran.err


def test_a_row_may_read_the_suites_own_folder(project, server):
    project.write(".github/evals/data/a.txt", "Hello.")
    project.write(".github/evals/cases/rows.json", [{"q": {"file": "../data/a.txt"}}])
    suite = project.suite(".github/evals/suite.yaml", prompt="{{ q }}", cases="cases/rows.json")
    assert project.assay("run", suite).code == 0
    assert server.calls[0].prompt == "Hello."


def test_children_find_assay_where_a_notebook_put_it(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    script = (
        f"import sys; sys.path += {sys.path!r}; "
        "from assay.core.templates.rendering import Template; "
        "print(Template('{{ q | upper }}').render({'q': 'hi'}))"
    )
    printed = subprocess.check_output([tmp_path / "bin/python", "-c", script], text=True)
    assert printed == "HI\n"
