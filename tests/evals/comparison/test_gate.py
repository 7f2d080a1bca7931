from collections import Counter
from xml.etree import ElementTree

import pytest

from assay import load_run
from assay.testing import Scripted

GATED = ("--baseline", "latest")


def failing(*numbers, reply="no"):
    return lambda call, number: reply if number in numbers else "ok"


def test_failures_alone_do_not_fail_it(project, graded):
    assert graded(failing(0, 1)).code == 1
    ran = graded(failing(0, 1, 2), *GATED)
    assert (ran.code, ran.json["counts"]["fail"]) == (0, 3)
    assert "not shown to be worse" in ran.err
    assert ran.json["baseline"]["comparison"]["notes"] == []
    assert project.assay("show").out.splitlines()[-1].startswith("PASSED 9 pass, 3 fail")


@pytest.mark.parametrize("reply", ["no", ""])
def test_a_fall_fails_it_in_every_view(project, graded, reply):
    baseline = graded(failing(), min_cases_passed=0.1).json["run"]
    ran = graded(failing(*range(8), reply=reply), *GATED, "--junit", "j.xml", min_cases_passed=0.1)
    assert (ran.code, ran.json["baseline"]["baseline"]) == (1, baseline)
    told = f"Baseline {baseline}: This run is worse than the baseline."
    assert told in project.assay("show").out
    assert told in project.assay("report", "--format", "markdown").out
    root = ElementTree.parse("j.xml").getroot()
    assert root.find("testsuite[@name='baseline']/testcase/failure").text == told
    assert int(root.get("failures")) == len(root.findall(".//failure"))


def test_one_broken_case_is_caught_by_its_repeats(graded):
    graded(failing(), count=5, repeats=8)
    assert graded(failing(2), *GATED, count=5, repeats=8).code == 1


def test_a_gain_on_one_model_does_not_hide_a_fall_on_another(project, graded):
    both = ("-m", "openai:fake", "-m", "openai:other")
    graded(lambda call, number: "ok" if call.model == "fake" else "no", *both)
    ran = graded(lambda call, number: "no" if call.model == "fake" else "ok", *both, *GATED)
    assert ran.code == 1
    assert "The suite suite on openai:fake is worse" in ran.err
    told = "B is worse in suite on openai:fake and better in suite on openai:other. Over all,"
    assert told in project.assay("compare", "previous", "latest").out


def test_a_new_model_is_held_to_the_old_one(graded):
    graded(failing())
    assert graded(failing(*range(12)), "-m", "openai:other", *GATED).code == 1


def test_a_gate_that_could_not_fail_passes_no_fall(graded):
    graded(failing(2, 3), count=4)
    assert graded(failing(2, 3), *GATED, count=4).code == 0
    ran = graded(failing(0, 1, 2, 3), *GATED, count=4)
    assert ran.code == 3
    assert "could not have failed" in ran.err


def test_with_one_repeat_the_cases_that_fell_are_asked_again(graded, server):
    baseline = ("--baseline", graded(failing()).json["run"])
    ran = graded(failing(3, 7), *baseline)
    assert (ran.code, ran.err.count("(from 1 of 1 to 0 of 12)")) == (1, 2)
    asked = Counter()

    def fails_once(call, number):
        asked[number] += 1
        return "no" if number < 3 and asked[number] == 1 else "ok"

    assert graded(fails_once, *baseline).code == 0
    calls = len(server.calls)
    assert graded(failing(3), *baseline).code == 0  # Its one pass may have been luck.
    assert len(server.calls) == calls + 12


def test_a_budget_still_holds(graded):
    graded(failing())
    assert graded(failing(), *GATED, budget={"calls": 1}).code == 1


def test_an_outage_does_not_pass(project, server, graded):
    gated = ("--baseline", graded(failing()).json["run"])
    assert graded(failing(0, reply=Scripted(status=500)), *gated, min_cases_passed=0.5).code == 3
    assert graded(failing(), *gated, "--resume", min_cases_passed=0.5).code == 0
    assert graded(failing(), "--resume", min_cases_passed=0.5).json["baseline"] is None
    server.stop()
    assert graded(failing(), *gated).code == 4
    excused = graded(failing(), *gated, "--allow-offline")
    assert excused.code == 0
    assert "went untested against the baseline" in excused.err


@pytest.mark.parametrize(
    ("before", "flags", "reason"),
    [
        ([], ["--baseline", "no-such-run"], "There is no run"),
        ([], ["--baseline", ""], "names no run"),
        ([], [*GATED, "--changed"], "cannot go with --changed"),
        ([], [*GATED, "--stop-early"], "cannot go with --stop-early"),
        ([], [*GATED, "--replay"], "cannot go with --replay"),
        ([], [*GATED, "--resume"], "the baseline itself"),
        (["run", "suite.yaml", "--changed"], GATED, "reused from earlier runs"),
        (["run", "suite.yaml", "--stop-early"], GATED, "ran with --stop-early"),
        (["run", "suite.yaml", "--replay"], GATED, "replayed from a tape"),
        (["regrade"], GATED, "graded again"),
        (["run", "suite.yaml", "-m", "ollama:absent"], GATED, "no result for 2 cases"),
        (["run", "suite.yaml", "-k", "c0"], [*GATED, "-k", "c1"], "no case with a result"),
        (["run", "suite.yaml", "-m", "openai:fake", "-m", "openai:other"], GATED, "@MODEL"),
    ],
)
def test_a_refusal_comes_before_any_call_and_says_why(
    project, server, graded, before, flags, reason
):
    graded(failing(), *(["--record"] if "--replay" in before else []), count=2, model="ollama:fake")
    if before:
        project.assay(*before)
    if flags[1] == "latest":
        flags = [flags[0], load_run().name, *flags[2:]]
    server.calls.clear()
    ran = project.run(*flags)
    assert (ran.code, ran.out, server.calls) == (2, "", [])
    assert reason in ran.err


COLD = {"settings": {"temperature": 0}}


@pytest.mark.parametrize("repeats", [1, 2, 5])
@pytest.mark.parametrize(
    ("count", "before", "now"), [(24, (), (0, 1, 2)), (20, (19,), range(6)), (24, (), (7,))]
)
def test_cases_that_fall_at_temperature_0_fail_it(graded, repeats, count, before, now):
    keys = {"count": count, "repeats": repeats, **COLD}
    graded(failing(*before), **keys)
    ran = graded(failing(*now), *GATED, **keys)
    assert ran.code == 1
    named = f"c{now[0]} on openai:fake (from {repeats} of {repeats} to 0 of"
    assert named in ran.err or repeats == 2  # There, the total shows it first.


def test_a_case_that_clearly_fell_is_not_hidden_by_one_that_rose(graded):
    graded(failing(1, 2), repeats=5)
    assert graded(failing(0), *GATED, repeats=5).code == 1


def test_a_server_that_wavers_at_temperature_0_raises_no_alarm(project, server, graded):
    asked = Counter()

    def wrong_once(call, number):
        asked[number] += 1
        return "no" if number == 3 and asked[number] == 1 else "ok"

    graded(failing(), **COLD)
    ran = graded(wrong_once, *GATED, **COLD)
    assert (ran.code, ran.json["counts"]["fail"], asked[3], asked[4]) == (0, 1, 12, 1)
    resumed = graded(failing(), "--resume", **COLD)
    assert (resumed.cases["c3"]["passed"], resumed.cases["c3"]["graded"]) == (0, 1)


def test_an_outage_while_a_fall_is_confirmed_does_not_pass(graded):
    replies = iter(["no"])
    graded(failing(), **COLD)
    ran = graded(lambda _, n: "ok" if n else next(replies, Scripted(status=401)), *GATED, **COLD)
    assert ran.code == 3


def test_temperature_0_is_known_of_pruned_and_older_runs(project, graded, as_format_2):
    graded(failing(), **COLD)
    as_format_2()
    project.assay("prune", "--older-than", "0s")
    assert graded(failing(0), *GATED, **COLD).code == 1


def test_a_crashing_check_counts_as_not_passing(project, graded, as_format_2):
    project.write("check.py", "def check(output):\n    return {'ok': True}[output]")
    keys = {"checks": [{"python": "check.py:check"}]}
    graded(failing(), **keys)
    assert graded(failing(0), *GATED, **keys).code == 3
    ran = graded(failing(*range(9)), *GATED, **keys)
    assert (ran.code, ran.json["pass_rate"]) == (1, 0.25)
    as_format_2()
    assert project.assay("show", "--json").json["pass_rate"] == 0.25
    # Against a baseline that is low only for a broken check, any run would pass.
    assert "Fix the check" in graded(failing(), "--baseline", ran.json["run"], **keys).err


@pytest.mark.parametrize(("count", "repeats"), [(2, 1), (1, 2)])
def test_a_crashing_check_raises_no_score(project, graded, count, repeats):
    project.write("check.py", "def check(output):\n    return {'ok': 1.0}[output]")
    replies = iter(["ok", "no"])
    checks = [{"python": "check.py:check"}]
    ran = graded(lambda *_: next(replies), checks=checks, count=count, repeats=repeats)
    assert ran.json["suites"][0]["score"] == 0.5
