"""From samples to cases, suites and exit codes."""

from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.evals.statistics.rates import wilson
from assay.runtime.decisions import passes_needed
from assay.testing import Scripted

REPLIES = {"p": "ok", "f": "wrong", "e": Scripted("ok", finish="length")}
WANTS_OK = [{"contains": "ok"}]


def cases_that(letters, **keys):
    return [{"id": f"{x}{n}", "prompt": x, **keys} for n, x in enumerate(letters)]


@pytest.fixture
def by_prompt(server):
    server.script = lambda call: REPLIES[call.prompt]


@pytest.mark.parametrize(
    ("samples", "outcome"),
    [
        ("ppppf", "pass"),
        ("ppppe", "pass"),
        ("pppfe", "error"),
        ("ppffe", "fail"),
        ("eeeee", "error"),
    ],
)
def test_a_case_and_a_suite_are_decided_alike(project, server, samples, outcome):
    server.script = [REPLIES[letter] for letter in samples]
    case = project.run(repeats=5, min_pass_rate=0.8, checks=WANTS_OK).case
    counts = (samples.count("p"), 5 - samples.count("e"), samples.count("e"))
    assert (case["outcome"], case["passed"], case["graded"], case["errors"]) == (outcome, *counts)

    server.script = lambda call: REPLIES[call.prompt]
    ran = project.run(min_cases_passed=0.8, checks=WANTS_OK, cases=cases_that(samples))
    assert ran.code == {"pass": 0, "fail": 1, "error": 3}[outcome]


def test_thresholds_are_exact(project, server):
    assert project.run(repeats=100, min_pass_rate=0.07).case["needed"] == 7
    assert passes_needed(Fraction("0.071"), 100) == 8


def test_each_repeat_has_its_own_recorded_seed(project, server, model):
    project.run(model=model, repeats=3, cases=[{"id": "a"}, {"id": "b"}])
    seeds = [sample["seed"] for sample in project.samples()]
    assert len(set(seeds)) == 6
    assert sorted(seeds) == sorted(call.seed for call in server.calls)
    project.run()
    assert [sample["seed"] for sample in project.samples()] == seeds
    project.run(model=model, repeats=3, settings={"seed": 1})
    assert not {sample["seed"] for sample in project.samples()} & set(seeds)


def test_a_good_model_does_not_carry_a_bad_one(project, server):
    server.script = lambda call: "ok" if call.model == "fake" else "wrong"
    models = ["openai:fake", "openai:other"]
    ran = project.run(model=None, models=models, min_cases_passed=0.5, checks=WANTS_OK)
    assert ran.code == 1


@pytest.mark.usefixtures("by_prompt")
def test_live_flaky_failures_count_only_under_ci_live(project, server):
    keys = {"checks": WANTS_OK, "cases": cases_that("p") + cases_that("f", tier="live-flaky")}
    ran = project.run(**keys)
    assert (ran.code, ran.json["counts"]["fail"]) == (0, 1)
    assert project.run(profile="ci-live", **keys).code == 1
    server.stop()
    assert project.run("--allow-offline").code == 1


@pytest.mark.usefixtures("by_prompt")
def test_selection(project):
    project.suite(
        profile="nightly",
        prompt="p",
        cases=[
            {"id": "quick", "tier": "smoke"},
            {"id": "refund", "tags": ["Returns"]},
            {"id": "parked", "tier": "quarantined"},
        ],
    )
    assert list(project.run().cases) == ["quick", "refund"]
    assert "1 quarantined case did not run" in project.run().err
    assert list(project.run("--include-quarantined").cases) == ["quick", "refund", "parked"]
    assert list(project.run("--tier", "smoke").cases) == ["quick"]
    assert list(project.run("-k", "returns").cases) == ["refund"]
    assert list(project.run("-k", "q*k", "--profile", "nightly").cases) == ["quick"]
    for flags in (["-k", "absent"], ["--profile", "ci-live"], ["--tier", "quarantined"]):
        assert project.run(*flags, "--allow-offline").code == 4


@pytest.mark.usefixtures("by_prompt")
def test_results_by_tag_count_the_models_errors_as_not_passing(project):
    ran = project.run(checks=WANTS_OK, cases=cases_that("ppfe", tags=["t"]))
    [tag] = ran.json["tags"]
    assert (tag["tag"], tag["pass_rate"], tag["interval"]) == ("t", 0.5, list(wilson(2, 4)))


def test_counts_are_advisory_without_a_budget(project, server):
    assert project.run(repeats=3).code == 0
    assert project.run(repeats=3, budget={"calls": 3, "tokens": 9}).code == 0
    for budget in ({"calls": 2}, {"tokens": 8}):
        ran = project.run(repeats=3, budget=budget)
        assert ran.code == 1
        assert "over its budget" in ran.err
        assert project.run("--changed").code == 1


def test_wilson_agrees_with_published_values():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(0, 0) is None


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("pfe", min_size=1, max_size=8), st.integers(1, 10), st.integers(1, 3))
def test_stopping_early_changes_no_verdict(project, server, samples, tenths, at_once):
    server.script = "ok"
    project.run(repeats=len(samples), min_pass_rate=tenths / 10, checks=WANTS_OK)
    by_seed = {s["seed"]: REPLIES[x] for s, x in zip(project.samples(), samples, strict=True)}
    server.script = lambda call: by_seed[call.seed]
    full, early = project.run(), project.run("--stop-early", "-j", at_once)
    assert (early.code, early.case["outcome"]) == (full.code, full.case["outcome"])
    assert early.case["cause"] == full.case["cause"]


def test_stopping_early_saves_calls_and_gives_no_rate(project, server):
    case = project.run(
        "--stop-early", "-j", 1, repeats=10, min_pass_rate=0.8, checks=[{"equals": "x"}]
    ).case
    assert (len(server.calls), case["stopped_early"], case["interval"]) == (3, True, None)
