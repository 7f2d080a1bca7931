"""Rows of our own, in the layouts in which well-known benchmarks are published."""

import gzip
import json

import pytest
from arro3.core import Table
from arro3.io import infer_json_schema, read_json, write_parquet


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_gsm8k(project, server, checkout):
    if not (path := checkout.parent / "shared/data/gsm8k/test.jsonl").exists():
        pytest.skip("GSM8K is not beside the checkout")
    checks = [{"number": "{{ answer.split('####')[-1] }}"}]
    ran = project.run(prompt="{{ question }}", checks=checks, cases=str(path))
    assert len(ran.cases) == len(server.calls) == len(path.read_text("utf-8").splitlines())


def test_mmlu(project, prompts):
    project.write("m.csv", '"Which is even,\nof these?",1,2,3,5,B\nWhich is a vowel?,B,A,C,D,B\n')
    cases = {"file": "m.csv", "columns": ["question", "A", "B", "C", "D", "answer"]}
    asked = prompts("{{ question }} {{ A }} {{ B }} {{ answer }}", cases)
    assert asked == ["Which is a vowel? B A B", "Which is even,\nof these? 1 2 B"]
    ran = project.run(prompt="{{ question }} {{ A }} {{ B }} {{ answer }}", cases="m.csv")
    assert (ran.code, "columns:" in ran.err) == (2, True)


def test_mmlu_as_parquet(project, prompts):
    row = {"question": "Even?", "subject": "maths", "choices": ["1", "2"], "answer": 1}
    path = project.write("rows.jsonl", lines(row))
    table = Table.from_arrow(read_json(path, infer_json_schema(path)))
    write_parquet(table, project.path / "test-00000-of-00001.parquet")
    prompt = "{{ question }} {{ choices | join('/') }} {{ 'ABCD'[answer] }}"
    assert prompts(prompt, "test-00000-of-00001.parquet") == ["Even? 1/2 B"]


def test_humaneval(project, prompts):
    code = 'def braces():\n    """Give {{}}."""\n'
    row = {"task_id": "Set/0", "prompt": code, "entry_point": "braces", "test": "assert True"}
    project.write("HumanEval.jsonl.gz", gzip.compress(lines(row).encode()))
    assert prompts("{{ prompt }}", "HumanEval.jsonl.gz") == [code]


def test_big_bench_hard(project, prompts):
    examples = [{"input": "not False is", "target": "True"}, {"input": "1 < 0", "target": "False"}]
    project.write("b.json", json.dumps({"canary": "Keep out of training.", "examples": examples}))
    checks = [{"contains": "{{ target }}"}]
    assert prompts("{{ input }}", "b.json", checks=checks) == ["1 < 0", "not False is"]


@pytest.mark.parametrize("count", [1, 2])
def test_bfcl(project, server, prompts, count):
    parameters = {"type": "dict", "properties": {"side": {"type": "float"}}, "required": ["side"]}
    row = {
        "question": [[{"role": "user", "content": "How large is it?"}]],
        "function": [{"name": "square.area", "description": "Area.", "parameters": parameters}],
    }
    project.write("BFCL.json", lines(*({"id": f"simple_{n}", **row} for n in range(count))))
    keys = {"messages": "{{ question[0] }}", "tools": "{{ function }}"}
    assert prompts(None, "BFCL.json", **keys) == ["How large is it?"] * count
    [tool] = server.calls[0].body["tools"]
    side = {"side": {"type": "number"}}
    assert tool["function"]["parameters"] == parameters | {"type": "object", "properties": side}


@pytest.mark.parametrize(("tools", "words"), [("none", "Expected a list"), ([{}], "`name`")])
def test_a_row_whose_tools_are_none_is_refused(project, server, tools, words):
    project.write("c.jsonl", lines({"function": tools}))
    ran = project.run(cases="c.jsonl", tools="{{ function }}")
    assert (ran.code, "c.jsonl:1" in ran.err, words in ran.err) == (2, True, True), ran.err
