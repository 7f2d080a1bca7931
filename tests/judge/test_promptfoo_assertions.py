"""promptfoo's model-graded assertions, on a scripted judge."""

import re

import pytest

from assay.evals.formats.promptfoo.assertions import judged
from assay.judge.grounded import Grounding
from assay.judge.opinion import Opinion, unsure


@pytest.fixture
def evaluate(project, qualified):
    def run(*assertions, prompts=("{{ say }}",), flags=("--judge-model", "ollama:fake"), **given):
        test = {"vars": {"say": "We offer a refund."} | given, "assert": assertions}
        config = {"prompts": prompts, "providers": ["openai:fake"], "tests": [test]}
        config["defaultTest"] = {"options": {"provider": "anthropic:messages:claude"}}
        project.write("promptfooconfig.json", config)
        return project.assay("run", "promptfooconfig.json", "--json", *flags)

    return run


@pytest.mark.parametrize("kind", ["llm-rubric", "g-eval", "factuality", "model-graded-closedqa"])
def test_a_criterion_decides_at_any_threshold(evaluate, kind):
    assert evaluate({"type": kind, "value": "Has a refund", "threshold": 0.9}).code == 0
    assert evaluate({"type": kind, "value": "Has a coupon", "threshold": 0}).code == 1
    assert evaluate({"type": f"not-{kind}", "value": "Has a coupon"}).code == 0


def test_another_vendors_grader_needs_a_judge_in_its_place(evaluate):
    ran = evaluate({"type": "llm-rubric", "value": "a"}, flags=())
    assert (ran.code, "Pass --judge-model" in ran.err) == (2, True)


def test_g_eval_takes_the_mean_of_its_criteria(evaluate):
    assertion = {"type": "g-eval", "value": ["Has a refund", "Has a coupon"]}
    assert [evaluate(assertion | keys).code for keys in ({}, {"threshold": 0.5})] == [1, 0]


def test_relevance_is_to_the_query(evaluate, qualified):
    qualified.on_other_work = lambda call: qualified.says(
        *(["pass"] if "Which pump?" in call.prompt and "Pumps" in call.prompt else ["fail", "No."])
    )
    given = {"query": "Which pump?", "context": "Pumps are blue. Cats are not."}
    assert evaluate({"type": "answer-relevance"}, say="Pumps.", **given).code == 0
    assert evaluate({"type": "answer-relevance"}, **given).code == 1
    for threshold, code in ((0.5, 0), (0.6, 1)):
        assert evaluate({"type": "context-relevance", "threshold": threshold}, **given).code == code


@pytest.mark.parametrize(("threshold", "outcome"), [(0.3, "pass"), (0.6, "error"), (0.7, "fail")])
def test_a_sentence_in_doubt_matters_only_if_it_could_decide(
    evaluate, monkeypatch, threshold, outcome
):
    asked = []

    async def grounded(session, text, source):
        asked.append((text, source))
        return Grounding("fail", {"a": Opinion("pass"), "b": Opinion("fail"), "c": unsure("Hm.")})

    async def prepare(self, session):
        pass

    monkeypatch.setattr(judged, "grounded", grounded)
    monkeypatch.setattr(judged.FollowsFromContext, "prepare", prepare)
    faithful = {
        "type": "context-faithfulness",
        "threshold": threshold,
        "transform": "output.slice(3)",
    }
    recall = {"type": "context-recall", "threshold": threshold, "value": "Truth."}
    ran = evaluate(faithful | {"contextTransform": "[output, 'More.']"}, recall, context="Text.")
    assert ran.case["outcome"] == outcome
    assert asked == [("offer a refund.", "We offer a refund.\n\nMore."), ("Truth.", "Text.")]


def test_one_answer_is_the_best(evaluate, qualified):
    def longer(call):
        pair = re.findall(r"<answer\d[^>]*>\n(.*)\n", call.prompt)
        return ("1" if len(pair[0]) > len(pair[1]) else "2") if pair else qualified(call)

    qualified.server.script = longer
    best = {"type": "select-best", "value": "Choose the longest."}
    ran = evaluate(best, prompts=["a", "a b c", "a b", "a  b c"])
    assert [case["outcome"] for case in ran.json["cases"]] == ["fail", "pass", "fail", "fail"]
    assert "needs two answers" in evaluate(best).err
