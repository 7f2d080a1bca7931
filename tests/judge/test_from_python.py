from types import SimpleNamespace

import pytest

import assay
from assay.judge.opinion import Opinion


def test_a_text_or_a_file_is_judged(project, judge, capfd):
    failed = assay.critique("Sorry.", "Mentions a refund", model="ollama:fake")
    assert (failed.verdict, failed.issues, failed.exit_code) == ("fail", ["No refund."], 1)
    file = project.write("work.txt", "We offer a refund.")
    assert assay.critique(file, ["Mentions a refund"], model="ollama:fake").verdict == "pass"
    assert capfd.readouterr() == ("", "")


def test_a_refused_judge_gives_an_opinion_and_no_verdict(judge):
    judge.always("pass")
    tried = assay.qualify_judge("ollama:fake")
    assert (tried.qualified, tried.exit_code, tried.recorded_in.name) == (False, 1, "assay.lock")
    report = assay.critique("Sorry.", "Is kind", model="ollama:fake")
    assert (report.verdict, report.cause) == (None, assay.Cause.JUDGE_UNQUALIFIED)
    advice = assay.critique("Sorry.", "Is kind", model="ollama:fake", advisory=True)
    assert (advice.verdict, advice.opinion) == (None, "pass")


@pytest.mark.parametrize(("more", "verdict", "code"), [("", "pass", 0), (" It snows.", "fail", 1)])
def test_grounding_is_a_run_with_its_verdict(project, monkeypatch, more, verdict, code):
    async def trusted(*_):
        return SimpleNamespace(cause=None)

    async def follows(session, model, sentence, source):
        return Opinion(verdict="pass" if "rains" in sentence else "fail")

    monkeypatch.setattr("assay.judge.grounded.trust_in", trusted)
    monkeypatch.setattr("assay.judge.grounded.follows", follows)
    assert assay.grounded(f"It rains today.{more}", "It rains today.").verdict == verdict
    assert assay.load_run().exit_code == code
