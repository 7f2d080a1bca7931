import pytest

OPPOSED = [
    ("Access tokens expire after 15 minutes", "Access tokens expire after two hours"),
    ("Never retry failed webhooks", "Retry failed webhooks three times"),
    ("Compression is enabled by default", "Compression is disabled by default"),
]
AGREED = [
    ("Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"),
    ("Always store timestamps in UTC", "Never store timestamps in local time"),
    ("Store money as cents, never as floats", "Store money as cents"),
    ("Never log user passwords", "Never log user addresses"),
    ("Retry webhooks three times", "Retry webhooks 3 times with backoff"),
]


def linted(kb, *flags):
    findings = kb.run("lint", "--json", *flags).json["findings"]
    return [finding["id"] for finding in findings if finding["kind"] == "contradiction"]


@pytest.mark.parametrize(("one", "other"), OPPOSED + AGREED)
def test_lint_and_the_manifest_flag_the_same_pairs(kb, one, other):
    kb.page("a", one, triggers=["*"])
    kb.page("b", other, triggers=["*"])
    manifest, opposed = kb.context("Start"), (one, other) in OPPOSED
    assert [sorted(pair) for pair in manifest["contradictions"]] == [["a", "b"]] * opposed
    assert ("may contradict" in manifest["text"]) is opposed
    assert linted(kb) == ["a"] * opposed


def test_a_bare_ban_contradicts_the_practice_that_it_names(kb):
    kb.page("a", "Shared token cache", type="anti-pattern")
    kb.page("b", "Use a shared token cache")
    assert kb.context("token cache")["contradictions"]


@pytest.mark.parametrize(
    "keys",
    [{"status": "retracted"}, {"overrides": "a"}, {"supersedes": "a"}, {"scope": "project:shop"}],
)
def test_a_settled_difference_is_none(kb, keys):
    kb.page("a", OPPOSED[0][0], scope="project:auth")
    kb.page("b", OPPOSED[0][1], **{"scope": "project:auth"} | keys)
    assert (kb.context("access tokens", "auth")["contradictions"], linted(kb)) == ([], [])


def test_the_other_side_is_delivered_too_or_not_named(kb):
    kb.page("a", OPPOSED[0][0], triggers=["login"])
    kb.page("b", OPPOSED[0][1], "Whatever more there is to say of it. " * 3)
    for name in ("colour", "design", "parser"):
        kb.page(name, f"{name} tokens")
    for name in ("one", "two", "three", "four"):
        kb.page(name, f"Something {name}")
    assert kb.context("Login tokens")["contradictions"] == [["a", "b"]]
    assert "[b]" not in kb.context("Login tokens", None, "--max-pages", 1)["text"]


@pytest.mark.live
def test_what_the_entailment_model_tells_lint_reaches_the_manifest(kb, by_meaning):
    kb.page("a", "Uploads are limited to 10 MB")
    kb.page("b", "The largest file that may be uploaded is 2 GB")
    assert kb.context("Accept file uploads")["contradictions"] == []
    assert linted(kb, "--yes") == ["a"]
    assert kb.context("Accept file uploads")["contradictions"]
    kb.page("b", "The largest file that may be uploaded is 10 MB")
    assert (kb.context("Accept file uploads")["contradictions"], linted(kb)) == ([], [])


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("Date: 2016-02-12", "Date: 2018-06-26", False),
        ("This report covers 2 sites.", "This report covers 5 sites.", False),
        (*OPPOSED[0], True),
    ],
)
def test_two_records_may_differ_in_their_own_fields(kb, one, other, opposed):
    for name, title in (("a", one), ("b", other)):
        kb.project.write(f"{name}.md", title)
        kb.page(name, title, type="claim", source=f"{name}.md", quote=title, locator="L1-L1")
    assert linted(kb) == ["a"] * opposed


@pytest.mark.live
def test_lint_gives_the_model_rules_first_and_goes_on_at_the_next_run(kb, by_meaning):
    kb.page("a", "Backups are made every night", type="claim")
    kb.page("b", "No backup is ever taken", type="claim")
    kb.page("c", "Uploads are limited to 10 MB")
    kb.page("d", "The largest file that may be uploaded is 2 GB")
    assert linted(kb, "--yes", "--pairs", 1) == ["c"]
    assert linted(kb, "--pairs", 1) == ["a", "c"]
