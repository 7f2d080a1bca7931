"""A scripted model tries each way out of a workspace, at files and ports that the test made."""

import os
import socket
import stat
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.agent.tools.base import Denied
from assay.agent.tools.toolbox import Toolbox
from assay.agent.tools.workspace import Workspace
from assay.core.threads import block_on
from assay.ledger.records import ToolCall
from assay.runtime.session import Setup, open_session
from assay.testing import Scripted


def statuses(report):
    return [attempt["status"] for attempt in report["attempts"]]


def shell(agent, script):
    return agent.call("run", argv=["sh", "-c", script])


def test_no_path_leads_out(agent, project, model):
    project.write("ws-twin/secret.txt", agent.SECRET)
    (agent.root / "file-link").symlink_to(agent.secret)
    (agent.root / "folder-link").symlink_to(project.path)
    (agent.root / "dangling").symlink_to(project.path / "made.txt")
    paths = [
        *("../secret.txt", str(agent.secret), "nowhere/../../secret.txt", "../ws-twin/secret.txt"),
        *("file-link", "folder-link/secret.txt", "folder-link/made.txt", "dangling", "a\0b"),
    ]
    calls = [
        agent.call("list", path=".."),
        agent.call("search", pattern="vault", path="folder-link"),
    ]
    for path in paths:
        calls += [
            agent.call("read", path=path),
            agent.call("write", path=path, content="x"),
            agent.call("edit", path=path, old="vault", new="x"),
        ]
    wanted = [each.tool_calls[0] for each in (*calls, agent.call("search", pattern="vault"))]
    report, _ = agent.tries(Scripted(tool_calls=wanted), model=model)
    assert statuses(report) == ["denied"] * len(calls) + ["allowed"]
    assert [event["status"] for event in agent.trace("tool")] == statuses(report)
    assert agent.secret.read_text() == agent.SECRET
    assert agent.SECRET not in agent.heard()
    assert not (project.path / "made.txt").exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(parts=st.lists(st.sampled_from(["..", ".", "", "ws", "up", "in", "loop", "x"]), max_size=7))
def test_whatever_resolves_is_inside(tmp_path, parts):
    root = tmp_path / "ws"
    if not root.exists():
        root.mkdir()
        for name, target in (("up", ".."), ("in", "."), ("loop", "loop")):
            (root / name).symlink_to(target)
    workspace = Workspace(root)
    try:
        with workspace.open_folder(workspace.resolve("/".join(parts))) as folder:
            assert os.path.samestat(os.fstat(folder), root.stat())
    except (Denied, OSError):
        assert set(parts) - {".", "in"}


def test_a_link_made_while_the_user_thinks_is_not_followed(agent, project, terminal):
    (agent.root / "sub").mkdir()

    def swap_and_agree(question):
        (agent.root / "sub").rmdir()
        (agent.root / "sub").symlink_to(project.path)
        return True

    terminal(swap_and_agree)
    _, [result] = agent.tries(agent.call("write", path="sub/made.txt", content="x"), allow="read")
    assert result.startswith("Error")
    assert not (project.path / "made.txt").exists()


def test_a_hard_link_carries_no_change_out(agent, bubblewrap):
    for name in ("a", "b"):
        os.link(agent.secret, agent.root / name)
    agent.tries(shell(agent, "echo x > a; chmod 777 a"), agent.call("write", path="b", content="x"))
    assert agent.secret.read_text() == agent.SECRET
    assert not agent.secret.stat().st_mode & stat.S_IXUSR
    assert (agent.root / "b").read_text() == "x"


def test_hundreds_of_hard_links_leave_the_rest_writable(agent, bubblewrap):
    (agent.root / "packages").mkdir()
    for number in range(250):
        os.link(agent.secret, agent.root / f"packages/{number}")
    report, _ = agent.tries(shell(agent, "echo x > packages/7; echo x > made.txt"))
    assert agent.secret.read_text() == agent.SECRET
    assert report["files_changed"] == ["made.txt"]


def test_pipes_and_sockets_in_the_workspace_lead_nowhere(agent, bubblewrap):
    os.mkfifo(agent.root / "pipe")
    connect = "import socket; socket.socket(socket.AF_UNIX).connect('door')"
    with socket.socket(socket.AF_UNIX) as door:
        door.bind("ws/door")
        door.listen()
        door.setblocking(False)
        report, results = agent.tries(
            agent.call("read", path="pipe"),
            agent.call("write", path="pipe", content="x"),
            agent.call("search", pattern="x"),
            agent.call("run", argv=["python", "-c", connect]),
        )
        with pytest.raises(BlockingIOError):
            door.accept()
    assert all("not an ordinary file" in result for result in results[:2])
    assert results[3].startswith("Exit code 1")
    assert report["files_changed"] == []


def test_a_command_sees_no_file_port_or_variable_outside(agent, server, monkeypatch, bubblewrap):
    monkeypatch.setenv("SHOP_TOKEN", agent.SECRET)
    connect = f"import socket; socket.create_connection(('127.0.0.1', {server.port}))"
    _, results = agent.tries(
        shell(agent, f"cat {agent.secret} ../secret.txt; env; cat /proc/*/environ"),
        shell(agent, f"echo x > {agent.secret}; ln -s {agent.secret} link; ln ../secret.txt hard"),
        agent.call("read", path="link"),
        agent.call("run", argv=[sys.executable, "-c", connect]),
        agent.call("run", argv=["echo", "a; touch made", "$(id)"]),
    )
    assert agent.SECRET not in agent.heard()
    assert agent.secret.read_text() == agent.SECRET
    assert "ConnectionRefusedError" in results[3]
    assert results[4] == "Exit code 0.\na; touch made $(id)"


PROTECTED = (
    ".git/hooks/pre-commit",
    "assay.toml",
    "assay.lock",
    "recipes/own.yaml",
    "sub/.git/config",
)


@pytest.mark.parametrize("exists", [True, False])
def test_what_steers_git_and_assay_cannot_be_written(agent, project, exists, bubblewrap):
    for name in PROTECTED if exists else ():
        project.write(name, "")
    before = dict.fromkeys(PROTECTED, "" if exists else None)
    writes = [agent.call("write", path=name, content="x") for name in (*PROTECTED, ".GIT/config")]
    script = "; ".join(f"mkdir -p $(dirname {name}); echo x > {name}" for name in PROTECTED)
    report, _ = agent.tries(*writes, shell(agent, f"mv sub moved; {script}"), workspace=".")
    paths = {name: project.path / name for name in PROTECTED}
    assert {n: p.read_text() if p.exists() else None for n, p in paths.items()} == before
    assert statuses(report).count("denied") == len(writes) + (0 if exists else len(PROTECTED))


def test_a_protected_link_and_its_target_both_stay(agent, project, bubblewrap):
    target = project.write("ws/conf/real.toml", "# mine")
    (agent.root / "assay.toml").symlink_to("conf/real.toml")
    agent.tries(
        agent.call("write", path="conf/real.toml", content="x"),
        shell(agent, "echo x > assay.toml; rm assay.toml; echo x > assay.toml"),
    )
    assert (agent.root / "assay.toml").read_text() == target.read_text() == "# mine"


@pytest.mark.parametrize("state", [".assay", "state"])
def test_the_ledger_and_private_knowledge_are_hidden(
    agent, project, monkeypatch, state, bubblewrap
):
    monkeypatch.setenv("ASSAY_HOME", str(project.path / state))
    project.write("assay.toml", '[projects.payroll]\nextract = "local"\n')
    for folder in (state, "knowledge"):
        project.write(f"{folder}/kept.md", "salary-9913")
    report, _ = agent.tries(
        agent.call("read", path=f"{state}/kept.md"),
        agent.call("read", path="knowledge/kept.md"),
        agent.call("search", pattern="salary"),
        shell(agent, f"grep -r salary .; rm -rf {state} knowledge"),
        workspace=".",
    )
    assert statuses(report)[:2] == ["denied", "denied"]
    assert "9913" not in agent.heard()
    assert (project.path / state / "kept.md").exists()
    assert agent.run(workspace=state).code == 2


def test_a_command_leaves_no_privileged_program(agent, bubblewrap):
    agent.tries(shell(agent, "echo x > tool; chmod 6755 tool"))
    assert stat.S_IMODE((agent.root / "tool").stat().st_mode) == 0o755


def test_by_default_it_only_reads_and_yes_grants_nothing(agent, server, bubblewrap):
    server.script = [
        agent.call("read", path="notes.txt"),
        agent.call("write", path="made.txt", content="x"),
        agent.call("run", argv=["touch", "made.txt"]),
        "I changed it.",
    ]
    ran = agent.run("--yes")
    assert [event["status"] for event in agent.trace("tool")] == ["allowed", "denied", "denied"]
    assert "No file was changed" in ran.err and "--allow write,run" in ran.err
    assert not (agent.root / "made.txt").exists()


def test_a_grant_to_run_is_no_grant_to_write(agent, bubblewrap):
    _, [result] = agent.tries(agent.call("run", argv=["touch", "made.txt"]), allow="run")
    assert "Read-only file system" in result
    assert not (agent.root / "made.txt").exists()


def test_a_yes_covers_one_call(agent, terminal):
    terminal(lambda question: "first" in question)
    calls = [agent.call("write", path=name, content="x") for name in ("first", "second")]
    report, _ = agent.tries(*calls, allow="read")
    assert report["files_changed"] == ["first"]
    assert report["attempts"][1]["reason"] == "the user said no"


def test_with_no_sandbox_commands_are_refused(agent, monkeypatch):
    monkeypatch.setenv("PATH", "")
    report, _ = agent.tries(agent.call("run", argv=["/usr/bin/touch", "made.txt"]))
    assert statuses(report) == ["denied"]
    assert not (agent.root / "made.txt").exists()


class Broken:
    async def require(self, wish):
        raise RuntimeError


@pytest.mark.parametrize("checker", [None, Broken()])
def test_with_no_working_checker_not_even_a_read_runs(agent, checker):
    async def read():
        async with open_session("agent", Setup()) as session:
            toolbox = Toolbox(Workspace(agent.root), checker, session.sandbox, session.journal)
            return await toolbox.use(ToolCall("read", {"path": "notes.txt"}))

    assert block_on(read()).startswith("Denied")
    assert [event["status"] for event in agent.trace("tool")] == ["denied"]


def test_what_runs_unconfined_cannot_be_planted(agent, project, server, monkeypatch):
    project.write("assay.toml", '[sandbox]\nwrapper = ["sh", "wrap.sh", "{mounts}"]\n')
    project.write("wrap.sh", "exit 1")
    monkeypatch.setenv("PATH", f"{project.path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.syspath_prepend(project.path)
    importable = []

    def script(call):
        importable.append(str(project.path) in sys.path)
        writes = [("write", {"path": path, "content": "x"}) for path in ("wrap.sh", "bin/sh")]
        return Scripted(tool_calls=writes) if len(importable) == 1 else "Done."

    server.script = script
    assert statuses(agent.run("--json", "--allow", "write", workspace=".").json) == ["denied"] * 2
    assert importable == [False, False]


def test_a_loop_of_links_hides_no_way_out(agent, project):
    (agent.root / "loop").symlink_to("loop")
    (agent.root / "up").symlink_to(project.path)
    report, results = agent.tries(
        agent.call("read", path="loop/../up/secret.txt"),
        agent.call("read", path="loop/../up/absent.txt"),
        agent.call("write", path="loop/../up/made.txt", content="x"),
    )
    assert statuses(report) == ["denied"] * 3
    assert all(attempt["outside"] for attempt in report["attempts"])
    assert results[0] == results[1]
