import os
import pty

import pytest

import assay
from assay.core.errors import InputError
from assay.knowledge.rules import proposals

DECISION, BAN = "We decided to keep sessions in Postgres.", "Never log a card number."
DUTY = "Every endpoint must check the tenant."
TEXT = f"# Record\n\nStatus: accepted\n\n## Decision\n\n{DECISION}\n\n{BAN}\n\n{DUTY}\n"


@pytest.fixture
def ingest(project):
    def run(text=TEXT, name="docs/adr.md"):
        project.write(name, text)
        return assay.open_knowledge().ingest("docs", project="auth", verbatim=True).capture.proposed

    return run


def statuses(library):
    return {page.title: page.status for page in library.base if page.type != "claim"}


def test_a_rule_binds_only_after_review_and_then_replaces_its_claim(kb, ingest):
    _, ban, _ = ingest()
    task = "Log the card number"
    assert (ban.type, ban.quote, ban.locator) == ("anti-pattern", BAN, "L9-L9")
    assert "BANNED" not in kb.context(task, "auth")["text"]
    assert [page["title"] for page in kb.run("review", "--json").json["waiting"]] == [
        DECISION,
        BAN,
        DUTY,
    ]
    assert kb.run("review", ban.id, "--accept", "--by", "Ana").code == 0
    assert kb.selected(task, "auth") == [ban.id]
    assert f"BANNED: {BAN}" in kb.context(task, "auth")["text"]
    assert kb.run("lint", "--strict").code == 0


def test_a_rule_with_a_list_replaces_the_claims_of_its_items(kb, ingest):
    [ban] = ingest("# Logs\n\nLogs must never contain:\n\n- card numbers\n- session cookies\n")
    kb.run("review", ban.id, "--accept")
    assert kb.selected("Put card numbers and session cookies in the logs", "auth") == [ban.id]
    assert kb.run("lint", "--strict").code == 0


def test_a_models_ingest_proposes_them_too(library):
    proposed = library.ingest(TEXT).json["proposed"]
    assert [rule["type"] for rule in proposed] == ["decision", "anti-pattern", "constraint"]


def test_a_verdict_outlasts_another_ingest_and_a_new_file_name(project, ingest, library):
    decision, ban, _ = ingest()
    knowledge = assay.open_knowledge()
    knowledge.review(decision.id, reject=True)
    knowledge.review(ban.id, accept=True, title="Never log cards", type="constraint")
    expected = {DECISION: "retracted", "Never log cards": "active", DUTY: "proposed"}
    assert (ingest(), statuses(library)) == ([], expected)
    (project.path / "docs/adr.md").unlink()
    assert (ingest(name="docs/new.md"), statuses(library)) == ([], expected)
    assert [page.source for page in knowledge.review().waiting] == ["docs/new.md"]


def test_rules_follow_their_source(kb, ingest, library):
    _, ban, _ = ingest()
    kb.run("review", ban.id, "--accept")
    kb.project.write("docs/adr.md", TEXT.replace(DECISION, "").replace(BAN, ""))
    kb.run("capture", "docs", "-p", "auth")
    assert statuses(library) == {BAN: "stale", DUTY: "proposed"}
    ingest()
    assert statuses(library) == {DECISION: "proposed", BAN: "active", DUTY: "proposed"}
    ingest(TEXT.replace("accepted", "superseded by the next record"))
    assert statuses(library) == {BAN: "stale"}


def test_at_a_terminal_each_answer_is_kept(project, ingest, library):
    ingest()
    ours, theirs = pty.openpty()
    process = project.spawn("kb", "review", stdin=theirs, stderr=theirs)
    os.write(ours, b"what\ny\nno\nq\n")
    assert "1 accepted, 1 rejected, 1 waiting" in process.communicate(timeout=60)[0]
    assert DECISION in os.read(ours, 4096).decode()
    for end in (ours, theirs):
        os.close(end)
    assert statuses(library) == {DECISION: "active", BAN: "retracted", DUTY: "proposed"}


def test_a_slip_decides_nothing(kb, ingest, library):
    decision, _, _ = ingest()
    for slip in (
        ["--accept"],
        ["--accept", "--reject", "--all"],
        ["--accept", decision.id, "no-such-rule"],
        ["--accept", "docs", "--title", "One title for three"],
        ["--accept", decision.id, "-p", "shop"],
    ):
        assert kb.run("review", *slip).code == 2
    assert set(statuses(library).values()) == {"proposed"}
    assert len(kb.run("review", "docs", "--accept", "--json").json["accepted"]) == 3


def test_agents_cannot_flood_the_review(project, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_LESSONS_WAITING", 1)
    assay.open_knowledge().propose(BAN)
    with pytest.raises(InputError, match="already wait"):
        assay.open_knowledge().propose(DUTY)
