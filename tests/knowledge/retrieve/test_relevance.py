"""By words alone, as without the embedding model."""

import pytest


@pytest.mark.parametrize(
    "task",
    [
        "Add invoices to the billing service",
        "Use the new system for payroll exports",
        "Resize photos at the gateway",  # Every page has the word.
        "Order more paper for the store room",
        "the of and",
        '"* OR NEAR( -:^',
    ],
)
def test_a_shared_common_word_is_not_relevance_among_three_pages(kb, task):
    kb.page("a", "The gateway service uses rotating tokens")
    kb.page("b", "Prefer a session store in the gateway", "The system keeps data on each user.")
    kb.page("c", "Add a timeout to each new gateway call")
    manifest = kb.context(task)
    assert (manifest["gap"], manifest["excluded"], manifest["embedding_model"]) == (True, [], None)
    assert all(page["possibly"] for page in manifest["selected"])
    assert "escalate" in manifest["text"]
    assert "This gap is uncertain" in manifest["text"]


def test_one_shared_word_brings_up_three_pages_at_most_and_a_short_one_none(kb):
    for number in range(6):
        kb.page(f"p{number}", f"Use invoices of kind {number}")
    kb.page("other", "Keep the logs")
    kb.page("another", "Keep the backups")
    kb.page("third", "Keep the keys")
    assert len(kb.selected("Print invoices")) == 3
    assert kb.selected("Use another printer driver") == []


@pytest.mark.parametrize(
    ("title", "task"),
    [
        ("Rotate the signing certificates", "Rotating a certificate"),
        ("Never share a token cache", "Make TokenCache faster"),
        ("Never share a token cache", "Rename token_cache"),
        ("Use PostgreSQL 16", "tune postgresql"),
        ("Error handling goes through one module", "Improve error handling"),
        ("Les clés de sécurité expirent", "Renouveler les cles de securite"),
        ("不要在会话之间共享令牌缓存", "为登录添加令牌缓存"),
        ("Токены хранятся в памяти", "Обновить токены"),
        ("Build C++ with sanitizers", "Port the parser to C++"),
    ],
)
def test_other_forms_of_a_word_match(kb, title, task):
    kb.page("wanted", title)
    kb.page("other", "Invoices are numbered without gaps")
    assert kb.selected(task) == ["wanted"]


def test_a_long_task_finds_the_page_for_one_of_its_sentences(kb, checkout):
    kb.page("wanted", "Never share a token cache between sessions")
    kb.page("other", "Keep a copy of each invoice")
    task = (checkout / "LICENSE").read_text() + "Also put a token cache before the sessions."
    assert kb.selected(task) == ["wanted"]


def test_a_title_outranks_a_mention(kb):
    kb.page("a-mention", "Notes on the gateway", "It has a token cache.")
    kb.page("the-title", "Size the token cache")
    assert kb.selected("token cache") == ["the-title", "a-mention"]
