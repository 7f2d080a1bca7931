import csv
import io
import json
from collections import Counter
from fractions import Fraction
from itertools import count
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.config import load_config
from assay.judge.calibration import qualifications
from assay.judge.calibration.bar import Score, false_passes_allowed
from assay.judge.calibration.examples import SETS, read_examples
from assay.judge.calibration.roles import GROUNDING, JUDGE
from assay.judge.prompt import Inquiry
from assay.testing import Scripted


def test_a_good_judge_qualifies_on_first_use_and_only_then(judge, critique, locked):
    ran = critique("--json")
    assert (ran.code, ran.json["verdict"]) == (0, "pass")
    assert 56 + 32 <= len(judge.calibration_calls) < 100
    [entry] = locked()
    assert entry["qualified"]
    assert judge.server.digests["fake"] in entry["identity"]
    judge.server.calls.clear()
    assert critique().code == 0
    assert judge.calibration_calls == []
    line = qualifications.standing(load_config(), JUDGE, entry["identity"])
    assert line.startswith("qualified as judge")
    assert qualifications.standing(load_config(), JUDGE, "other weights") is None


@pytest.mark.parametrize(("always", "most_calls"), [("pass", 10), ("fail", 25), ("perhaps", 20)])
def test_a_judge_with_one_answer_is_refused_early_and_gives_no_verdict(
    judge, critique, locked, always, most_calls
):
    judge.always(always)
    for _ in range(2):
        ran = critique("--json")
        assert (ran.code, ran.json["cause"]) == (3, "judge_unqualified")
        assert (ran.json["verdict"], ran.json["opinion"]) == (None, None)
    assert len(judge.calibration_calls) <= most_calls
    assert judge.other_calls == []
    assert [entry["qualified"] for entry in locked()] == [False]


@pytest.mark.parametrize(("false_passes", "false_fails", "code"), [(4, 8, 0), (5, 0, 1), (0, 9, 1)])
def test_the_bar_is_exact(judge, qualify, false_passes, false_fails, code):
    lies = {"fail": iter(["pass"] * false_passes), "pass": iter(["fail"] * false_fails)}
    judge.in_calibration = lambda label: judge.says(next(lies[label], label))
    ran = qualify("--json")
    assert ran.code == code
    assert (ran.json["false_passes"], ran.json["false_fails"]) == (false_passes, false_fails)
    assert len(ran.json["mistakes"]) == false_passes + false_fails
    assert (len(judge.calibration_calls) == 100) == (code == 0)


def test_all_goes_on_after_a_refusal(project, judge, qualify, own_rows):
    judge.always("pass")
    project.write("own.json", own_rows())
    ran = qualify("--examples", "own.json", "--all")
    assert (ran.code, len(judge.other_calls)) == (1, 24)
    assert "REFUSED" in ran.out
    assert "19 passed" in ran.out


def test_an_outage_is_undecided_and_changes_nothing(qualified, qualify, critique, locked):
    before, calls = locked(), count()
    qualified.in_calibration = lambda label: (
        qualified.says(label) if next(calls) < 10 else Scripted(status=500, error="down")
    )
    ran = qualify("--json")
    assert (ran.code, ran.json["outcome"], ran.json["cause"]) == (3, "undecided", "server_error")
    ran = critique("--json", model="ollama:other")
    assert (ran.code, ran.json["verdict"], ran.json["cause"]) == (3, None, "server_error")
    assert locked() == before


@pytest.mark.parametrize("change", ["digest", "prompt", "settings"])
def test_a_qualification_is_not_inherited(qualified, critique, project, locked, change):
    qualified.always("pass")
    project.write("assay.toml", '[models.j]\nmodel = "ollama:fake"\nsettings = {context = 9000}')
    assert critique(model="j").code == 0  # Another name and window are the same judge.
    if change == "digest":
        qualified.server.digests["fake"] = "0" * 64
    elif change == "prompt":
        earlier = [entry | {"version": "earlier"} for entry in locked()]
        project.write("assay.lock", {"assay_lock": 1, "qualifications": earlier})
    else:
        project.write("assay.toml", '[models.j]\nmodel = "ollama:fake"\nsettings = {top_k = 3}')
    assert critique("--json", model="j").json["cause"] == "judge_unqualified"


def test_a_refusal_on_an_older_shipped_set_is_tried_again(judge, critique, project, locked):
    judge.always("pass")
    critique()
    [entry] = locked()
    entry["evidence"]["examples_digest"] = "older"
    project.write("assay.lock", {"assay_lock": 1, "qualifications": [entry]})
    assert "has changed" in qualifications.standing(load_config(), JUDGE, entry["identity"])
    judge.server.calls.clear()
    critique()
    assert judge.calibration_calls


def test_own_examples_lift_a_refusal_for_their_criteria_alone(
    judge, critique, qualify, project, own_rows, locked
):
    judge.in_calibration = lambda _: judge.says("pass")
    assert critique().code == 3
    table = io.StringIO()
    writer = csv.writer(table, delimiter=";")
    writer.writerow(["Criterion", "Work", "Verdict"])
    writer.writerows([r["criterion"], r["work"], r["verdict"].upper()] for r in own_rows())
    project.write("own.csv", table.getvalue().encode("utf-16"))
    assert qualify("--examples", "own.csv").code == 0
    assert critique(criteria=["mentions a  REFUND."]).code != 3
    for criteria in (["Is polite"], ["Mentions a refund", "Is polite"]):
        ran = critique("--json", criteria=criteria)
        assert (ran.code, ran.json["cause"]) == (3, "judge_unqualified")
        assert "holds only for" in ran.json["detail"]
    assert [entry["evidence"]["examples"] for entry in locked()] == ["shipped", "own.csv"]
    assert "refund" not in str(locked())


def test_own_examples_spare_the_shipped_ones_only_where_they_hold(
    judge, critique, qualify, project, own_rows
):
    only_good = {"criterion": "Says hello", "work": "Well, hello", "verdict": "pass"}
    project.write("own.json", [*own_rows(), only_good])
    assert qualify("--examples", "own.json", "--json").json["holds_for"] == 1
    assert (critique().code, judge.calibration_calls) == (0, [])
    critique(criteria=["Says hello"])
    assert judge.calibration_calls


def test_a_refusal_on_own_examples_holds_for_their_criteria_until_it_is_replaced(
    qualified, critique, qualify, project, own_rows, locked
):
    other = {"criterion": "Says hello", "work": "Bye.", "verdict": "fail"}
    project.write("own.json", [*own_rows(), other])
    qualified.always("pass")
    assert qualify("--examples", "own.json").code == 1
    assert [critique(criteria=[c]).code for c in ("Mentions a refund", "Is kind")] == [3, 0]
    qualified.on_other_work = None
    project.write("own.json", own_rows())
    assert "replaces the refusal" in qualify("--examples", "own.json").err
    assert [critique(criteria=[c]).code for c in ("Mentions a refund", "Says hello")] == [0, 3]
    assert len(locked()) == 3


def test_a_calibration_is_a_run_with_a_case_for_each_draft(project, judge, critique, qualify):
    lies = iter(["pass"])
    judge.in_calibration = lambda label: judge.says(next(lies, label))
    asked = critique("--json").json["run"]
    assert project.assay("show", "--json").json["run"] == asked
    assert "calibration" in project.assay("runs").out
    lies = iter(["pass"])
    samples = project.samples(qualify("--json").json["run"])
    assert Counter(sample["outcome"] for sample in samples) == {"pass": 99, "fail": 1}
    assert "judge-bad-drafts" in project.assay("show").out


def test_doubt_counts_as_a_mistake(judge, qualify):
    judge.word = lambda _: "Yes"
    ran = qualify("--json")
    assert (ran.code, ran.json["false_passes"], ran.json["bad"]["no_verdict"]) == (1, 0, 5)
    assert {mistake["cause"] for mistake in ran.json["mistakes"]} == {"judge_unsure"}


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda rows: [], "own.jsonl has no"),
        (lambda rows: [*rows(), rows()[0] | {"verdict": "pass"}], ":25: An earlier row"),
        (lambda rows: [rows()[0] | {"verdict": "pas"}], ":1: Unknown verdict 'pas'"),
        (lambda rows: [{"criterion": "x", "verdict": "pass"}], ":1: This row has no `work`"),
    ],
)
def test_examples_that_cannot_prove_anything_are_refused(
    project, judge, qualify, own_rows, make, said
):
    project.write("own.jsonl", "\n".join(map(json.dumps, make(own_rows))))
    ran = qualify("--examples", "own.jsonl")
    assert (ran.code, judge.server.calls) == (2, [])
    assert said in ran.err


@pytest.mark.parametrize(("bad", "good", "copies"), [(18, 5, 1), (19, 0, 1), (0, 1, 1), (2, 5, 30)])
def test_too_few_examples_tell_the_agreement_and_earn_nothing(
    project, judge, qualify, own_rows, locked, bad, good, copies
):
    disputed = {"criterion": "Mentions a refund", "work": "Your money back.", "verdict": "pass"}
    project.write("own.json", own_rows(bad, good) * copies + [disputed])
    ran = qualify("--examples", "own.json")
    assert (ran.code, locked()) == (3, [])
    assert f"It agrees with you on {bad + good} of {bad + good + 1} drafts" in ran.out
    assert f"too few examples to qualify a judge: {bad} distinct" in ran.out


def test_a_replayed_calibration_earns_nothing(project, judge, qualify, own_rows, locked):
    project.write("own.json", own_rows())
    qualify("--examples", "own.json", "--record")
    (project.path / "assay.lock").unlink()
    judge.server.stop()
    assert qualify("--examples", "own.json", "--replay").code == 0
    assert locked() == []


@pytest.mark.parametrize(("role", "tuned_on"), [(JUDGE, "tuning"), (GROUNDING, "grounding_tuning")])
def test_a_shipped_set_is_large_enough_and_shares_nothing_with_tuning(role, tuned_on):
    shipped = role.shipped()
    assert len(shipped.labelled("fail")) >= 60
    assert len(shipped.labelled("pass")) >= 40
    tuning = read_examples(SETS / f"{tuned_on}.jsonl", role.subject)
    for field in ("criterion", "work"):
        ours, theirs = ({getattr(e, field) for e in each.drafts} for each in (shipped, tuning))
        assert not ours & theirs
    worked = str(Inquiry("", "").for_a_word(False).messages)
    assert not any(f"Criterion: {draft.criterion}" in worked for draft in shipped.drafts)


@given(st.integers(0, 300))
def test_the_allowance_is_that_of_the_binomial_test(bad):
    def chance_of_at_most(wrong):
        rate = Fraction(15, 100)
        return sum(comb(bad, k) * rate**k * (1 - rate) ** (bad - k) for k in range(wrong + 1))

    allowed = false_passes_allowed(bad)
    assert chance_of_at_most(allowed) <= Fraction(5, 100) < chance_of_at_most(allowed + 1)


@given(st.randoms(use_true_random=False), st.integers(0, 8), st.integers(0, 12))
def test_an_outcome_that_is_settled_early_is_the_final_one(random, false_passes, false_fails):
    answers = [("fail", "pass" if n < false_passes else "fail") for n in range(60)]
    answers += [("pass", "fail" if n < false_fails else "pass") for n in range(40)]
    random.shuffle(answers)
    score, seen = Score.blank(60, 40), set()
    for label, said in answers:
        score.count(label, said)
        seen.add(score.qualified)
    assert seen - {None} == {false_passes <= 4 and false_fails <= 8}
