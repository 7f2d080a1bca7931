GUIDE = "# Guide\n\nAccess tokens expire\nafter **15** minutes.\n"
CLAIM = ("add", "claim", "Tokens last 15 minutes", "-p", "auth", "--source", "guide.md", "--quote")


def findings(kb):
    return [(f["id"], f["kind"], f["severity"]) for f in kb.run("lint", "--json").json["findings"]]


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
