"""A judge's verdict is used again only while the judge is provably the same."""

import pytest

SUITE = {
    "model": "ollama:other",
    "judge_model": "critic",
    "prompt": "Here is your refund.",
    "checks": [{"contains": "Here"}, {"judge": "Offers a refund"}],
}


def configure(project, model="ollama:fake", settings=""):
    project.write("assay.toml", f'[models.critic]\nmodel = "{model}"\n{settings}')


def asked_by(project, judge, flag):
    judge.server.calls.clear()
    ran = project.run(flag)
    assert ran.code == 0, ran.err
    return ran.case["source"], sorted({call.model for call in judge.server.calls})


def test_changed_judges_again_when_the_judges_settings_change(project, judge):
    configure(project)
    project.run(**SUITE)
    assert asked_by(project, judge, "--changed") == ("reused", [])
    configure(project, settings="settings = { top_k = 3 }")
    assert project.assay("run", "suite.yaml", "--changed", "--resume").code == 2
    assert asked_by(project, judge, "--changed") == ("regraded", ["fake"])


def test_changed_judges_again_with_a_judge_that_has_no_digest(project, judge):
    configure(project, "openai:fake")
    project.run(**SUITE)
    assert asked_by(project, judge, "--changed") == ("regraded", ["fake"])


@pytest.mark.parametrize("is_same", [True, False])
def test_a_precooked_answer_goes_back_to_another_judge(project, judge, skill, watch, is_same):
    configure(project)
    keys = {"model": "ollama:other", "judge_model": "critic", "format_markers": None}
    skill(body="A refund for {{ input }}.", checks=[{"judge": "Offers a refund"}], **keys)
    watch()
    assert project.assay("precook", "skills").code == 0
    if not is_same:
        judge.server.digests["fake"] = "moved"
    judge.server.calls.clear()
    assert project.assay("ask", "greet", "Ada", "--json").json["precooked"]
    assert bool(judge.server.calls) != is_same
