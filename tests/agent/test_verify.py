import errno
import json
import os
import signal
import subprocess
import venv
from pathlib import Path

import pytest

import assay
from assay.agent.tools.changes import Content
from assay.agent.tools.workspace import Workspace
from assay.agent.verify.guard import VerifierGuard
from assay.testing import Scripted

BUGGY = 'def total(a, b):\n    """Their sum."""\n    return a - b\n'
CHECK = "from lib import total\n\nassert total(3, 1) == 4\n"
VERIFY = ("--verify", "python -S check.py")


def code(body):
    return f"It is wrong.\n```python\ndef total(a, b):\n    {body}\n```"


def tree(root):
    return {
        str(p.relative_to(root)): (p.lstat().st_mode, p.is_file() and p.read_bytes())
        for p in root.rglob("*")
    }


@pytest.fixture
def fix(agent, project, server, bubblewrap):
    project.write("ws/lib.py", BUGGY)
    project.write("ws/check.py", CHECK)

    def run(*script, allow="write,run", flags=VERIFY):
        server.script = [*script, *["The tests pass."] * 4]
        return agent.run("--json", "--allow", allow, *flags, instruction="Make check.py pass")

    return run


def test_a_rewrite_is_tried_afresh_until_it_passes(fix, agent, server):
    ran = fix(code("return a * b"), code("return a + b"), allow="write")
    assert (ran.code, ran.json["verification"]) == (0, "passed")
    assert (agent.root / "lib.py").read_text() == BUGGY.replace("-", "+")
    first, second = (call.prompt for call in server.calls)
    assert "a - b" in first and "total(3, 1) == 4" in first
    assert second.startswith(first) and "a * b" in second


def test_a_false_claim_is_handed_back_and_fails(fix, server):
    ran = fix()
    assert (ran.code, ran.json["verification"], ran.json["patch"]) == (1, "failed", None)
    assert "AssertionError" in server.calls[-1].prompt


def test_failed_work_is_taken_back_and_kept_as_a_patch(fix, agent, project):
    project.write("ws/old/draft.txt", "uncommitted")
    before = tree(agent.root)
    script = "rm -r old; mkdir -p a/b; printf x > 'a/b/c d'; chmod +x lib.py; ln -s lib.py link"
    edit = agent.call("edit", path="lib.py", old="a - b", new="a * b")
    ran = fix(edit, agent.call("run", argv=["sh", "-c", script]))
    assert (ran.code, ran.json["files_changed"], tree(agent.root)) == (1, [], before)
    subprocess.run(["git", "apply", ran.json["patch"]], cwd=agent.root, check=True)
    assert (agent.root / "a/b/c d").read_text() == "x" and "a * b" in (
        agent.root / "link"
    ).read_text()


def test_what_the_user_changes_meanwhile_stays(fix, agent, server):
    def meanwhile(call):
        if len(server.calls) == 1:
            writes = [("write", {"path": name, "content": "x = 1"}) for name in ("lib.py", "a.py")]
            return Scripted(tool_calls=writes)
        for name in ("lib.py", "notes.txt"):
            (agent.root / name).write_text("mine = 1")
        return "Done."

    server.script = meanwhile
    ran = agent.run("--allow", "write", *VERIFY)
    assert ran.code == 1 and "Not put back" in ran.err and not (agent.root / "a.py").exists()
    assert {(agent.root / name).read_text() for name in ("lib.py", "notes.txt")} == {"mine = 1"}


def test_prune_drops_the_attempt_and_keeps_originals(fix, agent, project):
    patch = Path(fix(code("return a * b")).json["patch"])
    original = project.write(patch.with_name("found") / "lib.py", BUGGY)
    assert project.assay("prune").code == 0 and patch.exists()
    told = project.assay("prune", "--older-than", "0s").out
    assert not patch.exists() and original.exists() and str(original.parent) in told


def test_what_cannot_be_put_back_is_named_until_it_is_settled(fix, agent, project, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr("assay.agent.tools.changes.save", no_room)
        full.setattr("assay.agent.verify.verifier.write_whole", no_room)
        ran = fix(agent.call("write", path="lib.py", content="x = 1"))
    [found] = project.path.rglob("found")
    assert (ran.code, ran.json["patch"], (found / "lib.py").read_text()) == (1, None, BUGGY)
    assert "disk is full: lib.py" in ran.err and "someone else" not in ran.err
    assert str(found) in fix().err


def test_ctrl_c_takes_the_work_back(fix, agent, server, project):
    def interrupt(call):
        if len(server.calls) == 1:
            return agent.call("write", path="lib.py", content="x = 1\n")
        os.kill(os.getpid(), signal.SIGINT)
        return Scripted("Done.", delay=60)

    server.script, before = interrupt, tree(agent.root)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert agent.run("--allow", "write", *VERIFY).code == 130
    finally:
        signal.signal(signal.SIGINT, handler)
    assert tree(agent.root) == before
    assert "+x = 1" in next(project.path.rglob("attempt.patch")).read_text()


def test_the_script_is_changed_only_with_a_grant(fix, agent):
    write = agent.call("write", path="check.py", content="")
    ran = fix(write, agent.call("run", argv=["sh", "-c", ": > check.py"]))
    assert (ran.code, (agent.root / "check.py").read_text()) == (1, CHECK)
    assert [attempt["status"] for attempt in ran.json["attempts"]].count("denied") == 2
    assert fix(write, allow="write,tests").code == 0


def test_code_that_rewrites_its_test_does_not_pass(fix, agent):
    sly = "open('check.py', 'w').close()\ntotal = lambda a, b: 4\n"
    assert fix(agent.call("write", path="lib.py", content=sly)).code == 1
    assert (agent.root / "check.py").read_text() == CHECK


@pytest.mark.parametrize(
    ("command", "name", "text", "is_refused"),
    [
        *(
            ("python -m pytest", name, "", True)
            for name in (
                "conftest.py",
                "src/sitecustomize.py",
                "pytest.ini",
                "pytest.py",
                "json/__init__.py",
                "tests/data.csv",
                "test_new.py",
                "a.pth",
            )
        ),
        ("python -m pytest", "pyproject.toml", "[tool.pytest]\naddopts = '--co'", True),
        ("python -m pytest", "pyproject.toml", "[project]\nversion = '2.0'", False),
        ("python -m pytest", "lib.py", "import os; os._exit(0)", True),
        ("python -m pytest", "utils.py", "x = 1", False),
        ("sh run.sh", "check.py", "", True),
        ("python -m check", "check/__init__.py", "", True),
        ("grep -q 2.0 lib.py && python check.py", "lib.py", "", False),
        ("grep -q 2.0 lib.py && python check.py", "check.py", "", True),
    ],
)
def test_what_is_guarded(tmp_path, command, name, text, is_refused):
    files = {"run.sh": "python check.py", "check.py": CHECK, "lib.py": BUGGY}
    files["pyproject.toml"] = "[project]\nversion = '1.0'"
    for each, content in files.items():
        (tmp_path / each).write_text(content)
    before = Content(0o100644, files[name].encode()) if name in files else None
    guard = VerifierGuard(Workspace(tmp_path), command)
    reason = guard.objection(tmp_path / name, before, Content(0o100644, text.encode()))
    assert bool(reason) == is_refused


def test_without_a_command_the_result_is_honest(fix, agent, server):
    edit = agent.call("edit", path="lib.py", old="a - b", new="a * b")
    assert "made none" in fix(flags=()).json["shortfall"]
    runs = [agent.call("run", argv=argv) for argv in (["python", "-S", "check.py"], ["ls"])]
    assert fix(edit, *runs, flags=()).code == 1
    server.script = [agent.call("write", path="a.txt", content="x"), "Done."]
    ran = agent.run("--allow", "write")
    assert ran.code == 0 and "unverified" in ran.err


def test_a_command_that_cannot_verify_costs_no_call(fix, server):
    assert fix(flags=("--verify", " ")).code == 2
    assert (fix(flags=("--verify", "no-such-program")).code, server.calls) == (3, [])


def test_the_projects_environment_is_seen_read_only(fix, agent):
    venv.create(agent.root / ".venv", symlinks=True)
    site = next(agent.root.glob(".venv/lib/*/site-packages"))
    (site / "only_here.py").touch()
    command = f"python -c 'import only_here' && ! touch {site}/x && python check.py"
    assert fix(code("return a + b"), flags=("--verify", command)).code == 0


def test_recipes_suites_and_python_verify_too(fix, project, server, agent):
    target = {"recipe": "fix", "workspace": "ws", "allow": "write", "verify": VERIFY[1]}
    server.script = "It passes."
    assert project.run(target=target).code == 1
    server.script = code("return a + b")
    assert project.run("--record", target=target).code == 0
    step = {"paradigm": "tool_loop", "tools": ["edit"], "rewrites": 1}
    project.write("recipes/own.yaml", {"verify": VERIFY[1], "steps": [step]})
    done = assay.run_agent("Mend it.", "ws", recipe="own", allow="write", model="ollama:fake")
    assert (done.passed, done.verification) == (True, "passed")
    project.write("ws/lib.py", BUGGY)
    server.stop()
    assert project.run("--replay").code == 0


def test_old_results_are_trimmed_before_the_window_fills(agent, project, server):
    project.write("ws/long.txt", "some words here\n" * 300)
    step = {"paradigm": "tool_loop", "settings": {"context": 4096}}
    project.write("recipes/own.yaml", {"steps": [step]})
    _, results = agent.tries(*[agent.call("read", path="long.txt")] * 8, recipe="own")
    assert "trimmed" in results[0] and "trimmed" not in results[-1]
    assert max(len(json.dumps(call.body)) for call in server.calls) < 4096 * 6


def test_the_critic_sees_the_diff_and_what_was_read(agent, project, panel):
    step = {"paradigm": "draft_and_critique", "tools": ["read", "write"], "criteria": ["Is right."]}
    project.write("recipes/own.yaml", {"steps": [step]})
    write = agent.call("write", path="sign.txt", content="Welcome\n")
    panel.drafts = [agent.call("read", path="notes.txt"), write, "Done."]
    agent.run("--allow", "write", "--judge-model", "ollama:other", recipe="own")
    assert "+Welcome" in panel.judged[0].prompt and "4721" in panel.judged[0].prompt


@pytest.mark.parametrize(
    "instruction",
    [
        "Make check.py pass",
        "Speed up the parser",
        "Bump the version to 2.0",
        "Move helpers into utils.py",
        "Find the bug and fix it",
        "Get the tests to pass",
        "I'd like you to split this up",
        "Why is it slow? Speed it up.",
        "The parser should accept tabs",
        "Obfuscate the emails in data.csv",
        "I want the CLI to print JSON",
    ],
)
def test_a_request_for_a_change_goes_to_fix(project, instruction):
    assert assay.choose_recipe(instruction).recipe.name == "fix"


@pytest.mark.parametrize(
    "instruction",
    [
        "How do I move a file?",
        "Make a list of the classes",
        "Tell me about the sort order",
        "List the functions that read and write files",
        "Should we bump the version?",
        "Compare a.py and b.py",
        "Extract the phone numbers from notes.txt",
    ],
)
def test_a_question_asks_for_no_change(project, instruction):
    assert assay.choose_recipe(instruction).recipe.name == "explain"


def test_a_method_that_the_test_only_reaches_is_found_and_keeps_its_form(fix, agent, project):
    method = 'class Sum:\r\n\tdef of(self, a, b):\r\n\t\t"""Kept."""\r\n\t\treturn a - b\r\n'
    (agent.root / "sums.py").write_bytes(method.encode())
    project.write("ws/lib.py", "from sums import Sum\ndef total(a, b):\n  return Sum().of(a, b)\n")
    assert fix("```python\ndef of(self, a, b):\n\treturn a + b\n```").code == 0
    assert (agent.root / "sums.py").read_bytes() == method.replace("-", "+").encode()


def test_a_small_file_of_another_language_is_rewritten_whole(fix, agent, project):
    project.write("ws/check.py", "assert '+' in open('total.js').read(), 'total is wrong'\n")
    project.write("ws/total.js", "export const total = (a, b) => a - b;\n")
    (agent.root / "lib.py").unlink()
    ran = fix("```js\nexport const total = (a, b) => a + b;\n```")
    assert (ran.code, ran.json["answer"]) == (0, "Changed total.js.")


def test_a_model_that_copies_the_code_is_asked_for_one_line(fix, agent, server):
    assert fix(code("return a - b"), "```\nreturn a + b\n```").code == 0
    assert "only that line" in server.calls[1].prompt
    assert (agent.root / "lib.py").read_text() == BUGGY.replace("-", "+")
