import pytest

GUIDE = "# Guide\n\nAccess tokens expire\nafter **15** minutes.\n"
CLAIM = ("add", "claim", "Tokens last 15 minutes", "-p", "auth", "--source", "guide.md", "--quote")


def findings(kb):
    return [(f["id"], f["kind"], f["severity"]) for f in kb.run("lint", "--json").json["findings"]]


@pytest.mark.parametrize(
    "kind", ["pattern", "anti-pattern", "decision", "constraint", "commitment", "dossier", "entity"]
)
def test_an_added_page_is_delivered(kb, kind):
    flags = ("--project", "auth", "--trigger", "log in", "--body", "Because: reasons.")
    assert kb.run("add", kind, "Rotate: tokens #1", *flags).code == 0
    assert kb.selected("Logging in fails", "auth") == ["rotate-tokens-1"]
    assert findings(kb) == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "Give one of"),
        (("--scope", "auth"), "not a scope"),
        (("--scope", "global", "--review-by", "soon"), "YYYY-MM-DD"),
        (("--scope", "global", "--supersedes", "frist"), "Did you mean 'first'"),
        (("--scope", "global", "--id", "FIRST"), "taken by first.md"),
        (("--scope", "global", "--quote", "x"), "--source"),
    ],
)
def test_a_bad_page_is_not_written(kb, flags, words):
    path = kb.page("first", "One")
    ran = kb.run("add", "pattern", "Two", *flags)
    assert ran.code == 2
    assert words in ran.err
    assert list(path.parent.iterdir()) == [path]


def test_an_id_is_not_a_path(kb):
    ran = kb.run("add", "pattern", "Two", "--scope", "global", "--id", "../../x", "--json")
    assert ran.json["path"] == str(kb.project.path / "knowledge/patterns/x.md")


def test_superseding_marks_the_old_page_unless_others_still_need_it(kb):
    old = kb.page("old", "Hash with bcrypt")
    kb.run("add", "decision", "Use scrypt", "-p", "auth", "--supersedes", "old")
    assert "superseded" not in old.read_text()
    kb.run("add", "pattern", "Use Argon2id", "--scope", "global", "--supersedes", "old")
    assert "status: superseded" in old.read_text()


def test_a_claim_gets_its_locator_from_us_and_lint_follows_its_source(kb):
    guide = kb.project.write("guide.md", GUIDE)
    assert kb.run(*CLAIM, "tokens expire after 50 minutes").code == 2
    assert kb.run(*CLAIM, "tokens expire after 15 minutes").code == 0
    text = kb.context("tokens", "auth")["text"]
    assert 'guide.md L3-L4: "tokens expire after **15** minutes"' in text
    assert findings(kb) == []
    guide.write_text(f"New line\n{GUIDE}")
    assert "guide.md has changed" in kb.run("lint").out
    kb.run("capture", "guide.md", "-p", "auth")
    assert findings(kb) == []
    for copy in (kb.project.path / "knowledge/sources").rglob("*.txt"):
        copy.write_text("altered")
    assert {kind for _, kind, _ in findings(kb)} == {"proof", "source"}


def test_lint_finds_each_kind_of_fault(kb):
    kb.project.write("guide.md", GUIDE)
    kb.project.write("assay.toml", '[projects.payroll]\nextract = "local"')
    proof = {"type": "claim", "source": "guide.md", "quote": "tokens expire", "locator": "L3"}
    links = "[a](fine.md#x) [b](https://example.com) [c](/guide.md) [[fine]] `[d](no.md)` f[0](x)"
    kb.page("fine", "Fine", links, **proof)
    kb.page("history", "Old", **proof | {"quote": "gone"}, status="stale", review_by="2001-01-01")
    expected = {
        "locator": ("proof", proof | {"locator": "L1-L1"}),
        "beyond": ("proof", proof | {"locator": "L90-L91"}),
        "quote": ("proof", proof | {"quote": "tokens last"}),
        "source": ("proof", proof | {"source": "gone.md"}),
        "bare": ("proof", {"type": "claim", "source": "guide.md"}),
        "late": ("overdue", {"review_by": "2001-01-01"}),
        "dangling": ("link", {"overrides": ["nothing"]}),
        "circle": ("link", {"supersedes": ["circle"]}),
        "file": ("link", {"details": "See [this](gone.md)."}),
        "wiki": ("link", {"details": "See [[nothing]]."}),
        "slip": ("scope", {"scope": "project:payrol"}),
        "mute": ("trigger", {"triggers": ["?"]}),
    }
    for name, (_, keys) in expected.items():
        kb.page(name, "A rule", **keys)
    for file in ("twin-1", "twin-2"):
        kb.page("twin", "A rule", file=file)
    wanted = [(name, kind, "error") for name, (kind, _) in expected.items()]
    assert findings(kb) == sorted(wanted + [("twin", "repeated-id", "error")] * 2)


def test_lint_finds_pages_that_are_never_read(kb):
    path = kb.page("misnamed", "A rule")
    path.rename(path.with_suffix(".md.txt"))
    kb.project.write("knowledge/notes.txt", "No page.")
    assert findings(kb) == [("misnamed", "page", "error")]


def test_lint_exit_codes(kb):
    assert kb.run("lint").code == 2
    (kb.project.path / "knowledge").mkdir()
    assert kb.run("lint").code == 4
    kb.page("a", "A rule", scope="domain:nobodys")
    kb.page("b", "Tokens rotate", type="claim")
    assert "no proof given" in kb.context("tokens")["text"]
    assert findings(kb) == [("a", "scope", "warning"), ("b", "proof", "warning")]
    assert (kb.run("lint").code, kb.run("lint", "--strict").code) == (0, 1)


def test_the_advice_for_a_changed_source_names_the_project(kb):
    kb.project.write("a.md", "Tokens expire after 15 minutes.\n")
    proof = ("--source", "a.md", "--quote", "Tokens expire after 15 minutes.")
    assert kb.run("add", "claim", "Tokens expire", "--project", "auth", *proof).code == 0
    kb.project.write("a.md", "New.\n\nTokens expire after 15 minutes.\n")
    assert "`assay kb capture --project auth`" in kb.run("lint").out
    kb.run("capture", "--project", "auth", "a.md")
    assert kb.run("lint").code == 0
