import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from assay.core.errors import InputError
from assay.core.files.rows import read_rows

ROWS = [
    ["id", "question", "expected"],
    ["007", 'Say "é", twice; then\nstop', "1.10"],
    ["b", "No", "yes"],
]


def delimited(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
UNTIDY = [["Cases, March"], [], [" ID", "Question ", "EXPECTED", ""], ROWS[1], ["", ""], ROWS[2]]
SAVED = {
    "clean.csv": delimited(ROWS).encode(),
    "excel.csv": delimited(ROWS, ";", "\r\n").encode("utf-8-sig"),
    "unicode.csv": delimited(ROWS, "\t", "\r\n").encode("utf-16"),
    "hint.CSV": ("sep=;\n" + delimited(ROWS, ";")).encode(),
    "typed.csv": 'id, question, expected\n007, "Say ""é"", twice; then\nstop", 1.10\nb, No, yes',
    "pasted.csv": f"```csv\n{delimited(ROWS)}```\n".encode(),
    "tabs.tsv": delimited(ROWS, "\t").encode(),
    "untidy.csv": delimited(UNTIDY, ";").encode(),
    "untidy.xlsx": workbook([["Notes only"]], UNTIDY),
    "rows.json": json.dumps(RECORDS, indent=1).encode("utf-16"),
    "rows.jsonl": "\r\n\n".join(map(json.dumps, RECORDS)).replace('"1.10"', "1.10").encode(),
    "rows.yaml": (
        '- {id: 007, Question: "Say \\"é\\", twice; then\\nstop", expected: 1.10}\n'
        "- id: b\n  vars: {question: No, expected: yes}\n"
    ).encode(),
}


def run_with(project, name, content, prompt="{{ question }}|{{ expected }}"):
    project.write(name, content)
    return project.run("-j", 1, prompt=prompt, cases=name)


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cases(project, server, name):
    ran = run_with(project, name, SAVED[name])
    assert list(ran.cases) == ["007", "b"]
    assert {call.prompt for call in server.calls} == {f"{q}|{e}" for _, q, e in ROWS[1:]}


def test_one_column_may_hold_separators_and_rows_are_numbered(project, server):
    ran = run_with(project, "c.csv", "Question\nHello, world\n\nBye\n", "{{ question }}")
    assert list(ran.cases) == ["1", "2"]
    assert {call.prompt for call in server.calls} == {"Hello, world", "Bye"}


def test_a_workbooks_numbers_and_dates_read_as_shown(project, server):
    rows = [["id", "question", "expected"], [7, 0.1 + 0.2, datetime.datetime(2024, 1, 2)]]
    assert run_with(project, "c.xlsx", workbook(rows)).case["id"] == "7"
    assert server.calls[0].prompt == "0.3|2024-01-02"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("c.csv", "question,expected\na,b\nc,d,e\n", "c.csv:3: Column 3"),
        ("c.csv", "question,expected,Expected\na,b,c\n", "c.csv:1: The column 'expected'"),
        ("c.csv", 'question,expected\n"a,b\nc,d\n', "c.csv:2: The quotes"),
        ("c.csv", "id,question,expected\na,b,c\na,d,e\n", "c.csv:3: The id 'a'"),
        ("c.csv", "questoin,expected\na,b\n", "Did you mean 'questoin'?"),
        ("c.csv", "question,expected\n日本語,b\n".encode("cp932"), "Save it as UTF-8"),
        ("c.csv", "question,expected\n", "no cases"),
        ("c.xlsx", b"not a workbook", "Cannot read c.xlsx"),
        ("c.xlsx", workbook(ROWS, ROWS), "Hide or remove one"),
        ("c.jsonl", b'\n{"question": 1, "question": 2}', "c.jsonl:2: This is not valid JSON"),
        ("c.jsonl", '{"question": "\\ud83d", "expected": 1}', "c.jsonl:1"),
        ("c.json", '[\n{"question": 1, "expected": 1},\n{"question": }]', "c.json:3"),
        ("c.json", '[{"vars": {}, "target": {"command": ["true"]}}]', "target is code"),
        ("c.json", '[{"question": {"file": ".env"}, "expected": 1}]', "may not read"),
        ("c.txt", "a", "Rows are read from"),
    ],
)
def test_a_bad_file_is_refused_by_cause(project, server, name, content, words):
    project.write(".env", "SECRET=1")
    ran = run_with(project, name, content)
    assert (ran.code, server.calls) == (2, [])
    assert words in ran.err


def test_an_empty_expected_cell_is_not_a_free_pass(project, server):
    project.write("c.csv", "id,expected\na,ok\nb,\n")
    ran = project.run(cases="c.csv", checks=[{"contains": "{{ expected }}"}])
    assert ran.code == 2
    assert "c.csv:3" in ran.err


CELL = st.text(alphabet='ab é,;\t"\n', max_size=6)


@given(st.lists(st.tuples(CELL, CELL), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    # Between tabs, a cell with both a tab and a line break can be two rows with stray quotes.
    assume(
        separator != "\t" or not any("\t" in "".join(row) and "\n" in "".join(row) for row in rows)
    )
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_text(delimited([("one", "two"), *rows], separator), "utf-8")
    read = [tuple(row.values()) for _, row in read_rows(path, ["one", "two"])]
    assert read == [row for row in rows if "".join(row).strip()]


@given(
    st.text('[]{}",:;-&*!|>#\n a1\\\x00', max_size=30),
    st.sampled_from(["csv", "json", "jsonl", "yaml"]),
)
def test_any_text_gives_rows_or_an_input_error(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"fuzz.{suffix}"
    path.write_text(text, "utf-8")
    try:
        assert all(isinstance(row, dict) for _, row in read_rows(path, ["a"]))
    except InputError as error:
        assert path.name in str(error)


def test_a_cell_that_reads_id_is_no_header(project):
    project.write("c.csv", "text,label\nhello,en\nhalo,id\nbonjour,fr\n")
    assert list(project.run(prompt=None, target={"command": ["cat"]}, cases="c.csv").cases) == [
        "1",
        "2",
        "3",
    ]


def test_a_variable_stays_one_beside_checks(project, server):
    project.write("c.json", [{"prompt": "{{ 7*7 }}", "checks": [{"contains": "ok"}]}])
    assert project.run(prompt="Q: {{ prompt }}", cases="c.json").code == 0
    assert server.calls[0].prompt == "Q: {{ 7*7 }}"
    project.write("c.json", [{"prompt": "a", "checks": {"contains": "absent"}}])
    assert project.run().code == 2


def test_a_row_of_case_keys_alone_is_a_case_in_full(project, server):
    project.write("c.yaml", "- {id: a, prompt: own}\n- {id: b, tier: quarantined}")
    assert (list(project.run(cases="c.yaml").cases), server.calls[0].prompt) == (["a"], "own")


def test_a_cell_can_hold_a_list(project, server):
    project.write("c.csv", 'wanted\n"[""o"", ""k""]"')
    assert project.run(cases="c.csv", checks=[{"markers": "{{ wanted }}"}]).code == 0
