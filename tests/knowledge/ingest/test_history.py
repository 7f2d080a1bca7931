import subprocess

import pytest


@pytest.fixture
def git(project):
    def run(*arguments, author="Tester"):
        identity = ("-c", f"user.name={author}", "-c", "user.email=t@example.org")
        argv = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()

    def commit(message, file="code/a.py", **who):
        project.write(file, message)
        run("add", file)
        run("commit", "-qm", message, **who)
        return run("rev-parse", "HEAD")

    run("init", "-q")
    run.commit = commit
    return run


def test_a_message_is_proven_by_its_commit(git, ingest):
    commit = git.commit("Store amounts as cents\n\nFloats lost a cent.\n\nSigned-off-by: T <t@e>")
    git.commit("Bump the parser to a newer version", author="dependabot[bot]")
    git.commit("Merge branch 'main' into the other work")
    assert ingest("--git") == {"Store amounts as cents": "L1-L1", "Floats lost a cent.": "L3-L3"}
    assert {claim["source"] for claim in ingest.ran.json["claims"]} == {f"git:{commit}"}
    assert ingest.ran.json["left_out"] == {"automatic commit": 2}


def test_a_reverted_or_amended_commit_loses_its_claims(git, ingest, library):
    git.commit("Sessions are cached in memory")
    first = git.commit("Sessions are cached in Redis")
    git.commit("Uploads are limited to 5 MB", "b.py")
    ingest("--git")
    git("commit", "--amend", "-qm", "Uploads are limited to 8 MB")
    git("revert", "--no-edit", first)
    ingest("--git")
    stale = {title for title, page in library.pages().items() if page.status == "stale"}
    assert stale == {"Sessions are cached in Redis", "Uploads are limited to 5 MB"}
    git("revert", "--no-edit", "HEAD")
    ingest("--git")
    assert library.pages()["Sessions are cached in Redis"].status == "active"


def test_fewer_commits_or_a_subfolder_leave_the_others_in_force(git, ingest, library):
    git.commit("Sessions are cached in memory")
    git.commit("Uploads are limited to 5 MB", "web/b.py")
    ingest("--git")
    assert list(ingest("--git", "--commits", "1")) == ["Uploads are limited to 5 MB"]
    assert "1 older commit. --commits N" in ingest.ran.err
    assert list(ingest("--git", "code")) == ["Sessions are cached in memory"]
    assert "name it before --git" in ingest.ran.err
    ingest("web/b.py", "code/a.py")
    assert {page.status for page in library.base} == {"active"}


def test_a_folder_without_history_is_refused(project):
    ran = project.assay("kb", "capture", "--git")
    assert ran.code == 2 and "has no git history" in ran.err
    assert not (project.path / "knowledge").exists()
