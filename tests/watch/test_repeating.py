from pathlib import Path

import pytest

import assay


@pytest.fixture
def cycle(project, server):
    """One cycle of ten cases at temperature 0. Returns the ids that regressed."""

    def run(reply=lambda n, call: "ok", temperature=0, count=10):
        server.script = lambda call: reply(int(call.prompt.split()[-1]), len(server.calls))
        project.suite(
            model="ollama:fake",
            prompt="Case {{ n }}",
            settings={"temperature": temperature},
            checks=[{"contains": "ok"}],
            cases=[{"id": f"c{n}", "vars": {"n": n}} for n in range(count)],
        )
        server.calls.clear()
        return assay.watch_cycle("suite.yaml", out="out").regressions

    return run


def test_exact_repeats_cost_four_calls_and_a_break_is_still_caught(server, cycle):
    cycle()
    assert len(server.calls) == 40
    assert {trend.verdict for trend in assay.trend()} == {"stable"}
    assert cycle(lambda n, call: "no" if n == 3 else "ok") == ["suite/c3 on ollama:fake"]
    [alert] = Path("out").glob("regressions-*")
    assert alert.read_text().startswith(
        "Regression: suite/c3 on ollama:fake fell from 100% to 0%; changed: nothing\n"
    )
    cycle()
    assert not any(watched.standing.regressed for watched in assay.baselines())


@pytest.mark.parametrize("keys", [{"temperature": 0.7}, {"count": 3}])
def test_sampling_or_too_little_evidence_gets_full_baselines(cycle, keys):
    cycle(**keys)
    assert {watched.standing.baseline.trials for watched in assay.baselines()} == {20}


def test_one_answer_that_varies_lengthens_every_baseline_of_its_model(cycle):
    cycle(lambda n, call: f"ok {call}" if n == 8 else "ok")
    cycle()
    assert min(watched.standing.baseline.trials for watched in assay.baselines()) == 20


def test_a_partial_fall_with_a_cause_is_caught_and_summed_up_in_one_line(cycle):
    cycle()
    regressed = cycle(lambda n, call: "ok" if n > 2 or call % 5 == 0 else "no", temperature=1)
    regressed += cycle(lambda n, call: "ok" if n > 2 else "no", temperature=1)
    assert len(regressed) == 3
    first = min(Path("out").glob("regressions-*")).read_text().splitlines()[0]
    assert " cases (suite/c" in first
    assert first.endswith("; changed: settings (temperature 0.0 -> 1.0)")
