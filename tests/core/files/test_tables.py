import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.errors import InputError, InputWarning
from assay.core.files.rows import read_rows

CLEAN = [{"question": "a", "answer": "1"}, {"question": "b", "answer": "2"}]


@pytest.mark.parametrize(
    ("lines", "questions"),
    [
        ('"Hello\t1\nthere\t2\nworld"\t3\n', ['"Hello', "there", 'world"']),
        ('"Hi," she said\t1\n\n"Quoted"\t2\n', ['"Hi," she said', '"Quoted"']),
        ('"Never closed\t1\nb\t2\n', ['"Never closed', "b"]),
        ('5" nail\t1\n"a ""b"""\t2\n', ['5" nail', 'a "b"']),
        ('"a"\t"1"\n"b ""c"""\t"2"\n', ["a", 'b "c"']),
        ('"two\nlines"\t1\n"a\ttab"\t2\n', ["two\nlines", "a\ttab"]),
    ],
)
def test_quotes_between_tabs(rows, lines, questions):
    assert [row["question"] for row in rows("c.tsv", f"question\tanswer\n{lines}")] == questions


@given(st.lists(st.text('a" ', min_size=1, max_size=4), max_size=30))
def test_where_each_line_has_the_headers_tabs_a_line_is_a_row(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "raw.tsv"
    path.write_text("id\tq\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [row["id"] for _, row in read_rows(path, ["q"])] == [*map(str, range(len(texts)))]


def test_one_column_of_a_tsv(rows):
    assert rows("c.tsv", 'question\n"two\nlines"\n') == [{"question": "two\nlines"}]
    assert rows("c.tsv", 'question\n"Hi," I said\n') == [{"question": '"Hi," I said'}]


@pytest.mark.parametrize(
    "content",
    [
        ",question,answer\n0,a,1\n1,b,2\n",
        ",,question,answer\nx,0,a,1\nx,1,b,2\n",
        '"","question","answer"\n"1","a",1\n"2","b",2\n',
        "Question?,Answer (%)\na,1\nb,2\n",
        "question,answer\na,1\nquestion,answer\nb,2\n",
        "```csv\nquestion,answer\na,1\nb,2\n```\n",
    ],
)
def test_tables_as_programs_write_them(rows, content):
    assert rows("c.csv", content) == rows("c.CSV.gz", gzip.compress(content.encode())) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("c.tsv", 'question\tanswer\n"a\t1\nb"\t2\nc\n', "c.tsv:2: The quotes in this row join 2"),
        ("c.csv", "question,Answer ($),Answer (EUR)\na,1,2\n", "'answer' is ambiguous"),
        ("c.csv", "question,answer\na,1\nb,2\nTotal,3\n", "c.csv:4: This looks like a row of tot"),
        ("c.csv", "question,answer\n,kg\na,1\nb,2\n", "c.csv:2: This looks like a row of units"),
        ("c.csv", "question\nПривет мир\n".encode("cp1251"), "encoding: NAME"),
        ("c.csv", "question\nCafé Größe\n".encode() + b"\xe9\n", "encoding: NAME"),
        ("c.csv", "question\nbiały książka\n".encode("cp1250"), "encoding: NAME"),
        ("c.csv", "question\nCafé\n".encode("utf-8-sig") + b"\xe9\n", "not UTF-8"),
        ("c.jsonl", '{"question": "Café"}'.encode("cp1252"), "encoding: NAME"),
        ("c.csv.gz", gzip.compress(b"question\na\n")[:-6], "is damaged"),
        ("c.csv.gz", b"question\na\n", "not a gzip file"),
        ("c.csv.gz", gzip.compress(b"a\n" * 2**20) * 5000, "unpacks to more than"),
        ("c.json.gz", gzip.compress(b" " * 2**22) * 1000, "unpacks to more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_could_be_misread_is_refused(rows, name, content, words):
    with pytest.raises(InputError, match=words):
        rows(name, content)


def test_a_row_may_be_about_a_total(rows):
    assert len(rows("c.csv", "question,answer\ncat,3\nhorse,5\ntotal,5\n")) == 3


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Price ($)", "price"),
        ("Weight [kg]", "weight_kg"),
        ("Order ID", "orderId"),
        ("Größe（cm）", "größe"),
        ("price,Price ($)", "price"),
    ],
)
def test_a_header_answers_to_a_plain_name(project, prompts, header, name):
    project.write("c.csv", f"{header}\n5\n")
    project.write("c.json", [{header.split(",")[0]: 5}])
    assert prompts(f"{{{{ {name} }}}}", "c.csv") == prompts(f"{{{{ {name} }}}}", "c.json") == ["5"]


def test_keys_that_collide_are_ambiguous(project, server):
    project.write("c.json", [{"Order ID": 1, "order-id": 2}])
    assert "'order_id' is ambiguous" in project.run(prompt="{{ order_id }}", cases="c.json").err


def test_only_id_itself_names_the_cases(project, server):
    project.write("c.csv", "ID#,q\nx,a\n")
    assert project.run(prompt="{{ q }}", cases="c.csv").case["id"] == "1"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_an_encoding_is_named_unless_the_file_marks_its_own(project, prompts, encoding):
    project.write("c.csv", "q;n\r\nCafé “5 €”;1\r\n".encode(encoding))
    assert prompts("{{ q }}", {"file": "c.csv", "encoding": "windows-1252"}) == ["Café “5 €”"]


@pytest.mark.parametrize("content", ["a,1\nb,2\n", "a;1\nb;2\n", "Question,Answer\na,1\nb,2\n"])
def test_columns_can_be_named(rows, content):
    assert rows("c.csv", content, columns=["question", "answer"]) == CLEAN


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": ["q"]}, "has no name in `columns`"),
        ({"columns": ["q", "a", "b"]}, "`columns` has 3 names"),
        ({"colums": ["q"]}, "Did you mean 'columns'"),
        ({"encoding": "ansi-ish"}, "Unknown encoding"),
        ({"encoding": "zlib"}, "Unknown encoding"),
        ({"sheet": "A"}, "`sheet` goes only with"),
        ({}, "columns: [NAME, NAME]"),
    ],
)
def test_options_that_do_not_fit_are_refused(project, server, options, words):
    project.write("c.csv", "a,1\nb,2\n")
    ran = project.run(prompt="{{ q }}", cases={"file": "c.csv", **options})
    assert ran.code == 2
    assert words in ran.err


def test_a_python_check_finds_a_column_as_a_template_does(project, server):
    project.write("c.csv", "Price ($),Order ID\n5,7\n")
    project.write("g.py", "def g(output, vars): return vars['price'] + vars['Order ID'] == '57'")
    assert project.run(cases="c.csv", checks=[{"python": "g.py:g"}]).code == 0


@pytest.mark.parametrize("text", ["Café", "Größe “5 €” für", "¿Qué año?", "Ærøskøbing"])
def test_excels_plain_csv_is_read_and_announced(rows, text):
    content = f"question;answer\r\n{text};1\r\n".encode("cp1252")
    with pytest.warns(InputWarning, match=f"read as Windows-1252, as in .*{text[:4]}"):
        assert rows("c.csv", content) == [{"question": text, "answer": "1"}]


def test_the_command_announces_an_encoding_once(project, server):
    project.write("t.csv", "Q,__expected\r\nCafé,contains:o\r\n".encode("cp1252"))
    config = {"providers": ["openai:fake"], "prompts": ["{{ Q }}"], "tests": "file://t.csv"}
    project.write("promptfooconfig.yaml", config)
    _, errors = project.spawn("run", "promptfooconfig.yaml").communicate()
    assert [call.prompt for call in server.calls] == ["Café"]
    assert errors.count("Warning: ") == errors.count("read as Windows-1252") == 1


def test_a_short_row_is_announced_if_it_lacks_a_column_in_use(rows):
    assert rows("c.csv", "question,answer,note\na,1\n")[0]["note"] == ""
    with pytest.warns(InputWarning, match="c.csv:3: This row ends before .*'answer'") as warned:
        read = rows("c.csv", "question,answer\na,1\nb\nc\n")
    assert ([row["answer"] for row in read], len(warned)) == (["1", "", ""], 1)
