"""`pytest -s` prints the figures that docs/knowledge.md gives."""

from pathlib import Path

import pytest
import yaml

LABELS = yaml.safe_load(Path(__file__).with_name("relevance.yaml").read_text("utf-8"))


@pytest.mark.parametrize("part", ["tuning", "held_out"])
def test_tasks_find_their_pages_and_others_find_none(kb, part):
    for name, (title, details) in LABELS["pages"].items():
        kb.page(name, title, details)
    pairs = [(set(wanted), set(kb.selected(task))) for task, wanted in LABELS[part].items()]
    for task, (wanted, got) in zip(LABELS[part], pairs, strict=True):
        if wanted != got:
            print(f"{task}: missed {sorted(wanted - got)}, also gave {sorted(got - wanted)}")
    found = sum(len(wanted & got) for wanted, got in pairs)
    needed = sum(len(wanted) for wanted, _ in pairs)
    others = sum(len(got - wanted) for wanted, got in pairs if wanted)
    gaps = [not got for wanted, got in pairs if not wanted]
    print(f"{part}: {found} of {needed} pages, {others} others, {sum(gaps)} of {len(gaps)} gaps")
    assert found >= 0.8 * needed
    assert sum(gaps) >= 0.8 * len(gaps)


@pytest.mark.parametrize(
    "task",
    [
        "Add invoices to the billing service",
        "Use the new system for user data",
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
    assert (manifest["gap"], manifest["selected"], manifest["excluded"]) == (True, [], [])
    assert "escalate" in manifest["text"]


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
