import datetime
import gzip
import json
from decimal import Decimal

import numpy
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from assay.core.errors import InputError
from assay.core.files.formats.frames import as_plain

CLEAN = [{"question": "a", "answer": 1}, {"question": "b", "answer": 2}]
LINES = "".join(json.dumps(row) + "\n" for row in CLEAN)
LAYOUTS = {
    "columns": {"question": {"0": "a", "1": "b"}, "answer": {"1": 2, "0": 1}},
    "labelled columns": {"question": {"x": "a", "y": "b"}, "answer": {"x": 1, "y": 2}},
    "index": {"5": CLEAN[0], "9": CLEAN[1]},
    "split": {"columns": ["question", "answer"], "index": [0, 1], "data": [["a", 1], ["b", 2]]},
    "table": {"schema": {"fields": [{"name": "question"}]}, "data": CLEAN},
    "lists": {"question": ["a", "b"], "answer": [1, 2]},
    "under a key": {"id": "set", "authors": [{"name": "x"}], "tags": ["y"], "examples": CLEAN},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["c.json", "c.yaml"])
def test_layouts_give_the_same_rows(rows, name, layout):
    assert rows(name, json.dumps(LAYOUTS[layout])) == CLEAN
    assert (
        rows(f"{name}.gz", gzip.compress(json.dumps(LAYOUTS[layout], indent=1).encode())) == CLEAN
    )


@pytest.mark.parametrize("name", ["c.json", "c.jsonl"])
def test_json_and_json_lines_go_by_either_name(rows, name):
    printed = "".join(json.dumps(row, indent=2) + "\n" for row in CLEAN)
    for content in (LINES, json.dumps(CLEAN), printed, json.dumps(LAYOUTS["columns"])):
        assert rows(name, content) == CLEAN
    assert rows(name, '[["a", 1],\n["b", 2]]', columns=["question", "answer"]) == CLEAN
    assert rows(name, '["a", 1]\n["b", 2]', columns=["question", "answer"]) == CLEAN


@pytest.mark.parametrize(
    "row",
    [
        {"question": "a", "history": [{"role": "user", "content": "b"}]},
        {"vars": {"question": "a"}, "checks": [{"contains": "b"}]},
        {"question": {"file": "a.txt"}},
    ],
)
def test_one_row_is_not_taken_for_a_layout(rows, row):
    assert rows("c.json", json.dumps(row)) == rows("c.jsonl", json.dumps(row)) == [row]


def test_rows_by_name_keep_it(rows):
    assert rows("c.json", json.dumps({"first": CLEAN[0]})) == [{"id": "first", **CLEAN[0]}]


def test_one_of_two_lists_must_be_named(rows):
    content = json.dumps({"train": CLEAN[:1], "test": CLEAN[1:]})
    with pytest.raises(InputError, match="'train' or under 'test'"):
        rows("c.json", content)
    assert rows("c.json", content, key="test") == CLEAN[1:]
    with pytest.raises(InputError, match="Did you mean 'test'"):
        rows("c.json", content, key="tset")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"question": ["a", "b"], "answer": [1]}', "do not have the same rows"),
        (f"{LINES}{{oops}}\n", "c.json:3: This is not valid JSON"),
        (json.dumps(CLEAN)[:-1], "the ] that ends"),
        (json.dumps(CLEAN) + " // done", "nothing after the list"),
    ],
)
def test_a_broken_layout_is_refused(rows, content, words):
    with pytest.raises(InputError, match=words):
        rows("c.json", content)


@pytest.mark.parametrize("missing", ["null", "NaN"])
def test_a_missing_value_is_an_empty_cell(project, prompts, missing):
    project.write("c.jsonl", f'{{"q": {missing}}}')
    assert prompts("<{{ q }}>", "c.jsonl") == ["<>"]
    assert prompts("{{ q | tojson }} {{ q or 'none' }}", "c.jsonl") == ["null none"]
    assert project.run(cases="c.jsonl", checks=[{"not_contains": "{{ q }}"}]).code == 2


def parquet(path, **columns):
    arrays = {name: Array(values, kind) for name, (kind, values) in columns.items()}
    write_parquet(Table.from_pydict(arrays), path, compression="snappy")
    return path.read_bytes()


def test_parquet_is_read_to_its_end(rows, tmp_path):
    content = parquet(
        tmp_path / "made",
        question=(DataType.string(), [f"é{n}" for n in range(600)]),
        answer=(DataType.float32(), [0.1, None] * 300),
        __index_level_0__=(DataType.int64(), [*range(600)]),
    )
    expected = [{"question": f"é{n}", "answer": None if n % 2 else 0.1} for n in range(600)]
    assert rows("c.parquet", content) == expected
    for damaged in (b"", content[:-20], content[:4] + bytes(200) + content[204:]):
        with pytest.raises(InputError, match=r"c\.parquet as Parquet"):
            rows("c.parquet", damaged)


def test_typed_values_read_as_in_a_file():
    row = [numpy.int64(1), numpy.array([0.5, numpy.nan]), Decimal("1.10"), b"text"]
    row += [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4)]
    assert as_plain(row) == [1, [0.5, None], "1.10", "text", "2024-01-02", "2024-01-02 03:04:00"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("vars:\n", "Expected a mapping, got nothing"), ("prompt: \x1b[0m\n", "holds U+001B")],
)
def test_a_slip_in_yaml_is_named(project, text, words):
    project.write("suite.yaml", text)
    assert words in project.run().err


def test_a_repeated_key_in_a_schema_is_refused(project):
    project.write("s.json", '{"required": ["a"], "required": ["b"]}')
    ran = project.run(checks=[{"json_schema": {"file": "s.json"}}])
    assert (ran.code, "'required' is repeated" in ran.err) == (2, True)
