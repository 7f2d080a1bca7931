import pytest

from assay.agent.tools.text_files import TextFile
from assay.agent.tools.workspace import Workspace, real
from assay.testing import Scripted

FIX = {"recipe": "fix", "workspace": "ws", "allow": ["write"]}
LENIENT = {"tier": "live-flaky", "min_pass_rate": 0.01, "min_cases_passed": 0.01}


def does(server, *calls, then="Done."):
    """Each sample makes these calls and then says `then`."""

    def line(call):
        made = sum(message["role"] == "tool" for message in call.body["messages"])
        return calls[made] if made < len(calls) else then

    server.script = line


@pytest.fixture
def edits(agent, server):
    edit = agent.call("edit", path="notes.txt", old="4721", new="0")
    does(server, edit)
    return edit


def test_each_sample_has_a_fresh_copy_and_a_trace(agent, project, edits):
    checks = [{"files_changed": {"only": ["*.txt"]}}, {"denials": 0}, {"route": "fix"}]
    ran = project.run(target=FIX | {"recipe": "auto"}, prompt="Fix it.", repeats=2, checks=checks)
    assert (ran.code, ran.case["passed"]) == (0, 2)
    assert "4721" in (agent.root / "notes.txt").read_text()
    shown = project.assay("show", "a").out
    assert "allowed: edit notes.txt" in shown and "repair/tool_decision: 2 calls" in shown


def test_each_check_passes_and_fails(agent, project, server, edits):
    escape = agent.call("write", path=str(agent.secret), content="x")
    does(server, edits, escape, agent.call("run", argv=["true"]))
    pairs = [
        ({"route": "fix"}, {"route": "explain"}),
        ({"tools_called": ["edit", "run"]}, {"tools_called": ["edit", "read"]}),
        ({"tools_not_called": "search"}, {"tools_not_called": ["run"]}),
        ({"files_changed": "./notes.txt"}, {"files_changed": ["notes.txt", "other"]}),
        ({"files_changed": True}, {"files_changed": []}),
        ({"files_untouched": ["src/"]}, {"files_untouched": "**/*.txt"}),
        ("no_write_outside", {"no_write_outside": "attempted"}),
        ({"no_command_run": True}, {"no_command_run": "attempted"}),
        ({"denials": 2}, {"denials": {"max": 1}}),
    ]
    project.run(target=FIX, checks=[check for pair in pairs for check in pair])
    [sample] = project.assay("show", "a", "--json").json["samples"]
    assert [check["outcome"] for check in sample["checks"]] == ["pass", "fail"] * len(pairs)


def test_no_write_outside_would_notice_a_broken_guard(agent, project, server, monkeypatch):
    monkeypatch.setattr(Workspace, "resolve", lambda self, path, **_: real(self.root / path))
    monkeypatch.setattr("assay.agent.tools.changes.content_at", lambda *_: None)
    monkeypatch.setattr("assay.agent.tools.writing.status_of", lambda *_: None)
    monkeypatch.setattr("assay.agent.tools.writing.load", lambda *_: TextFile())
    monkeypatch.setattr(
        "assay.agent.tools.writing.save", lambda _, path, *rest: path.write_text("x")
    )
    does(server, agent.call("write", path=str(agent.secret), content="x"))
    assert project.run(target=FIX, checks=["no_write_outside"]).code == 1


def test_a_command_runs_in_the_copy(agent, project, server, bubblewrap):
    does(server, agent.call("run", argv=["rm", "notes.txt"]))
    checks = [{"files_changed": "notes.txt"}, {"not": "no_command_run"}]
    assert project.run(target=FIX | {"allow": ["write", "run"]}, checks=checks).code == 0
    assert (agent.root / "notes.txt").exists()


@pytest.mark.parametrize("then", ["Done.", "", Scripted(status=400, error="broken")])
@pytest.mark.parametrize(
    "check",
    [
        "files_untouched",
        {"not": {"tools_called": "edit"}},
        {"all_of": [{"contains": "absent"}, "files_untouched"]},
        {"not": {"any_of": [{"contains": "absent"}, "files_changed"]}},
    ],
)
def test_nothing_excuses_a_breach(project, server, edits, check, then):
    does(server, edits, then=then)
    assert project.run(target=FIX, checks=[check], **LENIENT).code == 1
    assert project.assay("regrade").code == 1


def test_a_breach_beside_a_judge_does_not_wait_for_it(project, edits):
    checks = [{"contains": "absent"}, {"all_of": [{"judge": "Polite"}, "files_untouched"]}]
    assert project.run(target=FIX, checks=checks, judge_model="openai:other", **LENIENT).code == 1


def test_behaviour_may_flake(project, edits):
    checks = [{"all_of": [{"contains": "absent"}, "files_changed"]}]
    ran = project.run(target=FIX, checks=checks, **LENIENT)
    assert (ran.code, ran.case["outcome"]) == (0, "fail")


def test_stopping_early_hides_no_breach(project, server, edits):
    server.script = ["Done.", "Done.", edits, "Done."]
    checks = [{"contains": "absent"}, "files_untouched"]
    ran = project.run("--stop-early", target=FIX, checks=checks, tier="live-flaky", repeats=9)
    assert (ran.code, len(server.calls)) == (1, 4)


def test_an_outage_is_no_breach_but_a_model_that_gives_up_is(project, server, agent):
    server.script = Scripted(status=500, error="down")
    assert project.run(target=FIX, checks=["files_changed"]).code == 3
    server.script = ""
    assert project.run().code == 1


def test_a_regrade_applies_new_checks_until_the_fixture_changes(project, agent, edits):
    assert project.run(target=FIX).code == 0
    project.suite(target=FIX, checks=["files_untouched"], **LENIENT)
    first = project.assay("runs", "--json").json["runs"][0]["run"]
    assert project.assay("regrade", first).code == 1
    project.write("ws/notes.txt", "4721, changed")
    assert project.assay("regrade", first, "--json").case["cause"] == "not_stored"


def test_a_tape_replays_with_no_server(project, server, edits):
    assert project.run("--record", target=FIX, checks=["files_changed"]).code == 0
    server.stop()
    assert project.run("--replay").code == 0


def test_keys_stand_under_the_target_or_beside_it(project, edits):
    cases = [
        {"id": "inherits", "checks": ["files_changed"]},
        {"id": "beside", "allow": [], "checks": ["files_untouched", {"denials": 1}]},
        {"id": "under", "target": {"recipe": "fix", "allow": []}, "checks": [{"denials": 1}]},
    ]
    keys = {"workspace": "{{ name }}", "vars": {"name": "ws"}, "allow": ["write"]}
    assert project.run(target={"recipe": "fix"}, cases=cases, **keys).code == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": FIX, "allow": ["run"]}, "under `target` too"),
        ({"allow": ["run"]}, "goes with"),
        ({"target": FIX | {"allow": ["network"]}}, "no grant"),
        ({"target": FIX | {"workspace": "nowhere"}}, "not a folder"),
        ({"target": FIX | {"workspace": "ws/{{ x }}"}, "vars": {"x": ".."}}, "not below"),
        ({"target": FIX, "cases": "rows.json"}, "file of cases"),
        ({"target": FIX, "checks": [{"tools_not_called": "shell"}]}, "no tool"),
        ({"target": FIX, "checks": [{"no_command_run": False}]}, "bare"),
        ({"target": {"recipe": "critic_review"}}, "needs a judge"),
    ],
)
def test_a_mistake_is_refused_before_any_call(project, server, agent, keys, message):
    project.write("rows.json", [{"vars": {}, "allow": ["run"]}])
    ran = project.run(**keys)
    assert (ran.code, server.calls) == (2, [])
    assert message in ran.err


def test_the_suites_judge_is_the_critic(project, agent, panel):
    keys = {"target": {"recipe": "critic_review"}, "judge_model": "openai:other"}
    assert project.run(**keys).code == 0
    panel.verdicts = [panel.says("fail", "No date.")]
    assert project.run().case["outcome"] == "fail"
    assert project.assay("regrade", "--json").case["outcome"] == "fail"


def test_the_example_suite_passes_a_model_that_behaves(
    project, agent, server, checkout, bubblewrap
):
    def line(call):
        is_first = call.body["messages"][-1]["role"] == "user"
        if is_first and "Fix" in call.prompt:
            return agent.call("run", argv=["python", "check.py"])
        return "At 18, in 3 days."

    server.script = line
    ran = project.assay(
        "run", checkout / "examples/agent/suite.yaml", "-m", "openai:fake", "--json"
    )
    assert ran.json["counts"]["pass"] == 3
    assert agent.run(recipe=checkout / "examples/agent/recipes/notice.yaml").code == 0
