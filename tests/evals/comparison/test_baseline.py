import pytest

from assay.ledger.database import Ledger
from assay.testing import Scripted

GATED = ("--baseline", "latest")


def right(call, number):
    return "ok"


def wrong(call, number):
    return "no" if number < 8 else "ok"


def baseline_of(ran):
    return ran.json["baseline"]["baseline"]


def test_a_run_that_failed_its_gate_is_not_the_latest_baseline(graded):
    good = graded(right).json["run"]
    for _ in range(3):
        ran = graded(wrong, *GATED)
        assert (ran.code, baseline_of(ran)) == (1, good)
    assert baseline_of(graded(wrong, "--baseline", "latest@openai:fake")).startswith(good)
    passed = graded(right, *GATED).json["run"]
    assert baseline_of(graded(wrong, "--baseline", "previous")) == good
    assert baseline_of(graded(wrong, *GATED)) == passed


def test_a_fall_is_accepted_by_a_run_with_no_gate_or_by_name(graded):
    graded(right)
    failed = graded(wrong, *GATED).json["run"]
    assert graded(wrong, "--baseline", failed).code == 0
    graded(right)
    graded(wrong)
    assert graded(wrong, *GATED).code == 0


@pytest.mark.parametrize(
    "command",
    [
        "regrade",
        "run suite.yaml --resume",
        "run suite.yaml --changed",
        "run suite.yaml --stop-early",
        "run suite.yaml --replay",
        "run suite.yaml -k c0",
        "run suite.yaml -k c11 --baseline latest",
        "run suite.yaml -m openai:other",
        "run suite.yaml -m ollama:absent",
        "run other.yaml",
        "run copy/suite.yaml",
        "watch suite.yaml --cycles 1",
    ],
)
def test_nothing_run_in_between_opens_the_gate(project, graded, command):
    good = graded(right).json["run"]
    graded(wrong, *GATED, *(["--record"] if "--replay" in command else []))
    project.write("other.yaml", "model: openai:fake\nprompt: Case 1\ncases: [{id: a}]")
    project.write("copy/suite.yaml", (project.path / "suite.yaml").read_text())
    assert project.assay(*command.split()).code != 2
    ran = graded(wrong, *GATED)
    assert (ran.code, baseline_of(ran)) == (1, good)


def test_nor_does_an_undecided_or_unfinished_run(project, graded):
    good = graded(right, repeats=2).json["run"]
    replies = iter([Scripted(status=401)])
    assert graded(lambda *_: next(replies, "ok"), *GATED, repeats=2).code == 3
    killed = graded(wrong).json["run"]
    with Ledger(project.path / ".assay") as ledger, ledger.transaction() as db:
        db.execute("UPDATE runs SET finished = NULL, exit_code = NULL WHERE name = ?", (killed,))
    assert baseline_of(graded(wrong, *GATED)) == good


def test_with_no_fit_run_it_says_why(graded):
    assert "no runs" in graded(right, *GATED).err
    graded(right, name="another")
    assert "once without --baseline" in graded(right, *GATED).err
    graded(right, "--stop-early")
    ran = graded(right, *GATED)
    assert ran.code == 2
    assert "ran with --stop-early" in ran.err


def test_cases_that_the_baseline_left_out_are_held_to_their_suites_rules(graded):
    graded(right, "-k", "c11")
    ran = graded(wrong, *GATED)
    assert ran.code == 1
    assert "the baseline did not run" in ran.err
    assert graded(right, *GATED).code == 0


def test_new_cases_have_no_baseline(graded):
    graded(right, count=10)
    assert graded(lambda call, number: "ok" if number < 10 else "no", *GATED).code == 0
