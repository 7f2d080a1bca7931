import pytest

from assay.api.suites import compare
from assay.testing import Scripted


def always(call, number):
    return "ok"


def failing(*numbers):
    return lambda call, number: "no" if number in numbers else "ok"


def last_two(project):
    return project.assay("compare", "previous", "latest", "--json").json


def test_a_clear_fall_is_told_with_the_cases_that_flipped(project, graded):
    graded(failing(11))
    graded(failing(*range(10)))
    found = last_two(project)
    rate = found["pass_rate"]
    assert (rate["verdict"], rate["shown_by"], rate["difference"]) == ("worse", "cases", -0.75)
    assert rate["interval"][0] < -0.75 < rate["interval"][1] < 0
    assert [change["id"] for change in found["changes"]] == [f"c{n}" for n in (*range(10), 11)]
    out = project.assay("compare", "previous", "latest").out
    assert "11 cases flipped: 10 passing only in A, 1 only in B" in out
    assert out.endswith("B is worse than A, by 75 points over 12 cases.\n")
    assert compare("latest", "previous").pass_rate.verdict == "better"


def test_one_flip_cannot_be_told_from_chance(project, graded):
    graded(always)
    graded(failing(3))
    assert last_two(project)["conclusion"].startswith("The data cannot tell A and B apart")


def test_repeats_do_not_multiply_cases_that_trade_places(project, graded):
    graded(failing(0), count=5, repeats=20)
    graded(failing(1, 2), count=5, repeats=20)
    found = last_two(project)
    assert found["pass_rate"]["verdict"] == "cannot tell"
    assert [change["beyond_chance"] for change in found["changes"]] == [True] * 3


@pytest.mark.parametrize(("temperature", "verdict"), [(0.7, "worse"), (0, "cannot tell")])
def test_repeats_count_unless_they_are_copies(project, graded, model, temperature, verdict):
    keys = {"count": 1, "repeats": 10, "model": model, "settings": {"temperature": temperature}}
    graded(always, **keys)
    graded(failing(0), **keys)
    assert last_two(project)["pass_rate"]["verdict"] == verdict


def test_the_models_errors_count_and_the_surroundings_stand_beside(project, graded):
    broken = {0: Scripted("cut", finish="length"), 1: Scripted(status=500)}
    graded(always, count=4)
    graded(lambda call, number: broken.get(number, "ok"), count=4)
    found = last_two(project)
    assert (found["pass_rate"]["cases"], found["pass_rate"]["b"]) == (3, pytest.approx(2 / 3))
    assert (found["b"]["model_errors"], found["b"]["lost"]) == (1, 1)
    assert [change["id"] for change in found["changes"]] == ["c0"]
    assert found["notes"] == ["Not compared: 1 case with no result on one side or both."]


def test_models_and_prompts_of_one_run(project, graded):
    def reply(call, number):
        return "ok" if call.model == "fake" else "a longer answer than the first"

    prompts = {"terse": "T {{ n }}", "kind": "K {{ n }}"}
    run = graded(reply, "-m", "openai:fake", "-m", "openai:other", prompts=prompts).json["run"]
    models = compare("openai:fake", "openai:other")
    assert (models.pass_rate.cases, models.pass_rate.difference) == (12, -1)
    assert [part.prompt for part in models.parts] == ["terse", "kind"]
    assert models.measures["output_tokens"].difference > 0
    assert compare("terse", "kind").pass_rate.difference == 0
    crossed = compare(f"{run}@openai:other@kind", "latest@openai:fake@terse")
    assert (crossed.pass_rate.verdict, crossed.a.samples) == ("better", 12)


def test_runs_with_the_same_seeds_are_not_pooled(project, graded):
    for _ in range(3):
        graded(always, count=2)
        graded(failing(0, 1), "-m", "openai:other", count=2)
    found = compare("openai:fake", "openai:other")
    assert (found.a.samples, found.b.samples, found.pass_rate.verdict) == (2, 2, "cannot tell")
    assert compare("previous", "latest").pass_rate == found.pass_rate


def test_what_changed_and_what_is_not_live_are_said(project, server, graded):
    graded(always, model="ollama:fake")
    server.digests["fake"] = "f" * 64
    graded(always, model="ollama:fake", count=11, prompt="New {{ n }}", checks=[{"contains": "o"}])
    assert last_two(project)["notes"] == [
        "Not compared: 1 case only in A.",
        "The model ollama:fake changed between A and B.",
        "The prompt or settings of 11 cases changed between A and B.",
        "The checks of 11 cases changed between A and B.",
    ]
    project.assay("regrade")
    assert last_two(project)["notes"] == ["Not live: 11 cases of B, stored answers, graded again."]


def test_what_cannot_be_compared_is_refused_with_the_reason(project, graded):
    def refusal(a, b):
        ran = project.assay("compare", a, b)
        assert (ran.code, ran.out) == (2, "")
        return ran.err

    assert "no runs" in refusal("latest", "previous")
    graded(always, "-m", "openai:fake", "-m", "openai:other", count=2)
    assert "Did you mean 'openai:other'?" in refusal("openai:fake", "openai:othr")
    assert "no model or prompt 'x'" in refusal("latest@x", "latest")
    assert "very same results" in refusal("latest", "latest@openai:fake")
    graded(always, model="ollama:fake", count=2)
    assert "@MODEL" in refusal("previous", "latest")
    graded(always, name="another", count=2)
    assert "no case with a result on both sides" in refusal("previous", "latest")
    graded(failing(0), "--stop-early", "-j", 1, name="another", count=2, repeats=5)
    assert "--stop-early" in refusal("previous", "latest")


def test_names_stay_text(project, server):
    for server.script in ("ok", "no"):
        project.run(checks=[{"equals": "ok"}], cases=[{"id": "a|<b>[x](y)\x1b[2J"}])
    assert "\x1b" not in project.assay("compare", "previous", "latest").out
    markdown = project.assay("compare", "previous", "latest", "--format", "markdown").out
    assert r"| suite/a\|&lt;b>\[x\](y)\\x1b\[2J | pass | fail |" in markdown
