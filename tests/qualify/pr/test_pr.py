import datetime
import os
import sys
from pathlib import Path

import pytest

from assay.qualify.pr.history import ChangedFiles, MergedRequest, announces_a_bump, why_skipped

LIMITER = {
    "docs/limiter.md": "# Throttling\n\nThrottle bandwidth with a limiter.\n",
    "ferry/limiter.py": "def throttle():\n    pass\n",
    "ferry/chunks.py": "def split_upload(data, limiter):\n    return [data]\n",
}
THROTTLE = "Throttle bandwidth (#12)\n\nThe limiter uses a leaky bucket."


@pytest.fixture
def history(repo):
    """The commit that merged each request: #12 by squash, #15 by a bot, #20 by a merge commit."""
    repo.commit("Start", {"ferry/native.c": "int f;\n"})
    merged = {12: repo.commit(THROTTLE, LIMITER)}
    merged[15] = repo.commit("Newer zstd (#15)", {"setup.cfg": "zstd"}, author="dependabot[bot]")
    repo.commit("Tidy", {"setup.cfg": "tidy"})
    repo.git("switch", "-q", "-c", "socks")
    repo.git("mv", "ferry/native.c", "ferry/socks.c")
    repo.commit("Try it", {"docs/proxies.rst": "Proxies take a password.\n"})
    repo.git("switch", "-q", "main")
    message = "Merge pull request #20 from ferry/socks\n\nAuthenticate to SOCKS proxies"
    repo.git("merge", "-q", "--no-ff", "-m", message, "socks")
    return merged | {20: repo.git("rev-parse", "HEAD")}


@pytest.fixture
def replay(project, repo):
    return lambda *flags: project.assay("eval", "pr", "--from-git", repo.path, "--json", *flags)


def requests_of(ran):
    return {request["id"]: request for request in ran.json["requests"]}


def test_a_request_meets_only_what_predates_it(repo, history, replay, figures):
    repo.write("docs/draft.md", "Throttle bandwidth, in an uncommitted draft.")
    before = repo.files()
    ran = replay("--prs", 12, 15, 20)
    assert ran.code == 0 and repo.files() == before
    throttle, socks = requests_of(ran).values()
    assert (throttle["selected"], throttle["term_coverage"]) == ([], 0)
    assert throttle["leaked_term_coverage"] == 1
    assert throttle["added_files"] == ["docs/limiter.md", "ferry/limiter.py"]
    assert (socks["title"], socks["selected"]) == (
        "Authenticate to SOCKS proxies",
        ["docs/proxies.rst"],
    )
    assert socks["term_coverage"] == pytest.approx(2 / 3)
    assert [(each["id"], each["reason"]) for each in ran.json["skipped"]] == [
        ("#15", "a dependency bump")
    ]
    # The C file has no symbols, and the added Python file is not held against the index.
    assert ran.json["metrics"]["symbol_coverage"]["out_of"] == [1, 2]
    assert figures(ran)["hit_rate_docs_alone"] == 0.5


def test_a_later_page_is_gone_again_for_an_earlier_request(repo, replay):
    repo.commit("Start", {"docs/later.md/old.md": "Uploads resume.\n"})
    repo.git("rm", "-rq", "docs/later.md")
    repo.commit("Throttle bandwidth (#1)", LIMITER | {"docs/later.md": "Throttle bandwidth.\n"})
    repo.commit("Throttle bandwidth more (#2)", {"docs/later.md": "Throttle more.\n"})
    together = requests_of(replay("--prs", "2,1"))
    assert together["#1"]["selected"] == [] and "docs/later.md" in together["#2"]["selected"]


def test_the_honest_figure_leads_and_the_other_is_labelled(project, repo, history):
    ran = project.assay("eval", "pr", "--from-git", repo.path / "docs", "--auto", 1, "--record")
    for text in (ran.out, (project.path / "knowledge/log.md").read_text()):
        first, *_, last = (line for line in text.replace("\\", "").split("\n") if "term_c" in line)
        assert "predates" in first and "LEAKED" in last


def test_no_earlier_page_fails_and_no_request_is_no_pass(history, replay):
    assert replay("--prs", 12).code == 1
    assert replay("--prs", 15).code == 4


def test_plain_commits_stand_in_where_none_has_a_number(repo, replay):
    repo.commit("Start")
    first = repo.commit("Resume uploads sooner", {"ferry/chunks.py": "def f(): pass\n"})
    repo.commit("Refresh", {"uv.lock": "1"})
    repo.commit("Nothing")
    repo.git("switch", "-q", "-c", "side")
    repo.commit("Drop SOCKS proxies", {"docs/proxies.rst": "None.\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "side")
    ran = replay("--auto", 5)
    merge, plain = ran.json["requests"]
    assert (merge["title"], plain["id"]) == ("Drop SOCKS proxies", first[:8])
    assert len(ran.json["skipped"]) == 2 and "only 2 merged requests" in ran.err


def test_dependency_bumps_are_told_from_real_work():
    bumps = [
        "Bump idna from 3.6 to 3.7",
        "chore(deps): update actions",
        "⬆ Upgrade Starlette",
        "Update dependencies",
        "Bump the actions group with 3 updates",
        "[pre-commit.ci] pre-commit autoupdate",
    ]
    work = ["Update docs to explain bumps", "Update dependencies with yield", "Bump timeout to 30s"]
    assert [title for title in bumps + work if announces_a_bump(title, "someone", [])] == bumps


def test_a_title_of_versions_is_a_bump_only_if_a_list_of_dependencies_changed():
    request = MergedRequest(
        id="#1", title="Upgrade vite to v5.1.0", description="", author="a", base="", merged=""
    )
    assert why_skipped(request, ChangedFiles(["package.json", "app.js"], [])) == "a dependency bump"
    assert why_skipped(request, ChangedFiles(["app.js"], [])) is None


def test_a_model_reads_the_discussion_and_that_figure_is_leaked_too(history, replay, reader):
    ran = replay("--prs", "12,20", "--llm", "-m", "ollama:fake", "--record")
    metrics = ran.json["metrics"]
    assert (ran.code, metrics["claims"]["value"], metrics["locator_rate"]["value"]) == (0, 1, 1)
    assert "LEAKED" in metrics["leaked_term_coverage_claims"]["note"]
    assert requests_of(ran)["#20"]["leaked_term_coverage_claims"] == pytest.approx(2 / 3)
    reader.calls.clear()
    again = replay("--prs", "12,20", "--llm", "-m", "ollama:fake", "--replay")
    assert (again.json["metrics"], reader.calls) == (metrics, [])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--prs", 99), "No merge of #99"),
        (("--prs", "twelve"), "takes the numbers"),
        (("12",), "in one way"),
        (("--prs", 12, "--auto", 2), "in one way"),
        (("--repo", "a/b"), "Name one repository"),
        (("--llm",), "No model is named"),
        (("--model", "ollama:fake"), "goes with --llm"),
        (("--from-git", "."), "no git history"),
    ],
)
def test_bad_usage_is_named(repo, replay, flags, message):
    repo.commit("Start")
    repo.commit(THROTTLE, LIMITER)
    ran = replay(*flags)
    assert ran.code == 2 and message in ran.err


def request(number, title, merged, **more):
    empty = {"body": "", "labels": [], "commits": [], "comments": [], "reviews": []}
    state = {"state": "MERGED" if merged else "OPEN", "mergeCommit": merged and {"oid": merged}}
    return {"number": number, "title": title, "author": {"login": "t"}} | empty | state | more


@pytest.fixture
def github(project, repo, monkeypatch):
    """Runs `eval pr` with a scripted gh, the only one on PATH."""
    script = Path(__file__).with_name("scripted_gh.py")
    project.write("bin/gh", f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SCRIPTED_GH", str(project.path / "gh.json"))

    def run(requests, *flags, name="acme/ferry", **state):
        known = {"name": "acme/ferry", "clone_from": str(repo.path), "requests": requests}
        project.write("gh.json", known | state)
        return project.assay("eval", "pr", "--repo", name, "--json", *flags)

    return run


def test_gh_gives_the_latest_requests_with_their_discussions(history, github, reader):
    said = {kind: [{"body": f"Said in {kind}."}] for kind in ("comments", "reviews", "on_lines")}
    requests = [
        request(3, "Too old to be taken", history[12]),
        request(12, "Throttle bandwidth", history[12], body="The limiter uses a leaky bucket."),
        request(15, "Newer zstd", history[15], labels=[{"name": "dependencies"}]),
        request(20, "SOCKS proxies", history[20], body="<!-- A hint -->", author=None, **said),
        request(21, "Into a deleted branch", "0" * 40),
        request(22, "Still open", None),
    ]
    ran = github(requests, "--auto", 2, "--llm", "-m", "ollama:fake")
    assert (ran.code, list(requests_of(ran))) == (0, ["#20", "#12"])
    assert [each["id"] for each in ran.json["skipped"]] == ["#21", "#15"]
    assert requests_of(ran)["#20"]["term_coverage"] == 1
    assert all(f"Said in {kind}." in reader.calls[0].prompt for kind in said)


def test_a_rebased_requests_own_commits_do_not_predate_it(repo, github):
    start, own = repo.commit("Start"), []
    for subject, files in (("Document the limiter", LIMITER), ("Tune it", {"a.py": "A = 1\n"})):
        merged = repo.commit(subject, files)
        moment = datetime.datetime.fromisoformat(repo.git("log", "-1", "--format=%aI"))
        own.append({"messageHeadline": f"{subject[:9]}…", "authoredDate": moment.isoformat()})
    ran = github([request(7, "Throttle bandwidth", merged, commits=own)], "--prs", 7)
    [found] = ran.json["requests"]
    assert (found["base"], found["selected"]) == (start, [])


def test_trouble_with_gh_is_named(github, monkeypatch):
    def complaint(*arguments, **state):
        ran = github([request(1, "Open", None)], *arguments, **state)
        assert ran.code == 2
        return ran.err

    assert "gh auth login" in complaint(logged_out=True)
    assert "#1 is open" in complaint("--prs", 1)
    assert "Could not resolve to a PullRequest" in complaint("--prs", 2)
    assert "Write OWNER/NAME" in complaint(name="--web/x")
    monkeypatch.setenv("PATH", "")
    assert "not installed" in complaint()


def test_a_private_repositorys_requests_go_only_to_a_local_model(
    project, repo, history, replay, github, reader
):
    project.write("assay.toml", '[projects.secret]\nextract = "local"\n')
    project.assay("kb", "capture", repo.path / "docs/proxies.rst", "-p", "secret")
    flags = ("--prs", 12, "--llm", "-m", "openai:fake")
    for ran in (replay(*flags), github([request(12, "Throttle", history[12])], *flags)):
        assert (ran.code, reader.calls) == (2, []) and "must stay on this machine" in ran.err
