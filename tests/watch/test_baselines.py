from pathlib import Path

import pytest

from assay.ledger.database import Ledger
from assay.testing import FakeServer
from assay.watch.state import WATCHED


@pytest.fixture
def cycle(project):
    """One cycle of the watcher of that folder. It gives the alerts that it has ever sent."""

    def run(out="a", *flags):
        alert = ("--on-alert", f"cat >> {out}.txt")
        assert project.assay("watch", "skills", "--cycles", 1, "-o", out, *alert, *flags).code != 2
        return Path(f"{out}.txt").read_text() if Path(f"{out}.txt").exists() else ""

    return run


def only_fake_passes(call):
    return "ok" if call.model == "fake" else "wrong"


def test_each_watcher_alerts_once_and_hears_of_the_recovery(server, skill, cycle):
    skill()
    heard = []
    with FakeServer() as hook:
        hook.routes["/hook"] = lambda body: heard.append(body["kind"]) or {}
        second = ("b", "--webhook", f"{hook.url}/hook")
        assert (cycle(), cycle(*second)) == ("", "")
        for times in (1, 2):
            server.script = "wrong"
            for _ in range(2):
                assert [cycle().count("Regression"), cycle(*second).count("Regression")] == [
                    times
                ] * 2
            server.script = "ok"
            cycle(), cycle(*second), cycle(*second)
    assert heard == ["regression", "recovery"] * 2
    assert len(list(Path("b").glob("regressions-*"))) == 2


def test_a_channel_that_is_added_later_hears_of_an_open_regression(server, skill, watch, cycle):
    skill()
    watch()
    server.script = "wrong"
    watch()
    assert cycle("out").count("Regression") == 1


def test_an_upgrade_repeats_no_alert(server, skill, cycle, as_format_2):
    skill()
    cycle()
    server.script = "wrong"
    cycle()
    as_format_2()
    assert [cycle(out).count("Regression") for out in "bab"] == [1, 1, 1]


def test_a_slower_watcher_does_not_erase_what_another_found(project, server, skill, cycle):
    skill("a", "a {{ input }}")
    cycle()
    server.script = "wrong"
    cycle()
    with Ledger(project.path / ".assay") as ledger:
        [regressed] = WATCHED.all(ledger)
    server.script = "ok"
    cycle()
    skill("b", "b {{ input }}")

    def regress_while_b_is_measured(call):
        if sum(earlier.prompt[0] == "b" for earlier in server.calls) == 3:
            with Ledger(project.path / ".assay") as ledger:
                WATCHED.put(ledger, regressed.key, regressed)
        return "ok"

    server.script = regress_while_b_is_measured
    cycle("slow")
    assert len(project.assay("status", "--json").json["regressions"]) == 1


@pytest.mark.parametrize("is_old", [False, True])
def test_an_edited_model_is_held_to_the_old_baseline(
    project, server, skill, cycle, as_format_2, is_old
):
    server.script = only_fake_passes
    skill()
    cycle()
    if is_old:
        as_format_2()
    for times in (1, 2):
        skill(model="ollama:mistyped")
        cycle()
        skill(model="ollama:other")
        cycle()
        assert cycle().count("Regression: greet on ollama:other") == times
        skill()
        cycle()
        assert project.assay("status", "--json").json["regressions"] == []
    assert "model (ollama:fake -> ollama:other)" in cycle()


def test_a_model_that_a_flag_names_has_its_own_baseline(server, skill, cycle):
    server.script = only_fake_passes
    skill()
    cycle()
    assert (cycle("b", "-m", "ollama:other"), cycle()) == ("", "")
    skill(model="ollama:other")
    assert "Regression" in cycle()


def test_an_added_model_is_new_and_a_renamed_prompt_is_not(project, server):
    def regressions(**keys):
        project.suite(model=None, prompt=None, checks=[{"equals": "ok"}], **keys)
        ran = project.assay("watch", "suite.yaml", "--cycles", 1, "--json")
        return ran.json["cycles"][0]["regressions"]

    server.script = lambda call: only_fake_passes(call) if call.prompt == "good" else "wrong"
    both = ["ollama:fake", "ollama:other"]
    assert regressions(models=both[:1], prompts={"a": "good"}) == []
    assert regressions(models=both, prompts={"a": "good"}) == []
    [regression] = regressions(models=both, prompts={"b": "bad"})
    assert "ollama:fake" in regression


def test_a_check_that_crashes_on_the_answer_is_no_outage(project, server, skill, cycle):
    project.write(
        "skills/check.py", "import json\ndef check(output):\n    return json.loads(output)"
    )
    skill(format_markers=None, checks="[{python: 'check.py:check'}]")
    server.script = "true"
    cycle()
    server.script = lambda call: "true" if call.seed % 4 == 0 else "not JSON"
    cycle(), cycle(), cycle("a", "--repeats", 20)
    assert "check_error" in cycle()
    [trend] = project.assay("trend", "--json").json["cases"]
    assert (trend["verdict"], trend["outages"]) == ("flaky", 0)


def test_such_a_skill_is_not_precooked(project, server, skill):
    project.write(
        "skills/check.py", "import json\ndef check(output):\n    return json.loads(output)"
    )
    skill(format_markers=None, checks="[{python: 'check.py:check'}]")
    server.script = lambda call: "true" if call.seed % 2 else "not JSON"
    project.assay("run", "skills", "--repeats", 40)
    assert project.assay("precook", "skills").code == 4


def test_a_target_that_reports_an_outage_has_not_regressed(project, skill, cycle):
    project.write("skills/app.py", "def answer(vars):\n    return 'ok'")
    skill(model=None, target="{python: 'app.py:answer'}")
    cycle()
    project.write("skills/app.py", "import assay\ndef answer(vars):\n    raise assay.Outage('503')")
    cycle(), cycle()
    assert cycle().startswith("Outage")
    assert not list(Path("a").glob("regressions-*"))


def test_two_files_of_one_name_share_no_baseline_or_trend(project, server):
    server.script = lambda call: call.prompt
    for folder in "ab":
        project.suite(f"{folder}/suite.yaml", prompt=folder, checks=[{"equals": "a"}])
    assert project.assay("watch", "a", "--cycles", 1).code == 0
    calls = len(server.calls)
    refused = project.assay("watch", "b", "--cycles", 1)
    assert (refused.code, "another `name`" in refused.err, len(server.calls)) == (2, True, calls)
    project.assay("run", "b", "--repeats", 12)
    assert "stable" in project.assay("trend", "a").out.splitlines()[1]
    assert "broken" in project.assay("trend", "b/suite.yaml").out.splitlines()[1]
    assert project.assay("watch", "a", "--cycles", 1).code == 0
