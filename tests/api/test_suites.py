"""Suites that are written in Python."""

import asyncio
import csv
import io
import re
import sqlite3
import sys
import threading
from types import SimpleNamespace

import pandas
import polars
import pytest

import assay
from assay.evals.cases.keys import WrittenSuite
from assay.evals.formats.python import SuiteKeys
from assay.testing import Scripted

ROWS = [{"text": "a", "label": "A"}, {"text": "b", "label": "X"}]


@pytest.fixture(autouse=True)
def shouting(server):
    server.script = lambda call: call.prompt.upper()


def is_label(output, vars):
    return output == vars["label"]


def suite(**keys):
    usual = {"name": "s", "model": "ollama:fake", "prompt": "{{ text }}", "cases": ROWS}
    return assay.Suite(**usual | {"checks": [is_label]} | keys)


def outcomes(result):
    return [row["outcome"] for row in result.rows()]


def test_it_takes_the_keys_of_a_file():
    assert set(SuiteKeys.__annotations__) == set(WrittenSuite.__struct_fields__)
    with pytest.raises(assay.InputError, match="Did you mean 'checks'"):
        assay.Suite(check=[])


@pytest.mark.parametrize("form", [list, tuple, iter, pandas.DataFrame, polars.DataFrame])
def test_cases_come_from_any_iterable_or_frame_and_run_twice(form):
    made = suite(cases=form(ROWS))
    assert outcomes(assay.run(made)) == outcomes(assay.run(made)) == ["pass", "fail"]


def test_a_file_and_its_keys_are_one_suite(project):
    project.write("rows.csv", "text,label\na,A\nb,X\n")
    keys = {"name": "s", "model": "ollama:fake", "prompt": "{{ text }}", "cases": "rows.csv"}
    keys["checks"] = [{"equals": "{{ label }}"}]
    written, made = assay.run(project.write("s.yaml", keys)), assay.run(assay.Suite(**keys))
    assert written.record.plan == made.record.plan
    assert outcomes(assay.run("s.yaml", suite(name="t"))) == ["pass", "fail"] * 2


async def is_label_later(output, vars):
    await asyncio.sleep(0)
    return is_label(output, vars)


class Matcher:
    def __call__(self, output, vars):
        assert is_label(output, vars), "another label"
        return True


@pytest.mark.parametrize(
    "check",
    [
        is_label_later,
        Matcher(),
        lambda output: output == "A",
        lambda output, vars: asyncio.run(is_label_later(output, vars)),
        {"not": lambda output: output == "B"},
        {"any_of": [{"equals": "never"}, is_label]},
        {"python": {"function": lambda output: 0.9 if output == "A" else 0.7, "min_score": 0.8}},
    ],
)
def test_callables_as_checks(check):
    assert outcomes(assay.run(suite(checks=[check]))) == ["pass", "fail"]


def test_a_case_has_callables_of_its_own():
    cases = [{"target": lambda vars, n=n: n, "checks": [lambda out: out == "1"]} for n in (1, 2)]
    assert outcomes(assay.run(assay.Suite(cases=cases))) == ["pass", "fail"]


def test_a_lambda_is_named_by_its_text_and_a_crash_is_an_error():
    [row, _] = assay.run(suite(checks=[lambda output: int(output) > 0])).rows()
    assert (row["outcome"], row["cause"]) == ("error", "check_error")
    assert "`int(output) > 0` gave no verdict: ValueError" in row["detail"]


@pytest.mark.parametrize("in_notebook", [False, True])
def test_callables_run_on_the_callers_thread(in_notebook):
    db = sqlite3.connect(":memory:")

    def query(text):
        return db.execute("SELECT upper(?)", (text,)).fetchone()[0]

    app = suite(model=None, target=lambda v: query(v["text"]), checks=[lambda o: query(o) == "A"])

    async def cell():
        return assay.run(app)

    assert outcomes(asyncio.run(cell()) if in_notebook else assay.run(app)) == ["pass", "fail"]
    db.close()


def test_targets_run_side_by_side_when_asked():
    barrier = threading.Barrier(2, timeout=20)
    app = suite(target=lambda vars: barrier.wait() < 2 and vars["text"].upper())
    assert outcomes(assay.run(app, concurrency=2)) == ["pass", "fail"]


def test_a_coroutine_has_a_time_limit_and_an_outage_is_no_failure():
    async def slow(vars):
        if vars["text"] == "b":
            raise assay.Outage("down")
        await asyncio.sleep(60)

    result = assay.run(suite(target=slow, settings={"timeout": 0.01}))
    assert [row["cause"] for row in result.rows()] == ["timeout", "unreachable"]


def test_an_interruption_keeps_what_was_done():
    def stop(output):
        if output == "B":
            raise KeyboardInterrupt
        return True

    with pytest.raises(KeyboardInterrupt):
        assay.run(suite(checks=[stop]), concurrency=1)
    assert outcomes(assay.load_run()) == ["pass"]


@pytest.mark.parametrize("flag", ["changed", "resume"])
def test_a_closure_that_changed_keeps_no_verdict(server, flag):
    allowed = {"A", "B"}
    made = suite(checks=[lambda output: output in allowed])
    assert assay.run(made).passed
    allowed.remove("B")
    assert outcomes(assay.run(made, **{flag: True})) == ["pass", "fail"]


def test_a_callable_target_is_never_reused_or_resumed():
    state = {"answer": "A"}
    app = suite(target=lambda vars: state["answer"])
    assay.run(app)
    assert assay.run(suite(name="other"), resume=True).counts["pass"] == 1
    state["answer"] = "X"
    with pytest.raises(assay.InputError, match="its target is a callable"):
        assay.run(app, resume=True)
    assert outcomes(assay.run(app, changed=True)) == ["fail", "pass"]


def test_regrading_and_replaying(project, server):
    first = assay.run(suite(), record=True)
    server.stop()
    with pytest.raises(assay.InputError, match=r"assay\.regrade\(run, suite\)"):
        assay.regrade()
    assert assay.regrade(first, suite(checks=[str.isupper])).passed
    assert outcomes(assay.run(suite(), replay=True)) == ["pass", "fail"]
    assert (project.path / "tapes/s.jsonl").exists()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"checks": [{"not_regex": re.compile("a")}]}, "This is a Pattern"),
        ({"prompt": lambda vars: "Hi"}, "Only a check or a target"),
        ({"cases": [{"text": "a", "label": threading.Lock()}]}, "cannot be copied"),
        ({"cases": ["a"]}, "must be a mapping"),
        ({"cases": []}, "no cases"),
    ],
)
def test_what_no_file_could_hold_is_refused(server, keys, said):
    with pytest.raises(assay.InputError, match=said):
        assay.run(suite(**keys))
    assert not server.calls


def test_rows_go_into_frames_and_exports(project, server):
    server.script = ["A", Scripted("Hal", finish="length")]
    cases = [{"text": "a", "label": "A", "score": 3, "var_score": 4}, {"text": "b", "label": "=B"}]
    result = assay.run(suite(cases=cases), concurrency=1)
    exported = list(csv.DictReader(io.StringIO(project.assay("export", "--format", "csv").out)))
    for rows in (result.rows(), project.samples()):
        assert [(r["label"], r["var_var_score"], r["var_score"]) for r in rows] == [
            ("A", 3, 4),
            ("=B", None, None),
        ]
    assert list(exported[0]) == list(result.rows()[0])
    assert exported[1]["label"] == "'=B"
    for frame in (pandas.DataFrame(result.rows()), polars.DataFrame(result.rows())):
        assert list(frame["outcome"]) == ["pass", "error"]
        assert frame["cause"][1] == "output_truncated"


def test_variables_are_pruned(project):
    assay.run(suite(cases=[{"text": "a", "label": "A", "note": "Zebrafish"}]))
    assert assay.load_run().rows()[0]["note"] == "Zebrafish"
    assert project.assay("prune", "--older-than", "0s").code == 0
    assert b"Zebrafish" not in b"".join(p.read_bytes() for p in project.path.glob(".assay/l*"))


def test_a_variable_that_is_a_credential_is_not_stored(server):
    target = {"http": server.environment["OLLAMA_HOST"], "method": "GET"}
    target["headers"] = {"Authorization": "Bearer {{ login }}"}
    cases = [{"login": "s3cret", "topic": "tea"}]
    [row] = assay.run(assay.Suite(target=target, cases=cases)).rows()
    assert (row["login"], row["topic"]) == ("[redacted]", "tea")


def test_a_notebook_gets_a_bar_and_a_table(monkeypatch):
    shown = []

    def display(data, raw, display_id=None):
        shown.append(data["text/html"])
        return SimpleNamespace(update=display)

    shell = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1))
    monkeypatch.setitem(sys.modules, "IPython", shell)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    page = assay.run(suite(cases=[{"text": "<b>", "label": ""}]))._repr_html_()
    assert '<progress value="1" max="1">' in shown[-1]
    assert "<table" in page
    assert "&lt;B&gt;" in page
