"""Small inputs that ask for much. Limits are lowered, or met in processor time: none is timed."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from assay.core.errors import InputError
from assay.core.files import bounded, text, yaml_reader
from assay.core.files.bounded import PastLimit, WorkLimits, within
from assay.core.files.formats import workbooks
from assay.core.files.rows import read_rows
from assay.core.templates import rendering as templates
from assay.evals.formats.promptfoo.config import nunjucks
from assay.models import schemas

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
BRIEF, SMALL = WorkLimits(seconds=0.3), WorkLimits(megabytes=200)
LOOPS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


def nested(depth):
    return "[" * depth + "]" * depth


def test_a_child_is_replaced_and_holds_only_its_own_limits():
    with pytest.raises(PastLimit, match=r"limit of 0\.3 s"):
        within(BRIEF, pow, 9, 9**12)
    with pytest.raises(ZeroDivisionError):
        within(SMALL, divmod, 1, 0)
    assert within(WorkLimits(), eval, "len(bytes(300 * 2**20))") == 300 * 2**20
    assert within(BRIEF, os.getpid) == within(BRIEF, os.getpid) != os.getpid()


def test_the_child_imports_nothing_of_the_users(project):
    project.write("pickle.py", "raise SystemExit(7)")
    assert (
        bounded.within(bounded.WorkLimits(seconds=9), abs, -1) == 1
    )  # These limits start a new one.


@pytest.mark.parametrize("prompt", [LOOPS, "{{ 9 ** (9 ** 12) }}"])
def test_a_template_has_a_limit_on_time(refused, monkeypatch, prompt):
    monkeypatch.setattr(templates, "LIMITS", BRIEF)
    assert "more than the limit of 0.3 s" in refused(prompt=prompt)


@on_linux
@pytest.mark.parametrize(
    "prompt",
    [
        "{{ id * 10 ** 10 }}",
        "{{ id | center(10 ** 10) }}",
        "{% set a = id %}" + "{% set a = a ~ a %}" * 40 + "{{ a | length }}",
    ],
)
def test_a_template_has_a_limit_on_memory(refused, monkeypatch, prompt):
    monkeypatch.setattr(templates, "LIMITS", SMALL)
    assert "more than the limit of 200 MB" in refused(prompt=prompt)


@pytest.mark.parametrize("prompt", ["{{ a }}" * 70, "{% for _ in range(70) %}{{ a }}{% endfor %}"])
def test_a_template_has_a_limit_on_output(refused, prompt):
    assert "limit of 64 MB" in refused(prompt=prompt, vars={"a": "x" * 2**20})


def test_promptfoos_templates_have_the_limits_too(promptfoo, monkeypatch):
    monkeypatch.setattr(nunjucks, "LIMITS", BRIEF)
    ran = promptfoo(prompts=["{% set a = [1] %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}"])
    assert (ran.code, "limit of 0.3 s" in ran.err) == (2, True)


def test_a_schema_that_takes_too_long_gives_no_verdict(project, server, monkeypatch):
    either = [{"type": "array", "items": {"$ref": "#"}, "minItems": n} for n in (0, 1)]
    schemas.validator_for({"anyOf": either})
    monkeypatch.setattr(schemas, "LIMITS", BRIEF)
    server.script = nested(50).replace("[]", "[1]")
    ran = project.run(checks=[{"not": {"json_schema": {"anyOf": either}}}])
    assert ran.case["cause"] == "check_error"


def test_a_pattern_that_backtracks_gives_no_verdict(project, server):
    server.script = json.dumps("a" * 5000 + "b")
    ran = project.run(checks=[{"not": {"json_schema": {"pattern": r"^(?=a)(a|aa)+\1$"}}}])
    assert ran.case["cause"] == "check_error"


@on_linux
def test_a_regex_is_not_written_out_without_end(refused, promptfoo):
    pattern = "((a{999}){999}){999}"
    assert "more than the limit" in refused(checks=[{"regex": pattern}])
    test = {"vars": {"who": 1}, "assert": [{"type": "regex", "value": pattern}]}
    # JavaScript counts the repeats as it matches, so there the pattern is small.
    assert promptfoo(tests=[test]).json["counts"]["fail"] == 1


def laughs(levels):
    return "vars:\n  a0: &a0 [x, x]\n" + "".join(
        f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels)
    )


CHAIN = "vars:\n  a0: &a0 []\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(999))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("suite.yaml", laughs(40), "Aliases expand past"),
        ("suite.yaml", laughs(16) + "cases:\n" + "- {vars: {a: *a16}}\n" * 99, "1,000 times"),
        ("suite.yaml", CHAIN, "suite.yaml:64: This is nested more than 64"),
        ("suite.yaml", f"vars: {nested(100_000)}", "nested more than 64"),
        ("suite.yaml", "min_pass_rate: 1e-999999999", "Expected a share"),
        ("assay.toml", f"a = {nested(5000)}", "nested more than 64"),
        ("assay.toml", "a." * 100_000 + "a = 1", "nested more than 64"),
        ("assay.toml", "#" * 2**20 + "#", "limit of 1 MB"),
        ("c.jsonl", f'{{"a": {nested(500)}}}', "c.jsonl:1: This is not valid JSON: it is nested"),
        ("c.json", f'[{{"a": {nested(100_000)}}}]', "nested more than 64"),
        ("c.csv", ",".join(f"c{n}" for n in range(20_000)), "16,384 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_past_a_limit_is_refused(project, server, name, content, words):
    project.suite(cases=name)
    project.write(name, content)
    ran = project.run()
    assert (ran.code, words in ran.err) == (2, True), ran.err


def test_nesting_up_to_the_limit_works_all_through(project, server):
    project.write("c.jsonl", f'{{"a": {nested(63)}}}')
    server.script = nested(63)
    checks = [{"json_schema": {"items": {"$ref": "#"}}}, {"equals": "{{ a | tojson }}"}]
    assert project.run(cases="c.jsonl", prompt="{{ a | tojson }}", checks=checks).code == 0
    server.script = nested(900)
    assert "nested more than 64" in project.assay("run", "suite.yaml").out


def test_the_limit_on_values_is_for_each_case(project, server, monkeypatch):
    monkeypatch.setattr(yaml_reader, "MAX_VALUES", 50)
    assert project.run(cases=[{"id": number} for number in range(40)]).code == 0
    assert "limit of 50 values" in project.run(cases=[{"tags": list(range(60))}]).err


def test_a_line_and_a_device_have_a_limit(project, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 100)
    for name in ("c.csv", "c.jsonl"):
        with pytest.raises(InputError, match=":2: This line is longer"):
            list(read_rows(project.write(name, b"\n" + b"x" * 200)))
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        text.read_text(Path("/dev/zero"), 2**20)


def workbook(**cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, value in cells.items():
        book.active[name] = value
    book.save(file)
    return file


@on_linux
@pytest.mark.parametrize("cell", ["XFD1048576", "CB1048576"])
def test_a_workbook_with_a_cell_far_away(project, refused, cell):
    project.write("c.xlsx", workbook(A1="text", A2="a", **{cell: "b"}).getvalue())
    assert "stray cell" in refused(cases="c.xlsx")


def test_a_workbook_is_not_unpacked_past_the_limit(project, refused):
    file = workbook(A1="text", A2="a")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("padding", "")
        archive.getinfo("padding").file_size = workbooks.MAX_UNPACKED_BYTES
    project.write("c.xlsx", file.getvalue())
    assert "unpacks to more than" in refused(cases="c.xlsx")


def test_a_formulas_error_is_not_an_empty_cell(project, server):
    project.write("c.xlsx", workbook(A1="id", B1="text", A2="a", B2="#DIV/0!").getvalue())
    project.run(cases="c.xlsx", prompt="Is it {{ text }}")
    assert server.calls[0].prompt == "Is it #DIV/0!"


# Each of these took time that grew with the square of its length, or faster: hours at this size.
REPETITIVE = r"""
import resource
from contextlib import suppress
from pathlib import Path

from assay.core.errors import InputError
from assay.core.files.yaml_reader import read_yaml
from assay.evals.formats.promptfoo.assertions.json_answers import objects_in
from assay.evals.formats.promptfoo.config.nunjucks import is_left_open
from assay.core.pages.reading import parse_page
from assay.models.records import Request
from assay.runtime.decoding import decode_calls
from assay.runtime.quotes.finding import find_quote

resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
N, page = 500_000, Path("page.md")
header = "---\nid: a\ntype: claim\nscope: global\nstatus: active\n"
for reply in (
    "```" + "a" * N,
    'x{"' + '\\"' * (N // 2),
    "{" + "".join(f'"{n}":1,' for n in range(N // 5)) + '"1":1}',
    "<function=a>" + "<parameter=a>" * (N // 10),
):
    with suppress(ValueError):
        decode_calls(reply, Request(()))
for source in ("a " * 50_000, "[^" * N, " " * N + "a][b]"):
    assert find_quote("a c", source) is None
for text in ("<<<<<<< a\n=======\n" * 20_000, f'{header}b: "\na{" " * N}"\nreview_by: x\n---\nx'):
    with suppress(InputError):
        parse_page(text, page)
with suppress(InputError):
    list(objects_in('{"a" b} ' * N))
read_yaml(page, text="<<: [" + ",".join(f"{{a{n}: 1}}" for n in range(80_000)) + "]")
assert not is_left_open("{" * N + "}")
"""


def test_repetitive_text_is_read_in_step_with_its_length():
    assert subprocess.run([sys.executable, "-c", REPETITIVE], check=False).returncode == 0
