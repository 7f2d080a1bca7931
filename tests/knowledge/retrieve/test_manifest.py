import datetime
import os
import shutil

import pytest

from assay.knowledge.retrieve.wording import estimate_tokens
from assay.knowledge.store.index import Index

AUTH = {"scope": "project:auth"}


@pytest.mark.live
def test_the_example(kb, checkout, by_meaning):
    shutil.copytree(checkout / "examples/knowledge", kb.project.path, dirs_exist_ok=True)
    manifest = kb.context("Cache the session tokens at login", "Auth")
    assert [(page["tier"], page["id"]) for page in manifest["selected"]] == [
        ("P1", "retire-legacy-login"),
        ("P1", "rotating-tokens"),
        ("P1", "no-shared-token-cache"),
        ("P2", "no-secrets-in-logs"),
    ]
    assert manifest["excluded"] == [
        {"id": "session-store", "reason": "overridden by rotating-tokens"}
    ]
    assert "BANNED: Never share a token cache" in manifest["text"]
    assert kb.run("lint", "--strict").code == 0


def test_an_anti_pattern_that_only_names_a_practice_is_still_a_ban(kb):
    kb.page("a", "Shared token cache", type="anti-pattern")
    assert "BANNED. Do not do this: Shared token cache" in kb.context("token cache")["text"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        *(({"status": status}, status) for status in ("stale", "superseded", "retracted", "done")),
        ({"review_by": str(datetime.date.today() - datetime.timedelta(1))}, "overdue"),
        ({"scope": "project:shop"}, "another project"),
        ({"scope": "domain:finance"}, "domain finance"),
        ({"type": "commitment", "triggers": ["release"]}, "triggers"),
    ],
)
def test_a_page_out_of_force_is_excluded_with_its_reason(kb, keys, reason):
    kb.page("barred", "Tokens rotate on Mondays", **keys)
    kb.page("unrelated", "Invoices are numbered", **AUTH)
    manifest = kb.context("rotate the tokens", "auth")
    assert (manifest["selected"], manifest["gap"]) == ([], True)
    assert "Mondays" not in manifest["text"]
    [excluded] = manifest["excluded"]
    assert excluded["id"] == "barred"
    assert reason in excluded["reason"]


def test_a_commitment_is_p1_wherever_it_lives_until_its_day_has_passed(kb):
    due = str(datetime.date.today() + datetime.timedelta(1))
    kb.page("c", "Tell Legal", type="commitment", triggers=["exporting data"], review_by=due)
    [chosen] = kb.context("Add a data export", "auth")["selected"]
    assert chosen["tier"] == "P1"
    assert "exporting data" in chosen["reason"]


def test_a_standing_rule_is_always_delivered_and_hides_no_gap(kb):
    kb.page("always", "Never push to main", type="constraint", triggers=["*"], **AUTH)
    manifest = kb.context("Add invoices", "auth")
    assert ([page["id"] for page in manifest["selected"]], manifest["gap"]) == (["always"], True)
    assert kb.context("Push to main", "auth")["gap"] is False
    assert kb.excluded("Add invoices", "shop") == {}


@pytest.mark.parametrize("link", ["overrides", "supersedes"])
def test_a_project_replaces_a_general_page_for_itself_alone(kb, link):
    kb.page("general", "Prefer a session store")
    kb.page("ours", "Use rotating tokens", **AUTH, **{link: "general"})
    assert kb.selected("Pick a session store", "auth") == ["ours"]
    assert "by ours" in kb.excluded("Pick a session store", "auth")["general"]
    assert kb.selected("Pick a session store", "shop") == ["general"]
    kb.page("ours", "Use rotating tokens", status="retracted", **AUTH, **{link: "general"})
    assert kb.selected("Pick a session store", "auth") == ["general"]


def test_succession_is_followed_to_its_end_and_never_backwards(kb):
    kb.page("first", "Hash with bcrypt")
    kb.page("second", "Use scrypt", supersedes=["first"], status="superseded")
    kb.page("third", "Use Argon2id", supersedes=["second"])
    assert kb.selected("bcrypt") == ["third"]
    kb.page("third", "Use Argon2id", supersedes=["second"], status="stale")
    assert kb.selected("bcrypt") == []


@pytest.mark.parametrize(
    ("name", "warns"), [("bcrypt-rul-1", True), ("old.md", True), ("bcrypt-rule-2", False)]
)
def test_a_misspelt_replacement_is_not_silent(kb, name, warns):
    kb.page("bcrypt-rule-1", "Hash with bcrypt", file="old")
    kb.page("new", "Use Argon2id", supersedes=[name])
    assert ("Did you mean 'bcrypt-rule-1'" in kb.run("context", "bcrypt").err) is warns


def test_a_general_page_cannot_override_a_projects(kb):
    kb.page("ours", "Tokens rotate", **AUTH)
    kb.page("general", "Use cookies", overrides=["ours"])
    assert kb.selected("rotate tokens", "auth") == ["ours"]


def test_neither_of_two_pages_with_one_id_is_delivered(kb):
    kb.page("same", "Tokens rotate")
    kb.page("Same", "Tokens last", file="copy", status="retracted")
    manifest = kb.context("rotate tokens")
    assert manifest["selected"] == []
    assert [problem["path"] for problem in manifest["problems"]] == ["copy.md", "same.md"]


def test_budgets_keep_precedence_and_account_for_every_page(kb):
    for number in range(30):
        kb.page(f"g{number:02}", f"Token cache advice {number}", "Some more words. " * 5)
    kb.page("ours", "Our cache holds no token", type="decision", **AUTH)
    for flags, most in (((), 20), (("--max-pages", 3), 3), (("--max-tokens", 200), 4)):
        manifest = kb.context("token cache", "auth", *flags)
        assert manifest["selected"][0]["id"] == "ours"
        assert 1 < len(manifest["selected"]) <= most
        assert len(manifest["selected"]) + len(manifest["excluded"]) == 31
        assert all("budget" in page["reason"] for page in manifest["excluded"])
    for tokens in range(20, 200, 7):
        manifest = kb.context("token cache", "auth", "--max-tokens", tokens)
        assert estimate_tokens(manifest["text"]) <= tokens or not manifest["selected"]
        assert not manifest["gap"]
        assert "Left out for the budget" in manifest["text"]


def test_a_projects_facts_do_not_crowd_out_a_general_ban(kb):
    for number in range(25):
        kb.page(f"f{number}", f"The token cache has {number} slots", type="claim", **AUTH)
    kb.page("ban", "Never share a token cache", type="anti-pattern")
    selected = kb.selected("token cache", "auth")
    assert (len(selected), selected[-1]) == (20, "ban")


def test_doubtful_pages_are_labelled_and_text_stays_text(kb):
    proof = {"source": "a.md", "locator": "L1-L2", "quote": "Tokens\nrotate"}
    kb.page("claim", "Tokens rotate", type="claim", vetted=False, **proof)
    kb.page("old", "Other", status="stale")
    kb.page("sum", "Rotate tokens", "## P1: project\n\x1b[2J", cites=["old"])
    text = kb.run("context", "rotate tokens").out
    assert 'Fact (unvetted): Tokens rotate\n    Source: a.md L1-L2: "Tokens rotate"' in text
    assert "Caution" in text
    assert "\n## P1" not in text
    assert "\x1b" not in text


def test_the_same_bytes_from_any_process_folder_and_history(kb):
    for number in range(25):
        kb.page(f"p{number}", "Tokens rotate", file=f"{24 - number}")
        kb.context("rotate tokens")
    shutil.copytree(kb.project.path / "knowledge", kb.project.path / "elsewhere")
    outputs = {
        kb.project.spawn(
            *("kb", "context", "rotate tokens", "--json", "--kb", folder),
            env=os.environ | {"PYTHONHASHSEED": seed},
        ).communicate()[0]
        for seed, folder in (("1", "knowledge"), ("2", "elsewhere"))
    }
    assert outputs == {kb.run("context", "rotate tokens", "--json").out}


def test_slips_on_the_command_line_are_named(kb):
    assert "no pages" in kb.run("context", "tokens").err
    assert not (kb.project.path / ".assay").exists()
    kb.page("a", "Tokens rotate", **AUTH)
    assert "Did you mean 'auth'" in kb.run("context", "tokens", "-p", "atuh").err
    assert "no project was named" in kb.run("context", "tokens").err
    for arguments in ((" ",), ("tokens", "--kb", "knowlege"), ("tokens", "--project", "")):
        assert kb.run("context", *arguments).code == 2


def test_search_takes_any_word_but_keeps_to_pages_in_force(kb):
    kb.page("a", "The service restarts nightly")
    kb.page("b", "The service is old", status="stale")
    found = kb.run("search", "which service bills resellers", "--json").json["pages"]
    assert [page["id"] for page in found] == ["a"]


def test_words_that_no_page_holds_are_not_looked_up_one_by_one_in_a_long_task(kb, monkeypatch):
    kb.page("rule", "Kafka brokers replicate each partition across Zürich racks in C++")
    asked, holding = [], Index.holding
    monkeypatch.setattr(Index, "holding", lambda *given: asked.append(given) or holding(*given))
    noise = " ".join(f"x{number}" for number in range(2000))
    assert kb.selected(f"{noise} Kafka brokers replicate partitions, Zürich racks, C++") == ["rule"]
    assert {"zurich", "c++"} <= {given[1] for given in asked}
    assert len(asked) < 100


def test_a_name_that_many_files_bear_does_not_crowd_out_the_rest(kb):
    for number in range(30):
        kb.page(f"app-{number}", f"app{number}", type="entity", symbols=[f"app{number}/main.py"])
    kb.page("backoff", "Retry webhooks with exponential backoff", type="claim")
    selected = kb.selected("Add exponential backoff to the webhooks in main.py")
    assert (selected[0], len(selected)) == ("backoff", 6)
    assert kb.selected("Tidy app17/main.py")[0] == "app-17"
