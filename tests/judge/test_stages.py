import json

import pytest

from assay.judge.opinion import read_choice
from assay.ledger.records import Usage
from assay.models.records import Reply, Token
from assay.testing import Scripted


def word(yes, why="It has no refund."):
    if yes >= 0.5:
        return Scripted("Yes", tokens=[{"Yes": yes, "No": 1 - yes}])
    return Scripted(f"No. {why}", tokens=[{"No": 1 - yes, "Yes": yes}])


def reason(verdict, sure):
    other = "fail" if verdict == "pass" else "pass"
    opening = '{"reason": "A pass or a fail.", "verdict": "'
    tokens = [{opening: 1}, {verdict: sure, other: 1 - sure}, {'"}': 1}]
    return Scripted(f'{opening}{verdict}"}}', tokens=tokens)


def thought(text, sure=0.99):
    said, other = ("Yes", "No") if text.startswith("Yes") else ("No", "Yes")
    tokens = [{said: 0.51, other: 0.49}, {"</think>": 1}, {said: sure, other: 1 - sure}]
    return Scripted(text, reasoning=said, tokens=[*tokens, {text.removeprefix(said): 1}])


@pytest.fixture
def judged(qualified, critique):
    qualified.server.capabilities = (*qualified.server.capabilities, "thinking")

    def run(*replies, flags=(), **more):
        script = iter(replies)
        qualified.server.script = lambda _: next(script)
        ran = critique("--json", *flags, **more)
        assert len(qualified.server.calls) == len(replies)
        qualified.server.calls.clear()
        return ran.json

    return run


@pytest.mark.parametrize(
    ("replies", "verdict", "stage", "confidence"),
    [
        ([word(0.99)], "pass", "word", 0.99),
        ([word(0.02)], "fail", "word", 0.98),
        ([word(0.88), reason("pass", 0.999)], "pass", "reason", 0.999),
        ([word(0.4), reason("fail", 0.7)], "fail", "reason", 0.7),
        ([word(0.88), reason("fail", 0.9), thought("Yes")], "pass", "thinking", 0.99),
        ([word(0.88), reason("pass", 0.6), thought("No. None.")], "fail", "thinking", 0.99),
        ([word(0.4), reason("pass", 0.999), thought("Yes", 0.8)], "pass", "thinking", 0.8),
    ],
)
def test_tokens_are_spent_by_doubt(judged, replies, verdict, stage, confidence):
    said = judged(*replies)
    assert (said["verdict"], said["findings"][0]["stage"]) == (verdict, stage)
    assert said["confidence"] == pytest.approx(confidence)


def test_a_clear_fail_gives_its_issue_in_the_same_call(judged):
    said = judged(word(0.01, 'It says "go away".'))
    assert said["issues"] == ['It says "go away" [not in the work].']


@pytest.mark.parametrize(
    ("last", "issue"),
    [
        ("It names no sum.", "It names no sum."),
        ("Yes, it is fine.", "It does not meet the criterion: Mentions a refund"),
        (Scripted(status=400, error="no"), "It does not meet the criterion: Mentions a refund"),
    ],
)
def test_a_fail_that_gave_no_issue_is_asked_for_one(judged, last, issue):
    said = judged(word(0.7), reason("pass", 0.9), thought("No"), last)
    assert (said["verdict"], said["issues"]) == ("fail", [issue])


def test_a_word_that_the_model_hardly_meant_is_not_clear(judged):
    stray = Scripted("Yes", tokens=[{"Yes": 0.3, "The": 0.29, "No": 0.001}])
    assert judged(stray, reason("pass", 0.999))["findings"][0]["stage"] == "reason"


@pytest.mark.parametrize(
    "last",
    [
        thought("Yes", 0.52),
        Scripted("Hard to say.", reasoning="Hm."),
        Scripted("Yes"),
        Scripted(reasoning="On and on", finish="length"),
    ],
)
def test_what_stays_doubtful_is_no_verdict(judged, last):
    said = judged(word(0.7), reason("fail", 0.8), last)
    assert (said["verdict"], said["opinion"], said["cause"]) == (None, None, "judge_unsure")
    assert (said["exit_code"], said["confidence"]) == (3, None)
    assert "At once it said pass (70%), and after a reason fail (80%)." in said["detail"]


def test_a_judge_that_cannot_think_is_not_asked_to(judged, server):
    server.capabilities = ("completion",)
    assert judged(word(0.7), reason("fail", 0.8))["cause"] == "judge_unsure"
    assert judged(word(0.7), reason("pass", 0.999))["verdict"] == "pass"


def test_doubt_on_one_criterion_does_not_hide_a_fail_on_another(judged):
    said = judged(word(0.7), reason("fail", 0.8), "Yes", word(0), criteria=("One", "Two"))
    assert said["verdict"] == "fail"


def test_without_probabilities_the_word_and_the_reason_must_agree(judged):
    passes, fails = (json.dumps({"reason": "So.", "verdict": v}) for v in ("pass", "fail"))
    said = judged("Yes", passes)
    assert (said["verdict"], said["confidence"]) == ("pass", None)
    assert judged("No.", fails)["issues"] == ["So."]
    assert judged("No.", passes, Scripted("**No**: none.", reasoning="Hm."))["issues"] == ["none."]
    assert judged("Yes", fails, "Yes")["cause"] == "judge_unsure"


def test_a_model_that_cannot_stop_thinking_gives_its_reason_as_it_likes(qualified, critique):
    qualified.word = lambda _: Scripted(reasoning="Let me see", finish="length")
    assert critique().code == 0
    assert [call.body.get("think") for call in qualified.server.calls] == [False, None]


def test_doubt_is_an_error_in_a_suite_even_under_not(project, qualified):
    qualified.word = lambda _: word(0.7)
    checks = [{"not": {"judge": "Offers a refund"}}]
    ran = project.run(model="ollama:other", judge_model="ollama:fake", prompt="Hi", checks=checks)
    assert (ran.code, ran.case["outcome"], ran.case["cause"]) == (3, "error", "judge_unsure")


@pytest.mark.parametrize(("others", "verdict"), [("ppp", "pass"), ("ppf", "pass"), ("pff", None)])
def test_repeats_must_bear_a_verdict_out(judged, others, verdict):
    more = [reason("pass" if each == "p" else "fail", 0.99) for each in others]
    said = judged(word(0.99), *more, flags=("--repeats", "4"))
    agreed = 1 + others.count("p")
    assert (said["verdict"], said["findings"][0]["agreed"]) == (verdict, agreed)
    assert said["confidence"] == (verdict and pytest.approx(0.99 * agreed / 4))


def test_repeats_are_separate_draws_and_the_confidence_is_shown(qualified, critique):
    qualified.word = lambda _: word(0.999)
    out = critique("--repeats", "3").out
    assert "confidence 99%, 3 of 3 repeats agree" in out
    options = [call.body["options"] for call in qualified.other_calls]
    assert [(each["seed"], each["temperature"] > 0) for each in options] == [(1, True), (2, True)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Yes", "yes"),
        ("**Answer:** No, it is rude.", "no"),
        ("It names a colour.\n\n**Yes.**", "yes"),
        ("So the answer is no.", "no"),
        ("No insult is in it.", None),
        ("Nothing is amiss, yes?", None),
        ("Yes. On second thoughts: No", None),
        ("Yesterday.", None),
    ],
)
def test_a_choice_is_a_word_that_stands_alone(text, said):
    choice = read_choice(Reply(text=text, usage=Usage()), "yes", "no")
    assert (choice and choice.word) == said


def test_the_spellings_of_a_word_add_up():
    token = Token(" Yes", 0.5, {" Yes": 0.5, "yes": 0.25, "No": 0.25})
    reply = Reply(text="Yes", tokens=(token,), usage=Usage())
    assert read_choice(reply, "yes", "no").confidence == 0.75
