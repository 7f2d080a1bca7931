import subprocess
import sys
import time

import pytest

from assay.testing import Scripted

AWKWARD = 'a "b"; $(touch hacked) & ${HOME} {{ x }} é'
CASES = [{"id": "a", "vars": {"text": AWKWARD}}]


def test_python_target(project):
    project.write(
        "app.py",
        """
        def answer(vars):
            print("noise")
            answers = {"a": vars["text"], "b": {"n": 1}, "c": None, "d": "<think>x</think>y"}
            return answers[vars["id"]]
        """,
    )
    cases = [{"id": name} for name in "abcde"]
    ran = project.run(
        prompt=None, target={"python": "app.py:answer"}, vars={"text": "t"}, cases=cases
    )
    assert [(s["output"], s["cause"], s["model"]) for s in project.samples()] == [
        ("t", None, None),
        ('{"n":1}', None, None),
        ("", "empty_reply", None),
        ("y", None, None),
        ("", "target_error", None),
    ]
    assert ran.code == 3


def test_command_target_gets_text_as_text(project):
    echo = "import sys; print(sys.argv[1], sys.stdin.read())"
    target = {"command": [sys.executable, "-c", echo, "{{ text }}"]}
    project.run(prompt="P: {{ text }}", target=target, cases=CASES)
    assert project.samples()[0]["output"] == f"{AWKWARD} P: {AWKWARD}"
    assert not (project.path / "hacked").exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo ok; exit 3", "target_error"), ("sleep 60 & wait", "timeout"), ("yes", "target_error")],
)
def test_command_faults(project, script, cause):
    settings = {"timeout": 0.2 if cause == "timeout" else 30}
    assert (
        project.run(target={"command": ["sh", "-c", script]}, settings=settings).case["cause"]
        == cause
    )


@pytest.mark.parametrize(
    "target",
    [
        {"command": ["no-such-program"]},
        {"command": ["{{ text }}"]},
        {"http": "http://{{ text }}/"},
        {"http": "http://127.0.0.1:1/", "headers": {"X": "${UNSET_VARIABLE}"}},
        {"http": "http://127.0.0.1:1/", "headers": {"X": "a\r\nY: b"}},
        {"http": "http://127.0.0.1:1/", "body": '{"q": "{{ text }}"}'},
        {"pyhton": "app.py:f"},
    ],
)
def test_bad_targets_are_refused(project, target):
    assert project.run(target=target, cases=CASES).code == 2


@pytest.fixture
def service(server, monkeypatch):
    monkeypatch.setenv("APP_TOKEN", "token-0123456789abcdef")
    return {
        "http": server.url + "/api/chat?q={{ text }}",
        "headers": {"Authorization": "Bearer ${APP_TOKEN}", "X-Api-Key": "literal-0123456789"},
        "body": {"model": "fake", "messages": [{"content": "{{ text }}"}]},
        "path": "message.content",
    }


def test_http_target(project, server, service):
    server.script = lambda call: f"{call.prompt} {call.headers['Authorization']}"
    assert project.run(prompt=None, target=service, cases=CASES).code == 0
    assert server.calls[0].headers["Authorization"] == "Bearer token-0123456789abcdef"
    assert project.samples()[0]["output"] == f"{AWKWARD} Bearer [redacted]"
    assert b"0123456789" not in (project.path / ".assay/ledger.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Scripted(status=500), "target_error"),
        (Scripted(raw=b'{"other": 1}'), "target_error"),
        (Scripted(breaks="before reply"), "target_error"),
        (Scripted(status=401), "auth"),
        (Scripted(status=503), "server_error"),
    ],
)
def test_http_faults(project, server, service, reply, cause):
    server.script = reply
    assert project.run(target=service, cases=CASES).case["cause"] == cause


def test_an_absent_service_skips(project, server, service):
    server.stop()
    assert project.run(target=service, cases=CASES).code == 4


@pytest.mark.parametrize("kind", ["command", "python"])
def test_a_killed_run_leaves_no_child(project, wait_until, kind):
    project.write(
        "app.py",
        """
        import os, pathlib, re
        def spin(vars):
            pathlib.Path("pid").write_text(str(os.getpid()))
            re.match("(a|aa)+$", "a" * 99 + "!")
        """,
    )
    command = ["sh", "-c", "sleep 60 & echo $! > pid; wait"]
    project.suite(target={kind: command if kind == "command" else "app.py:spin"})
    pid = project.path / "pid"
    with project.spawn("run", "suite.yaml") as process:
        wait_until(lambda: pid.exists() and pid.read_text())
        time.sleep(0.2)  # The child can start a moment before its guard does.
        process.kill()
    state = ["ps", "-o", "stat=", "-p", pid.read_text().strip()]
    wait_until(lambda: subprocess.run(state, capture_output=True).stdout[:1] in (b"", b"Z"))


def test_a_key_that_a_target_prints_is_not_kept(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-0123456789")
    project.run(target={"command": ["sh", "-c", "echo bad $OPENAI_API_KEY >&2; exit 1"]})
    assert project.samples()[0]["detail"].endswith("bad [redacted]")
