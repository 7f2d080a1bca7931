"""Suites that are written in Python."""

import asyncio
import csv
import dataclasses
import datetime
import enum
import gc
import io
import re
import sqlite3
import sys
import threading
import uuid
from types import SimpleNamespace

import numpy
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


def test_the_collector_stays_as_it_was_for_callables_and_after_a_run(server):
    usual, seen = gc.get_threshold(), []
    server.script = lambda call: seen.append(gc.get_threshold()) or "A"
    assay.run(suite(cases=ROWS[:1]))
    assay.run(suite(cases=ROWS[:1], checks=[{"contains": "A"}]))
    assert seen[0] == usual == gc.get_threshold() and seen[1] > usual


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
    cases = [{"login": "s3cret", "topic": "tea", "label": 3}]
    [row] = assay.run(assay.Suite(target=target, cases=cases)).rows()
    assert (row["login"], row["topic"], row["label"]) == ("[redacted]", "tea", 3)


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


@pytest.mark.parametrize("form", [list, pandas.DataFrame, polars.DataFrame, polars.LazyFrame])
def test_a_column_may_have_the_name_of_a_key(form):
    row = {"text": "a", "prompt": "b", "turns": 2, "model": "m", "target": "A"}
    checks = [lambda output, vars: output == vars["target"]]
    [found] = assay.run(suite(cases=form([row]), checks=checks)).rows()
    assert (found["outcome"], found["var_prompt"], found["turns"]) == ("pass", "b", 2)

    own_prompts = form([{"prompt": "a", "target": "A"}, {"prompt": "b", "target": "A"}])
    made = assay.Suite(model="ollama:fake", cases=own_prompts, checks=checks)
    assert outcomes(assay.run(made)) == ["pass", "fail"]


def test_a_prompt_in_only_some_rows_is_not_taken_for_data():
    with pytest.raises(assay.InputError, match="could be this case's prompt"):
        assay.run(suite(cases=[ROWS[0], ROWS[1] | {"prompt": "Another"}]))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (numpy.float32(0.1), "0.1"),
        (numpy.array([0.1], "float32"), "[0.1]"),
        (numpy.datetime64("2020-01-02T03:04", "ns"), "2020-01-02 03:04:00"),
        (pandas.Period("2020-01"), "2020-01"),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        (enum.Enum("Colour", {"RED": "red"}).RED, "red"),
    ],
)
def test_a_typed_value_stands_in_the_prompt_as_it_prints(server, value, text):
    assay.run(suite(cases=[{"text": value, "label": ""}]))
    assert server.calls[0].prompt == text


@pytest.mark.parametrize("form", [pandas.DataFrame, polars.DataFrame])
def test_a_narrow_float_gains_no_digits(server, form):
    assay.run(suite(cases=form({"text": numpy.array([0.1], "float32"), "label": [""]})))
    assert server.calls[0].prompt == "0.1"


def test_a_repeated_column_is_refused():
    with pytest.raises(assay.InputError, match="name is repeated"):
        assay.run(suite(cases=pandas.DataFrame([["a", "b"]], columns=["text", "text"])))


def test_a_missing_cell_is_none_even_where_the_prompt_uses_it():
    frame = pandas.DataFrame({"text": ["", None]})
    made = suite(prompt="x{{ text }}", cases=frame, checks=[lambda _, vars: vars["text"] is None])
    rows = assay.run(made).rows()
    assert [(row["text"], row["outcome"]) for row in rows] == [("", "fail"), (None, "pass")]


@pytest.mark.parametrize(
    "keys",
    [
        {"checks": [lambda vars, output: True]},
        {"checks": [lambda vars: True]},
        {"checks": [lambda *, output: True]},
        {"checks": [lambda output, vars, expected: True]},
        {"target": lambda question, context: ""},
    ],
)
def test_a_callable_with_other_parameters_is_refused_before_any_call(keys):
    with pytest.raises(assay.InputError, match=r"A (check|target) takes \("):
        suite(**keys)


def test_a_target_may_return_a_record():
    record = dataclasses.make_dataclass("Record", ["day"])(datetime.date(2020, 1, 2))
    made = assay.Suite(target=lambda vars: record, cases=ROWS[:1], checks=["json"])
    assert assay.run(made).rows()[0]["output"] == '{"day":"2020-01-02"}'


def test_polars_cuts_no_late_fraction():
    cases = [{"weight": 1}] * 100 + [{"weight": 1.5}]
    result = assay.run(assay.Suite(target=lambda vars: "1", cases=cases, checks=["json"]))
    assert polars.DataFrame(result.rows())["weight"].sum() == 101.5


def test_a_long_number_beside_a_fraction_keeps_its_digits():
    cases = [{"order": 2**53 + 1}, {"order": 1.5}]
    result = assay.run(assay.Suite(target=lambda vars: "1", cases=cases, checks=["json"]))
    assert [row["order"] for row in result.rows()] == [2**53 + 1, 1.5]


def test_a_result_is_a_baseline_whose_comparison_shows_itself():
    gated = assay.run(suite(), baseline=assay.run(suite()))
    assert "<table" in gated.gate.comparison._repr_html_()


def test_an_error_that_names_a_flag_notes_its_option():
    with pytest.raises(assay.InputError) as caught:
        assay.run(suite(checks=[{"judge": "It is kind"}]))
    assert caught.value.__notes__ == ["In Python, --judge-model is `judge_model=`."]


def test_what_a_callable_changes_in_its_variables_reaches_no_other_sample():
    def append(vars):
        vars["history"].append(1)
        return vars["history"]

    made = assay.Suite(target=append, cases=[{"history": []}], checks=[{"equals": "[1]"}])
    assert outcomes(assay.run(made, repeats=2)) == ["pass", "pass"]


def test_a_target_that_is_cancelled_from_within_costs_only_its_case():
    async def answer(vars):
        if vars["text"] == "a":
            raise asyncio.CancelledError
        return "X"

    result = assay.run(assay.Suite(target=answer, cases=ROWS, checks=[is_label]))
    assert outcomes(result) == ["error", "pass"]


def test_a_frame_may_hold_checks_that_are_callables():
    frame = pandas.DataFrame([ROWS[0] | {"checks": [lambda output: False]}, ROWS[0]])
    assert outcomes(assay.run(suite(cases=frame))) == ["fail", "pass"]


def test_a_parameter_named_after_a_column_is_refused_since_it_would_get_them_all():
    made = assay.Suite(
        target=lambda vars: "Oslo",
        cases=[{"city": "Oslo"}],
        checks=[lambda output, city: output != city],
    )
    with pytest.raises(assay.InputError, match=r"checks\.0.*read vars\['city'\]"):
        assay.run(made)


def test_a_lone_callable_is_no_list_of_checks():
    with pytest.raises(assay.InputError, match="Expected a list, got a function"):
        suite(checks=lambda output: True)
