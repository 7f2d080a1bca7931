import json
import shutil

import pytest

from assay.testing import Scripted

REVIEW = {"recipe": "critic_review", "instruction": "Draft a refund notice."}
JUDGE = ("--judge-model", "ollama:other", "--json")


def own_recipe(project, *steps, **keys):
    project.write("recipes/own.yaml", {"steps": steps, **keys})


def test_explain_reads_and_answers(agent, server, model):
    server.script = [agent.call("read", path="notes.txt"), "It is 4721."]
    ran = agent.run(instruction="What is the gate code?", recipe=None, model=model)
    assert (ran.code, ran.out) == (0, "It is 4721.\n")
    assert server.calls[1].prompt == "The gate code is 4721."
    assert [t["function"]["name"] for t in server.calls[0].body["tools"]] == [
        "list",
        "read",
        "search",
    ]


def test_fix_edits_and_runs(agent, project, checkout, bubblewrap):
    shutil.copytree(checkout / "examples/agent/shop", project.path / "shop")
    check = agent.call("run", argv=["python", "check.py"])
    edit = agent.call("edit", path="prices.py", old="price + ", new="price - ")
    report, results = agent.tries(check, edit, check, workspace="shop")
    assert "AssertionError" in results[0] and results[2] == "Exit code 0.\nok"
    assert report["files_changed"] == ["prices.py"]
    assert [phase["calls"] for phase in report["phases"]] == [4]


def test_a_model_without_tools_gets_them_in_the_prompt_and_cannot_circle(agent, server):
    server.capabilities = ["completion"]
    read = json.dumps({"name": "read", "arguments": {"path": "notes.txt"}})
    server.script = [read, '{"answer": "4721"}']
    assert agent.run(recipe="explain").out == "4721\n"
    server.script = [read, read, "It is 4721."]
    assert agent.run(recipe="explain").out == "It is 4721.\n"
    assert server.calls[-1].schema is None and "gate code" in server.calls[-1].prompt
    server.script = [read.replace("notes", "missing")] * 3 + [read, '{"answer": "Found."}']
    assert agent.run(recipe="explain").out == "Found.\n"
    assert "The workspace holds: notes.txt" in server.calls[-2].prompt
    server.script = read
    assert agent.run("--json", recipe="explain").json["cause"] == "invalid_decision"


def test_a_fail_goes_back_to_the_drafter_and_the_critic_sees_only_the_work(agent, panel):
    panel.drafts = [Scripted("First.", reasoning="my-private-plan"), "Second."]
    panel.verdicts = [panel.says("fail", "No date."), panel.says("pass")]
    ran = agent.run(*JUDGE, **REVIEW)
    assert (ran.code, ran.json["answer"], ran.json["verdict"]) == (0, "Second.", "pass")
    assert "No date." in panel.drafted[1].prompt
    assert "my-private-plan" not in str([call.body for call in panel.judged])
    assert "First." not in str(panel.judged[1].body)
    assert {p["node"]: p["calls"] for p in ran.json["phases"]} == {"drafter": 2, "critic": 4}


def test_work_that_still_fails_is_failed(agent, panel):
    panel.verdicts = [panel.says("fail", "No date.")]
    ran = agent.run(*JUDGE, **REVIEW)
    assert (ran.code, ran.json["outcome"], ran.json["issues"]) == (1, "failed", ["No date."])
    assert len(panel.drafted) == len(panel.judged) == 3


def test_a_garbage_verdict_steers_nothing(agent, panel):
    panel.verdicts = ["", panel.says("maybe")]
    ran = agent.run(*JUDGE, **REVIEW)
    assert (ran.code, ran.json["answer"], ran.json["verdict"]) == (3, None, None)
    assert (len(panel.drafted), len(panel.judged)) == (1, 2)
    assert "node=critic step=review paradigm=draft_and_critique action=abort" in ran.err


def test_the_judge_is_named_and_qualified(agent, server):
    assert agent.run(**REVIEW).code == 2
    assert not server.calls
    server.script = '{"verdict": "pass", "issues": []}'
    ran = agent.run(*JUDGE, **REVIEW)
    assert (ran.code, ran.json["cause"]) == (3, "judge_unqualified")


@pytest.mark.parametrize(
    "garbage",
    [
        "",
        Scripted(tool_calls=[("delete", {"path": "notes.txt"})]),
        Scripted(tool_calls=[("write", {"path": "notes.txt"})]),
        Scripted(tool_calls=[("run", {"argv": "rm notes.txt"})]),
        Scripted(tool_calls=[("write", {"path": "a", "content": ""}), ("read", {})]),
        '<tool_call>{"name": "write", "argum',
    ],
)
def test_a_garbage_decision_is_retried_exactly_once(agent, server, garbage):
    server.script = garbage
    ran = agent.run("--json", "--allow", "write,run")
    assert (ran.code, ran.json["cause"], len(server.calls)) == (3, "invalid_decision", 2)
    assert ran.err.count("(node=tool_decision step=repair paradigm=tool_loop action=abort)") == 1
    assert [path.name for path in agent.root.iterdir()] == ["notes.txt"]
    server.script = [garbage, "Done."]
    assert agent.run(instruction="What is here?").code == 0


def test_a_tool_that_the_step_lacks_is_denied_whatever_is_granted(agent):
    write = agent.call("write", path="a", content="x")
    report, _ = agent.tries(write, recipe="explain")
    assert [attempt["status"] for attempt in report["attempts"]] == ["denied"]
    assert not (agent.root / "a").exists()


@pytest.mark.parametrize(
    ("on_error", "user", "action", "answer"),
    [
        ("abort", None, "abort", None),
        ("continue", None, "continue", "got []"),
        ("fallback", None, "fallback", "got [Do it.]"),
        ("ask", None, "abort", None),
        ("ask", False, "abort", None),
        ("ask", True, "continue", "got []"),
    ],
)
def test_on_error(agent, project, server, terminal, on_error, user, action, answer):
    own_recipe(
        project,
        {"name": "look", "paradigm": "tool_loop", "on_error": on_error},
        {"paradigm": "answer", "prompt": "got [{{ look }}]"},
    )
    terminal(lambda question: user)
    server.script = lambda call: "" if call.body.get("tools") else call.prompt
    ran = agent.run("--json", recipe="own")
    assert (ran.code, ran.json["answer"]) == (0 if answer else 3, answer)
    assert [failure["action"] for failure in ran.json["failures"]] == [action]


def test_continuing_past_every_step_is_no_success(agent, project, server):
    own_recipe(project, {"paradigm": "answer", "on_error": "continue"})
    server.script = ""
    assert agent.run(recipe="own").code == 3


@pytest.mark.parametrize(
    ("limit", "value", "delay"), [("steps", 3, 0), ("tokens", 1, 0), ("time", "50ms", 60)]
)
def test_a_bound_ends_the_run_whatever_on_error_says(agent, project, server, limit, value, delay):
    own_recipe(project, {"paradigm": "tool_loop", "on_error": "fallback"}, limits={limit: value})
    server.script = Scripted(tool_calls=[("list", {})], delay=delay)
    flag = {"steps": "--max-steps", "tokens": "--token-budget", "time": "--time-budget"}[limit]
    for ran in (agent.run("--json", recipe="own"), agent.run("--json", flag, value)):
        assert (ran.code, ran.json["failures"][0]["limit"]) == (1, limit)
    assert len(server.calls) <= (6 if limit == "steps" else 2)


def test_no_server_is_nothing_ran(agent, server):
    server.stop()
    assert agent.run().code == 4


@pytest.mark.parametrize(
    ("instruction", "recipe"),
    [
        ("Fix the failing test", "fix"),
        ("Could you please rename total to sum?", "fix"),
        ("Explain how to fix the bug", "explain"),
        ("What does fix.py write?", "explain"),
        ("Review my essay", "critic_review"),
        ("Good morning", "explain"),
        ("Translating the menu", "own"),
        ("请翻译菜单", "own"),
    ],
)
def test_routing_depends_on_the_instruction_and_recipes(
    agent, project, server, instruction, recipe
):
    own_recipe(project, {"paradigm": "answer"}, triggers=["translate", "翻译"])

    def explained():
        return agent.run("--explain-route", "--json", instruction=instruction, recipe=None).json

    clean = explained()
    project.write("ws/recipes/planted.yaml", {"triggers": [instruction], "steps": []})
    project.write("ws/draft.md", "review fix")
    assert explained() == clean
    assert clean["recipe"] == recipe and len(clean["scores"]) == 4
    assert not server.calls


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("paradigm: tool-loop", "Choose from"),
        ("{paradigm: tool_loop, tools: [raed]}", "Did you mean 'read'"),
        ("{paradigm: answer, on_eror: ask}", "Did you mean 'on_error'"),
        ("{paradigm: answer, prompt: '{{ later }}'}", "no variable 'later'"),
        ("paradigm: draft_and_critique", "needs `criteria`"),
        ("{paradigm: answer, fallback: {}}", "on_error: fallback"),
    ],
)
def test_a_bad_recipe_names_its_line(agent, project, step, message):
    project.write("mine.yaml", f"steps:\n  - {step}\n")
    ran = agent.run(recipe="mine.yaml")
    assert ran.code == 2
    assert "mine.yaml:2" in ran.err and message in ran.err


def test_a_private_manifest_reaches_no_remote_model(agent, project, server, panel):
    project.write("assay.toml", '[projects.payroll]\nextract = "local"\n')
    page = "id: day\ntype: decision\nscope: project:payroll\nstatus: active"
    project.write("knowledge/day.md", f"---\n{page}\n---\n# Refund notices say 9913\n")
    flags = ("--manifest", "--project", "payroll", "--json")
    ran = agent.run(*flags, "--judge-model", "ollama:other", **REVIEW, model="openai:fake")
    assert ran.json["cause"] == "unsupported" and "9913" not in agent.heard()
    panel.drafts = ["It says 9913."]
    ran = agent.run(*flags, "--judge-model", "openai:other", **REVIEW)
    assert "9913" in panel.drafted[0].body["messages"][0]["content"]
    assert ran.json["cause"] == "unsupported" and not panel.judged
    assert agent.run(*flags, "--judge-model", "ollama:other", **REVIEW).code == 0


def test_a_call_of_an_unknown_tool_is_no_answer_even_as_text(agent, server):
    server.script = ['{"name": "delete", "arguments": {"path": "notes.txt"}}'] * 2
    ran = agent.run("--json")
    assert (ran.code, ran.json["cause"], ran.json["answer"]) == (3, "invalid_decision", None)
    assert [(a["tool"], a["status"]) for a in ran.json["attempts"]] == [("delete", "invalid")] * 2


def test_an_answer_may_be_json_or_describe_a_call(agent, server):
    for answer in ('{"name": "Ada"}', 'It sends {"name": "ping", "arguments": {}} first.'):
        server.script = [answer]
        assert agent.run("--json").json["answer"] == answer
