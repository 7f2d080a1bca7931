import shutil
from itertools import groupby
from pathlib import Path

import pytest

from assay.testing import Scripted

CASES = [{"id": word, "vars": {"word": word}} for word in ("refund", "apology")]
SUITE = {
    "model": "ollama:other",
    "judge_model": "ollama:fake",
    "prompt": "Here is your {{ word }}.",
    "cases": CASES,
    "checks": [{"judge": "Offers a refund"}],
}


def outcomes(ran):
    return [(case["outcome"], case["cause"]) for case in ran.json["cases"]]


def test_samples_graded_side_by_side_share_one_calibration(project, judge):
    ran = project.run("-j", "8", **SUITE, repeats=8)
    assert outcomes(ran) == [("pass", None), ("fail", None)]
    asked = [judge.asked(call) for call in judge.calibration_calls]
    assert len(asked) == len(set(asked)) > 0
    assert "No refund." in project.assay("show").out


def test_an_unqualified_judge_is_an_error_even_under_not(project, judge):
    judge.always("fail")
    ran = project.run(**SUITE | {"checks": [{"not": {"judge": "Offers a refund"}}]})
    assert (ran.code, outcomes(ran)) == (3, [("error", "judge_unqualified")] * 2)


def test_an_outage_in_calibration_is_met_once_and_resumed(project, judge):
    judge.in_calibration = lambda _: Scripted(status=500, error="down")
    assert outcomes(project.run(**SUITE, repeats=4)) == [("error", "server_error")] * 2
    assert len({judge.asked(call) for call in judge.calibration_calls}) == 1
    calls = len(judge.calibration_calls)
    project.run(**SUITE | {"cases": CASES[:1]})
    assert len(judge.calibration_calls) == 2 * calls
    judge.in_calibration = None
    assert outcomes(project.run("--resume")) == [("pass", None)]


def test_a_list_of_criteria_and_a_task(project, qualified):
    check = {"criteria": ["Says your", "Names the {{ word }}"], "task": "Hand over {{ word }}"}
    ran = project.run(**SUITE | {"checks": [{"judge": check}, {"judge": ["Says Here"]}]})
    assert ran.code == 0
    assert len(qualified.other_calls) == 6
    assert sum("Hand over apology" in call.prompt for call in qualified.other_calls) == 2


def test_the_judge_never_sees_the_reasoning(project, qualified, server):
    server.script = lambda call: (
        Scripted("A refund.", reasoning="private musing")
        if call.model == "other"
        else qualified(call)
    )
    assert project.run(**SUITE).code == 0
    assert not any("musing" in str(call.body) for call in server.calls)


@pytest.mark.parametrize("value", ["", [], [["a"]], {"Tone": "kind"}, {"criteria": " "}])
def test_a_check_with_no_criterion_is_refused(project, judge, value):
    ran = project.run(**SUITE | {"checks": [{"judge": value}]})
    assert (ran.code, judge.server.calls) == (2, [])
    assert "suite.yaml:" in ran.err


@pytest.mark.parametrize("keeps_lock", [True, False])
def test_a_replay_needs_no_server_and_no_lock(project, qualified, locked, keeps_lock):
    recorded = project.run("--record", **SUITE)
    qualified.server.stop()
    if not keeps_lock:
        (project.path / "assay.lock").unlink()
    assert outcomes(project.run("--replay")) == outcomes(recorded)
    assert outcomes(project.run("--replay", "-k", "apology")) == [("fail", None)]
    assert len(locked()) == keeps_lock


def test_a_tape_keeps_a_refusal_but_not_the_calibration(project, judge):
    judge.always("pass")
    project.run("--record", **SUITE)
    judge.server.stop()
    assert "draft done" not in (project.path / "tapes/suite.jsonl").read_text()
    assert outcomes(project.run("--replay")) == [("error", "judge_unqualified")] * 2


def test_a_tape_keeps_what_was_earned_on_own_examples(project, judge, qualify, own_rows):
    project.write("own.json", own_rows())
    qualify("--examples", "own.json")
    judge.in_calibration = lambda _: judge.says("pass")
    cases = [{"id": c, "checks": [{"judge": c}]} for c in ("Mentions a refund", "Is kind")]
    recorded = project.run(
        "--record", **SUITE | {"prompt": "A refund", "checks": [], "cases": cases}
    )
    assert outcomes(recorded) == [("pass", None), ("error", "judge_unqualified")]
    judge.server.stop()
    (project.path / "assay.lock").unlink()
    assert outcomes(project.run("--replay")) == outcomes(recorded)


def test_a_tape_of_the_earlier_prompt_still_replays(project, server):
    shutil.copytree(Path(__file__).parent / "released", project.path, dirs_exist_ok=True)
    ran = project.assay("run", "judged.yaml", "--replay", "--json")
    assert outcomes(ran) == [("pass", None), ("fail", None), ("pass", None)]
    assert "It offers no refund." in project.assay("show").out
    assert server.calls == []
    suite = project.path / "judged.yaml"
    suite.write_text(suite.read_text().replace("Offers a refund", "Is kind"))
    ran = project.assay("run", "judged.yaml", "--replay", "--json")
    assert outcomes(ran) == [("error", "tape_mismatch")] * 3


def test_a_server_with_one_slot_reads_each_work_once(project, qualified):
    project.run(**SUITE | {"checks": [{"judge": ["Says Here", "Says is", "Says your"]}]})
    prompts = [call.prompt for call in qualified.server.calls if call.model == "fake"]
    openings = [prompt.partition("Criterion")[0] for prompt in prompts]
    assert [len(list(same)) for _, same in groupby(openings)] == [6, 6]
