import csv
import signal
import subprocess
from pathlib import Path

import pytest

from assay.ledger.database import Ledger
from assay.testing import FakeServer, Scripted
from assay.watch.state import accept_levels


def texts(pattern):
    return [path.read_text() for path in sorted(Path("out").glob(pattern))]


def trend_rows():
    with Path("out/trend.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_broken_prompt_raises_exactly_one_alert(project, server, skill, watch):
    server.script = lambda call: "wrong" if "broken" in call.prompt else "ok"
    skill()
    skill("other")
    assert watch(3).code == 0
    assert len(server.calls) == 2 * (20 + 2)
    assert len({call.seed for call in server.calls}) == len(server.calls)

    skill(body="broken {{ input }}")
    assert watch(3, "--on-alert", "cat >> alerts.txt").code == 1
    [alert] = texts("regressions-*.txt")
    assert "Regression: greet on ollama:fake" in alert
    assert "changed since the baseline: prompt\n" in alert
    assert "-ok\n+wrong" in texts("report-*.md")[-1]

    skill()
    assert watch(2, "--on-alert", "cat >> alerts.txt").code == 0
    assert Path("alerts.txt").read_text() == alert
    assert ["Recovered" in report for report in texts("report-*.md")] == [False] * 6 + [True, False]
    assert len(trend_rows()) == 16
    assert len(texts("daemon.log")[0].splitlines()) == 8


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda server, skill: None, "baseline: nothing"),
        (lambda server, skill: server.digests.update(fake="moved"), "model digest"),
        (lambda server, skill: skill(settings="{top_k: 5}"), "settings (top_k unset -> 5)"),
        (lambda server, skill: skill(format_markers="[o]"), "baseline: checks"),
        (
            lambda server, skill: server.routes.update({"/api/version": {"version": "9.9"}}),
            "server version (0.0.0-fake -> 9.9)",
        ),
    ],
)
def test_cut_replies_are_a_regression_and_it_says_what_changed(server, skill, watch, change, words):
    skill()
    watch()
    change(server, skill)
    server.script = Scripted("ok", finish="length")
    watch()
    [alert] = texts("regressions-*.txt")
    assert words in alert
    assert "output_truncated" in alert


def test_one_failure_is_shown_and_is_no_regression(server, skill, watch):
    skill()
    watch()
    server.script = ["<b>[x](http://x)</b> ```", "ok"]
    watch()
    assert texts("regressions-*") == []
    report = texts("report-*.md")[-1]
    assert "within baseline" in report
    assert "&lt;b>\\[x\\](http\\://x)" in report
    assert "````diff" in report


def test_an_outage_is_never_a_regression_and_is_notified_if_it_lasts(project, server, skill, watch):
    skill()
    watch()
    heard = []
    with FakeServer() as hook:
        hook.routes["/hook"] = lambda body: heard.append(body["kind"]) or {}
        server.stop()
        assert watch(2, "--webhook", f"{hook.url}/hook").code == 4
        assert heard == []
        server.start()
        server.script = Scripted(status=500)
        watch(3, "--webhook", f"{hook.url}/hook")
        server.script = "ok"
        watch(1, "--webhook", f"{hook.url}/hook")
    assert heard == ["outage", "outage over"]
    assert texts("regressions-*") == []
    assert [row["baseline_trials"] for row in trend_rows()] == ["20"] * 6 + ["21"]


def test_an_alert_that_was_not_taken_is_tried_again(server, skill, watch):
    skill()
    watch()
    server.script = "$(touch hacked)"
    command = "test -e up && cat >> alerts.txt"
    assert "did not take" in watch(1, "--on-alert", command).err
    Path("up").touch()
    watch(2, "--on-alert", command)
    assert Path("alerts.txt").read_text().count("Regression") == 1
    assert not Path("hacked").exists()


def test_accepting_a_new_level(project, server, skill, watch):
    skill()
    watch()
    server.script = "wrong"
    watch()
    assert "since" in project.assay("baseline", "list").out
    assert project.assay("baseline", "accept", "absent").code == 2
    assert "greet" in project.assay("baseline", "accept").out
    watch(2)
    assert [row["finding"] for row in trend_rows()[-2:]] == ["baseline set", "within baseline"]


def test_one_daemon_a_folder_changes_and_a_clean_stop(project, server, skill, watch, wait_until):
    skill(test_input="{file: input.txt}")
    project.write("skills/input.txt", "Ada")
    with project.spawn("watch", "skills", "--on-change", "--out", "out") as daemon:
        try:
            wait_until(lambda: texts("daemon.log"))
            assert "already writing" in watch().err
            project.write("skills/input.txt", "Grace")
            wait_until(lambda: server.calls[-1].prompt == "Greet Grace.")
            skill(repeats="many")
            wait_until(lambda: "cannot be run" in texts("daemon.log")[0])
        finally:
            daemon.send_signal(signal.SIGTERM)
        assert "Traceback" not in daemon.communicate()[1]
    assert daemon.returncode == 0


def test_stale_code_is_warned_of(project, server, skill, watch, monkeypatch):
    code = project.write("installed/module.py", "")
    monkeypatch.setattr("assay.watch.daemon._OWN_CODE", code.parent)
    server.script = lambda call: code.write_text("edited") and "ok"
    skill()
    assert "older than the code on disk" in watch().err


def test_a_stale_build_is_warned_of(project, server):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "x"], check=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)
    server.routes |= {"/app": "ok", "/version": {"commit": head[:8]}}
    target = {"http": f"{server.url}/app", "version_url": f"{server.url}/version"}
    assert "Warning" not in project.run(target=target).err
    server.routes["/version"] = {"commit": "0123456"}
    assert "stale build" in project.run().err


def test_pruning_keeps_the_history(project, server, skill, watch):
    skill()
    watch()
    assert project.assay("prune", "--json").json["samples"] == 0
    before = project.assay("trend", "--json").json
    assert project.assay("prune", "--older-than", "0s", "--json").json["samples"] == 20
    assert {(sample["output"], sample["outcome"]) for sample in project.samples()} == {("", "pass")}
    assert project.assay("trend", "--json").json == before
    assert project.assay("regrade", "--json").case["cause"] == "not_stored"


def test_a_case_that_loses_samples_still_gets_a_baseline(server, skill, watch):
    server.script = lambda call: Scripted(status=401) if len(server.calls) % 5 in (3, 4) else "ok"
    skill()
    watch(2)
    server.script = "wrong"
    watch()
    assert len(texts("regressions-*")) == 1


def test_a_lenient_case_that_got_worse_shows_a_failure(server, skill, watch):
    skill(repeats=5, min_pass_rate=0.4)
    watch()
    server.script = ["ok", "ok", "wrong"]
    watch()
    assert "got: wrong" in texts("regressions-*")[0]
    assert "## Failures" in texts("report-*")[-1]


def test_a_level_accepted_during_a_cycle_stays_accepted(project, server, skill, watch):
    skill("a", "a {{ input }}")
    watch()
    server.script = "wrong"
    watch()
    skill("b", "b {{ input }}")

    def accept_while_b_is_measured(call):
        if sum(earlier.prompt[0] == "b" for earlier in server.calls) == 3:
            with Ledger(project.path / ".assay") as ledger:
                accept_levels(ledger, ["a"], None)
        return "wrong"

    server.script = accept_while_b_is_measured
    watch()
    assert "since" not in project.assay("baseline", "list").out
