from xml.etree import ElementTree

import pytest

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


def test_a_gate_that_could_not_fail_says_so(graded):
    graded(failing(), count=2)
    assert "could not have failed" in graded(failing(0, 1), *GATED, count=2).err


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
        (["run", "suite.yaml", "-m", "ollama:fake", "-m", "ollama:other"], GATED, "@MODEL"),
    ],
)
def test_a_refusal_comes_before_any_call_and_says_why(
    project, server, graded, before, flags, reason
):
    graded(failing(), *(["--record"] if "--replay" in before else []), count=2)
    if before:
        project.assay(*before)
    server.calls.clear()
    ran = project.run(*flags)
    assert (ran.code, ran.out, server.calls) == (2, "", [])
    assert reason in ran.err
