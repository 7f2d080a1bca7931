import socket

from assay.api import status as status_module


def test_with_nothing_set_up(project):
    ran = project.assay("status")
    assert (ran.code, list(project.path.iterdir())) == (0, [])
    assert "No role has a model" in ran.out


def test_roles_runs_daemons_and_regressions(project, server):
    project.write("assay.toml", "[roles]\ndefault = 'ollama:fake'\njudge = 'ollama:other'")
    project.suite(checks=[{"contains": "ok"}], repeats=5)
    watch = ("watch", "suite.yaml", "--every", "0s", "--out", "out", "--cycles")
    project.assay(*watch, 5)
    assert project.assay("status", "--json").json["regressions"] == []
    server.script = "wrong"
    project.assay(*watch, 2)
    server.calls.clear()
    status = project.assay("status", "--json").json
    roles = {role["role"]: role for role in status["roles"]}
    assert (roles["ops"]["model"], roles["ops"]["state"]) == ("ollama:fake", "ready")
    assert "not tried" in roles["judge"]["qualification"]
    assert (len(status["runs"]), status["runs"][0]["counts"]["fail"]) == (5, 1)
    assert [daemon["running"] for daemon in status["daemons"]] == [False]
    assert [regression["id"] for regression in status["regressions"]] == ["a"]
    assert "suite/a on openai:fake, since" in project.assay("status").out
    assert server.calls == []


def test_a_running_daemon(project, server, wait_until):
    project.suite()
    with project.spawn("watch", "suite.yaml", "--every", "1h", "--out", "out") as daemon:
        try:
            wait_until(lambda: list(project.path.glob("out/report-*")))
            assert f"running as process {daemon.pid}" in project.assay("status").out
        finally:
            daemon.kill()
    assert "stopped" in project.assay("status").out


def test_nothing_broken_keeps_the_rest_from_showing(project, monkeypatch):
    monkeypatch.setattr(status_module, "_SERVER_SECONDS", 0.05)
    roles = "default = 'ollama:a'\njudge = 'local:acme/absent'\nops = 'openai:b'\nlocal = 'typo'"
    project.write("assay.toml", f"[roles]\n{roles}")
    project.write(".assay/ledger.sqlite", b"not a database" * 100)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{silent.getsockname()[1]}")
        ran = project.assay("status", "--json")
    states = [role["state"] for role in ran.json["roles"]]
    assert states == ["unreachable", "missing", "invalid", "unreachable", "invalid", "unset"]
    assert (ran.code, "damaged" in ran.json["ledger_error"]) == (0, True)
