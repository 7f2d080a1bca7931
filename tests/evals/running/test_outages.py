import pytest

from assay.testing import Scripted

FETCH = "import urllib.request as r; r.urlopen('{url}/v1/chat/completions', {body})"
BODY = b'{"model": "fake", "messages": [{"role": "user", "content": "Hello"}]}'


def cause_of(project, line, role="target"):
    project.write("app.py", f"import assay\ndef function(_):\n    {line}\n")
    written = {"python": "app.py:function"}
    ran = project.run(**{"target": written} if role == "target" else {"checks": [written]})
    return ran.case["cause"], ran.json["pass_rate"]


@pytest.mark.parametrize("role", ["target", "check"])
def test_a_function_reports_an_outage(project, server, role):
    assert cause_of(project, "raise assay.Outage('down')", role) == ("unreachable", None)
    assert cause_of(project, "raise ValueError('503')", role) == (f"{role}_error", 0)


def test_an_http_client_reports_one_for_it(project, server):
    fetch = FETCH.format(url=server.url, body=BODY)
    for status, cause in ((503, "unreachable"), (429, "unreachable"), (500, "target_error")):
        server.script = Scripted(status=status)
        assert cause_of(project, fetch)[0] == cause
    server.stop()
    assert cause_of(project, fetch)[0] == "unreachable"


def test_a_command_reports_one_with_75_and_is_resumed(project):
    target = {"command": ["sh", "-c", "test -e up || exit 75; echo ok"]}
    ran = project.run(target=target)
    assert (ran.code, ran.case["cause"]) == (3, "unreachable")
    project.write("up", "")
    assert project.run("--resume").code == 0
