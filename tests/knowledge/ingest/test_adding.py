import pytest


@pytest.mark.parametrize(
    "kind", ["pattern", "anti-pattern", "decision", "constraint", "commitment", "dossier", "entity"]
)
def test_an_added_page_is_delivered(kb, kind):
    flags = ("--project", "auth", "--trigger", "log in", "--body", "Because: reasons.")
    assert kb.run("add", kind, "Rotate: tokens #1", *flags).code == 0
    assert kb.selected("Logging in fails", "auth") == ["rotate-tokens-1"]
    assert kb.run("lint", "--json").json["findings"] == []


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


def test_a_quote_that_stands_twice_is_placed_by_the_title_and_never_in_a_comment(library):
    quote = "It retries twice."
    text = f"<!-- {quote} Logs stay. -->\n\n# Uploads\n\n{quote}\n\n# Mail\n\n{quote}\n"
    library.project.write("doc.md", text)

    def add(title, quote):
        flags = ("-p", "auth", "--source", "doc.md", "--quote", quote)
        return library.kb("add", "claim", title, *flags, model=None)

    for title, locator in (("Mail retries twice", "L9-L9"), ("Two retries", "L5-L5")):
        assert add(title, quote).code == 0
        assert library.pages()[title].locator == locator
    assert "commented out" in add("Logs stay", "Logs stay.").err
