"""A stored result is used again only while all that it rests on is the same."""

import os
import sys
import time

import pytest

READS_DATA = "def check(out): return out in open('allowed.txt').read().split()"
IMPORTS_BY_PATH = """
import sys
sys.path.insert(0, "lib")
from rules import ALLOWED
def check(out): return out in ALLOWED
"""
CHECKS = [{"python": "checks.py:check"}]
UNCOVERED = pytest.mark.parametrize(
    ("code", "file", "before", "after"),
    [
        (READS_DATA, "allowed.txt", "ok", "other"),
        (IMPORTS_BY_PATH, "lib/rules.py", "ALLOWED = ['ok']", "ALLOWED = ['other']"),
    ],
    ids=["data", "helper"],
)


@UNCOVERED
@pytest.mark.parametrize(
    ("flag", "sources"), [("--changed", ["reused", "regraded"]), ("--resume", ["live", "live"])]
)
def test_stored_answers_meet_the_present_checks(
    project, server, code, file, before, after, flag, sources
):
    project.write("checks.py", code)
    project.write(file, before)
    assert project.run(model="ollama:fake", checks=CHECKS, repeats=2).code == 0
    same = project.run(flag)
    project.write(file, after)
    changed = project.run(flag)
    assert (same.code, changed.code, len(server.calls)) == (0, 1, 2)
    assert [ran.case["source"] for ran in (same, changed)] == sources
    assert [(s["output"], s["outcome"]) for s in project.samples()] == [("ok", "fail")] * 2
    assert project.run(flag).code == 1
    project.write(file, before)
    assert project.run(flag).code == 0


def test_nothing_is_reused_on_unverified_weights(project, server):
    project.run(model="openai:fake")
    ran = project.run("--changed")
    assert (ran.case["source"], len(server.calls)) == ("live", 2)
    assert "no digest" in ran.err


def test_a_pruned_pass_is_asked_again(project, server):
    project.run(model="ollama:fake")
    project.assay("prune", "--older-than", "0s")
    assert project.run("--changed").case["source"] == "live"


@UNCOVERED
def test_a_precooked_answer_is_checked_at_each_use(
    project, server, skill, watch, code, file, before, after
):
    project.write("skills/checks.py", code)
    project.write(f"skills/{file}", before)
    skill(checks=CHECKS, format_markers=None)
    watch()
    assert project.assay("precook", "skills").code == 0
    assert project.assay("ask", "greet", "Ada", "--json").json["precooked"]
    project.write(f"skills/{file}", after)
    server.script = "other"
    answer = project.assay("ask", "greet", "Ada", "--json").json
    assert (answer["text"], answer["precooked"]) == ("other", False)


def test_nothing_is_precooked_on_unverified_weights(project, server, skill, watch):
    skill(model="openai:fake")
    watch()
    ran = project.assay("precook", "skills")
    assert (ran.code, "no digest" in ran.out + ran.err) == (4, True)


APP = """
import sqlite3, sys
sys.path.insert(0, "lib")
import helper
def answer(variables):
    with open("calls.log", "a") as log:
        log.write("called\\n")
    open("calls.log").read(), open(".env").read()
    sqlite3.connect("facts.db").close()
    return open("answer.txt").read()
"""
SCRIPT = "import helper\nopen('calls.log', 'a').write('x')\nprint(open('answer.txt').read())"
SHELL = '. "$(dirname "$0")/lib.sh"\necho x >> calls.log\ncat answer.txt\n'


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ({"python": "app.py:answer"}, ["lib/helper.py", "answer.txt", "facts.db"]),
        ({"command": [sys.executable, "script.py"]}, ["script.py", "helper.py", "answer.txt"]),
        ({"command": [sys.executable, "-m", "script"]}, ["script.py", "helper.py"]),
        ({"command": ["sh", "-c", "sh bin/go.sh | cat"]}, ["bin/go.sh", "bin/lib.sh"]),
        ({"command": ["cat", "answer.txt"]}, ["answer.txt"]),
    ],
    ids=["function", "script", "module", "shell", "argument"],
)
def test_resuming_refuses_a_target_whose_files_changed(project, target, files):
    texts = {"app.py": APP, "script.py": SCRIPT, "bin/go.sh": SHELL, "answer.txt": "ok"}
    others = ("lib/helper.py", "helper.py", "bin/lib.sh", "facts.db", "calls.log", ".env")
    texts |= dict.fromkeys(others, "# first\n")
    for name, text in texts.items():
        project.write(name, text)
    first = project.run(model=None, target=target, repeats=2)
    assert first.code == 0, first.err
    for own in ("calls.log", ".env", "notes.txt"):
        project.write(own, "No part of the target.")
    for name in files:
        project.write(name, texts[name] + "\n# second")
        refused = project.assay("run", "suite.yaml", "--resume")
        assert (refused.code, f"{name} has changed" in refused.err) == (2, True), refused.err
        project.write(name, texts[name])
    assert project.run("--resume").json["run"] == first.json["run"]


def test_a_script_that_was_edited_during_its_call(project):
    project.write("go.sh", "echo ok\necho '# edited' >> go.sh\n")
    project.run(model=None, target={"command": ["sh", "go.sh"]})
    assert project.assay("run", "suite.yaml", "--resume").code == 2


def test_resuming_refuses_another_recording(project, server):
    project.run("--record")
    project.run("--replay")
    server.script = "other"
    project.run("--record")
    refused = project.assay("run", "suite.yaml", "--replay", "--resume")
    assert (refused.code, "tapes/suite.jsonl has changed" in refused.err) == (2, True)


def test_resuming_refuses_another_build_of_a_service(project, server):
    server.routes |= {"/app": "ok", "/version": "1.0"}
    project.run(target={"http": f"{server.url}/app", "version_url": f"{server.url}/version"})
    assert project.run("--resume").code == 0
    server.routes["/version"] = "1.1"
    refused = project.assay("run", "suite.yaml", "--resume")
    assert (refused.code, "now reports" in refused.err) == (2, True)


def test_a_helper_that_is_edited_twice_in_one_second(project, server, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.write("checks.py", IMPORTS_BY_PATH)
    moment = time.time() + 600  # However slow this machine is, the edit is a fresh one.
    for word, code in (("ok", 0), ("no", 1)):
        os.utime(project.write("lib/rules.py", f"ALLOWED = ['{word}']"), (moment, moment))
        assert project.run(checks=CHECKS).code == code
