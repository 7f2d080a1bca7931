import re

import pytest

from assay.testing import Scripted


@pytest.fixture
def compared(project, qualified):
    """`script` is given the place of the new answer, 1 or 2."""

    def run(script, new="New.", **check):
        def reply(call):
            if call.model == "other":
                return new
            return script(1 if "<answer1>\nNew." in call.prompt else 2)

        qualified.server.script = reply
        checks = [{"better_than": {"answer": "Old.", "task": "Greet."} | check}]
        ran = project.run(
            model="ollama:other", judge_model="ollama:fake", prompt="Hi", checks=checks
        )
        return ran if ran.code == 2 else ran.case["cause"] or ran.case["outcome"]

    return run


def first(chance):
    """A reply that gives the first answer this chance."""
    top = dict(sorted({"1": chance, "2": 1 - chance}.items(), key=lambda pair: -pair[1]))
    return Scripted(next(iter(top)), tokens=[top])


@pytest.mark.parametrize(
    ("chances", "outcome"),
    [
        ((0.95, 0.05), "pass"),
        ((0.05, 0.95), "fail"),
        ((0.95, 0.95), "judge_unsure"),
        ((1, 1), "judge_unsure"),
        ((0.55, 0.45), "judge_unsure"),
    ],
)
def test_both_orders_are_weighed(compared, server, chances, outcome):
    assert compared(lambda place: first(chances[place - 1])) == outcome
    asked = [re.findall(r"Greet|New|Old", call.prompt) for call in server.calls[1:]]
    assert asked == [["Greet", "New", "Old"], ["Greet", "Old", "New"]]


@pytest.mark.parametrize(
    ("said", "outcome"),
    [("12", "pass"), ("21", "fail"), ("11", "judge_unsure"), ("1?", "invalid_decision")],
)
def test_without_probabilities_both_orders_must_agree(compared, said, outcome):
    assert compared(lambda place: said[place - 1]) == outcome


def test_a_model_that_always_thinks_is_given_time(compared, server):
    def thinks(place):
        if server.calls[-1].body.get("think") is False:
            return Scripted(reasoning="Let", finish="length")
        return Scripted(f"**Answer {place}**", reasoning="Let me see.")

    assert compared(thinks) == "pass"


def test_the_same_answer_is_no_better(compared, server):
    assert (compared(str, new=" Old.\n"), len(server.calls)) == ("fail", 1)


def test_an_unqualified_judge_compares_nothing(compared, project):
    (project.path / "assay.lock").unlink()
    assert compared(str) == "judge_unqualified"


@pytest.mark.parametrize("check", [{"answer": " "}, {"answer": None}, {"question": "?"}])
def test_a_check_with_nothing_to_beat_is_refused(compared, server, check):
    assert "suite.yaml:" in compared(str, **check).err
    assert server.calls == []
