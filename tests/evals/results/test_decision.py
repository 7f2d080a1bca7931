import dataclasses
import json
import random
from collections import Counter

import pytest

import assay
from assay.evals.results.speed import TimeCounts, speed_of
from assay.evals.statistics.paired import Rate
from assay.evals.statistics.ranking import rank
from assay.ledger.records import Usage
from assay.models.serving import Footprint
from assay.testing import Scripted
from benchmarks.decision import simulate


@pytest.fixture
def field(server, graded):
    """Runs models that each pass the cases below some number."""

    def run(bars, *flags, count=60, **keys):
        server.digests = dict.fromkeys(bars, "0" * 64)

        def reply(call, number):
            bar = bars[call.model]
            return bar(number) if callable(bar) else "ok" if number < bar else "no"

        models = [f"ollama:{name}" for name in bars]
        return graded(reply, *flags, count=count, **{"model": None, "models": models} | keys)

    return run


def standings(ran):
    [decision] = ran.json["decisions"]
    return {c["name"].removeprefix("ollama:"): c["standing"] for c in decision["candidates"]}


def test_the_leaders_are_compared_with_each_other(project, field):
    def slow(bar):
        return lambda number: Scripted("ok" if number < bar else "no", delay=0.1 * (number < 3))

    ran = field({"weak": 10, "good": 35, "best": slow(55), "quick": 53})
    assert standings(ran) == {"best": "best", "quick": "tied", "good": "beaten", "weak": "beaten"}
    [decision] = assay.load_run().decisions
    assert (decision.best, decision.tied) == ("ollama:best", ["ollama:quick"])
    assert decision.comparisons == 6
    decided = ran.json["decisions"][0]
    assert (
        decided["fastest"]
        == min(decided["candidates"][:2], key=lambda c: c["speed"]["seconds"])["name"]
    )
    assert project.assay("show").out.split("\n")[-3] == decided["conclusion"]
    assert decided["conclusion"].startswith(
        "ollama:best scores best, at 92% over 60 cases, but ollama:quick cannot be told from it;"
    )
    assert "cannot be told" in project.assay("report", "--format", "markdown").out


def test_two_are_weighed_as_compare_weighs_them_and_more_need_more_evidence(project, field):
    ran = field({"a": 50, "b": 43})
    compared = project.assay("compare", "ollama:a", "ollama:b", "--json").json["pass_rate"]
    assert ran.json["decisions"][0]["candidates"][1]["against_best"] == compared
    assert standings(ran)["b"] == "beaten"
    assert standings(field({"a": 50, "b": 43, "c": 1, "d": 1, "e": 1}))["b"] == "tied"


def test_an_outage_wins_nothing_and_cut_answers_count_against(field):
    def mostly_down(number):
        return "ok" if number < 3 else Scripted(status=400)

    def mostly_cut(number):
        return "ok" if number < 3 else Scripted("ok", finish="length")

    ran = field({"down": mostly_down, "cut": mostly_cut, "fair": 15}, count=20)
    assert standings(ran) == {"fair": "best", "cut": "beaten", "down": "untested"}
    assert "ollama:down had too few results" in ran.json["decisions"][0]["conclusion"]


def test_none_is_called_best_when_nothing_passes(field):
    assert "none is best" in field({"a": 0, "b": 0}, count=3).json["decisions"][0]["conclusion"]


def test_a_run_with_no_result_has_no_decision(field):
    down = dict.fromkeys("ab", lambda number: Scripted(status=400))
    assert field(down, count=2).json["decisions"] == []


def test_a_classification_is_decided_and_sliced_with_its_macro_f1(project, server):
    rows = [
        {"vars": {"text": f"{team} {n}", "team": team, "odd": n % 2}}
        for n in range(8)
        for team in "xy"
    ]
    server.script = lambda call: call.prompt[0] if call.model == "fake" else "x"
    keys = {"prompt": "{{ text }}", "classify": {"truth": "{{ team }}"}, "cases": rows}
    ran = project.run("-m", "ollama:fake", "-m", "ollama:other", "--by", "odd", **keys)
    scores = [each["macro_f1"] for each in ran.json["decisions"][0]["candidates"]]
    assert scores == pytest.approx([1, 1 / 3])
    sliced = ran.json["slices"][0]["suites"][0]["columns"][1]["classification"]
    assert (sliced["samples"], sliced["accuracy"]) == (8, 0.5)


def test_prompts_are_candidates_and_one_column_needs_no_decision(graded):
    prompts = {"short": "Short {{ n }}", "long": "Long {{ n }}"}
    ran = graded(lambda call, _: "ok" if "Long" in call.prompt else "no", prompts=prompts)
    assert standings(ran) == {"long": "best", "short": "beaten"}
    assert graded(lambda *_: "ok").json["decisions"] == []


def test_stopping_early_ranks_whole_cases(field):
    ran = field({"a": 15, "b": 2}, "--stop-early", count=20, repeats=3)
    assert [c["pass_rate"] for c in ran.json["decisions"][0]["candidates"]] == [0.75, 0.1]


def test_the_order_of_the_columns_changes_no_verdict():
    chance = random.Random(1)
    for _ in range(30):
        rates = [chance.random() for _ in range(4)]
        rows = [[Rate(chance.random() < rate, 1) for rate in rates] for _ in range(40)]
        forward, backward = (rank(Counter(tuple(r[::step]) for r in rows)) for step in (1, -1))
        beaten = [[s == "beaten" for s in each.standings] for each in (forward, backward)]
        assert beaten[0] == beaten[1][::-1]
        passes = [sum(row[place].passed for row in rows) for place in range(4)]
        assert passes[forward.standings.index("best")] == max(passes)


def test_equal_models_are_seldom_told_apart():
    found = simulate((0.7,) * 4, 120, 200)
    assert found["error"] < 0.08 and found["race error"] < 0.08


def timed(**counts):
    body = {"message": {"content": "ok"}, "done": True, "done_reason": "stop"}
    return Scripted(raw=json.dumps(body | counts).encode())


def test_ollamas_figures_are_told_apart(project, server, graded):
    server.routes["/api/tags"] = {"models": [{"name": "fake", "digest": "1", "size": 4 * 10**9}]}
    server.routes["/api/ps"] = {"models": [{"name": "fake", "size": 5 * 10**9}]}

    def reply(call, number):
        return timed(
            prompt_eval_count=100,
            prompt_eval_duration=5e7 if number else 25e7,  # The later calls find a cached prefix.
            eval_count=20,
            eval_duration=2e9,
            load_duration=3e9 * (number == 0),
        )

    speed = graded(reply, model="ollama:fake").json["suites"][0]["columns"][0]["speed"]
    assert speed | dict.fromkeys(("seconds", "median_seconds", "p95_seconds")) == {
        **dict.fromkeys(("seconds", "median_seconds", "p95_seconds")),
        "samples": 12,
        "first_token_seconds": 0.05,
        "prompt_tokens_per_second": 400,
        "generation_tokens_per_second": 10,
        "load_seconds": 3,
        "disk_bytes": 4 * 10**9,
        "memory_bytes": 5 * 10**9,
    }
    assert speed["seconds"] <= speed["p95_seconds"] * 1.01 < 3
    assert "400 tok/s  10 tok/s  3.0 s  4.0 GB  5.0 GB" in project.assay("show").out


def test_a_model_that_was_loaded_already_has_no_load_time_and_no_sure_prompt_speed(graded):
    reply = timed(load_duration=1e4, prompt_eval_count=100, prompt_eval_duration=1e6)
    speed = graded(lambda *_: reply, model="ollama:fake").json["suites"][0]["columns"][0]["speed"]
    assert (speed["load_seconds"], speed["prompt_tokens_per_second"]) == (None, None)


def test_a_comparison_does_not_hold_loading_against_a_model(project, graded):
    def loading(call, number):
        wait = 0.3 if number == 0 else 1e-5
        return dataclasses.replace(timed(load_duration=wait * 1e9), delay=wait)

    ran = graded(loading, model="ollama:fake", count=2)
    graded(lambda *_: timed(), model="ollama:fake", count=2)
    compared = project.assay("compare", "previous", "latest", "--json").json
    spent = sum(case["seconds"] for case in ran.json["cases"])
    assert compared["measures"]["seconds"]["a"] == pytest.approx((spent - 0.3) / 2, abs=1e-3)
    first = project.assay("report", "--json").json["history"][0]["points"][0]
    assert first["seconds"] == pytest.approx((spent - 0.3) / 2, abs=1e-3)


def test_the_95th_percentile_is_a_time_that_was_taken():
    timings = TimeCounts()
    for seconds in range(1, 41):
        timings.add(Usage(seconds=seconds), 1, None)
    speed = speed_of([timings], Footprint())
    assert (speed.seconds, speed.median_seconds, speed.p95_seconds) == (20.5, 20, 38)


def test_llama_servers_cached_tokens_are_not_counted_as_read(server, graded):
    server.routes["/props"] = {"total_slots": 1}
    server.routes["/v1/models"] = {"data": [{"id": "fake", "meta": {"size": 7 * 10**8}}]}
    body = {
        "choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 3},
        "timings": {"cache_n": 990, "prompt_ms": 100, "predicted_ms": 100},
    }
    ran = graded(lambda *_: Scripted(raw=json.dumps(body).encode()), count=2)
    speed = ran.json["suites"][0]["columns"][0]["speed"]
    rates = speed["prompt_tokens_per_second"], speed["generation_tokens_per_second"]
    assert rates == (100, 20)
    assert (speed["disk_bytes"], speed["memory_bytes"], speed["load_seconds"]) == (7e8, None, None)


def test_what_a_server_does_not_tell_is_not_made_up(graded, model):
    speed = graded(lambda *_: "ok", model=model).json["suites"][0]["columns"][0]["speed"]
    told = {name for name, value in speed.items() if value is not None}
    assert told == {"samples", "seconds", "median_seconds", "p95_seconds"}


def test_a_race_finds_the_same_winner_from_a_third_of_the_calls(project, server, field):
    bars = {"weak": 60, "best": 270, "fair": 150}
    ran = field(bars, "--race", count=300)
    assert standings(ran) == {"best": "best", "fair": "beaten", "weak": "beaten"}
    assert len(server.calls) <= 300 and ran.json["unfinished"] == 0 and ran.code == 1
    assert f"The race asked {len(server.calls)} of 900 cases" in " ".join(ran.json["notes"])
    calls = len(server.calls)
    assert standings(project.run("--race", "--resume")) == standings(ran)
    assert standings(project.assay("regrade", "--json")) == standings(ran)
    assert len(server.calls) == calls


def test_a_race_keeps_close_leaders_to_the_end_and_swaps_little(server, field):
    ran = field({"weak": 5, "a": 90, "b": 89}, "--race", count=100)
    assert standings(ran) == {"a": "best", "b": "tied", "weak": "beaten"}
    asked = [call.model for call in server.calls]
    assert Counter(asked) == {"weak": 25, "a": 100, "b": 100}
    assert [m for n, m in enumerate(asked) if not n or m != asked[n - 1]] == ["weak", *"abab"]


def test_a_race_runs_all_of_a_case_that_has_one_model(project, server, field):
    project.suite("alone.yaml", model="ollama:a", cases=[{"id": n} for n in range(40)], prompt="0")
    field({"a": 100, "b": 0}, "--race", count=100)
    ran = project.assay("run", "suite.yaml", "alone.yaml", "--race", "--json")
    assert [suite["counts"]["pass"] for suite in ran.json["suites"]] == [25, 40]


@pytest.mark.parametrize("flags", [["--changed"], ["--stop-early"], ["--baseline", "latest"], []])
def test_a_race_that_would_mislead_is_refused_before_any_call(server, field, flags):
    ran = field({"a": 1, "b": 1} if flags else {"a": 1}, "--race", *flags)
    assert (ran.code, server.calls) == (2, []) and "--race" in ran.err
