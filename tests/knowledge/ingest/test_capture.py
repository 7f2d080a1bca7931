import hashlib

import pytest

from assay.knowledge.ingest import following
from assay.knowledge.store.sources import Sources

EXPIRY, ROTATION = "Access tokens expire after 15 minutes.", "Signing keys rotate daily."
DOC = f"{EXPIRY}\n{ROTATION}\n"


def test_copies_are_hashed_and_kept_and_repeating_changes_nothing(library):
    library.project.write("doc.md", DOC)
    [source] = library.capture("doc.md").json["sources"]
    assert source["digest"] == hashlib.sha256(DOC.encode()).hexdigest()
    before = library.files()
    library.project.write("doc.md", DOC.replace("\n", "\r\n").encode("utf-16"))
    assert library.capture("doc.md").json["sources"][0]["state"] == "unchanged"
    assert library.files() == before
    library.project.write("doc.md", "Other text.")
    assert library.capture("doc.md").json["sources"][0]["state"] == "changed"
    copies = {path.read_text() for path in library.files() if path.suffix == ".txt"}
    assert copies == {DOC, "Other text."}


def test_a_folder_is_seen_as_git_sees_it(library):
    write = library.project.write
    write(".git/info/exclude", "docs/mine.md\n")
    write(".gitignore", "build/\n*.draft.md\n")
    write("docs/.gitignore", "!keep.draft.md\n/secret.md\n")
    kept = ["docs/GUIDE.MD", "docs/deep/secret.md", "docs/keep.draft.md"]
    ignored = ["mine.md", "secret.md", "x.draft.md", "build/a.md", "a.py", "node_modules/a.md"]
    for name in (*kept, *(f"docs/{name}" for name in ignored)):
        write(name, DOC)
    (library.project.path / "docs/link.md").symlink_to("secret.md")
    write("docs/binary.txt", b"abcd\0\0")
    for folder in ("docs", ".", "."):
        ran = library.capture(folder)
        assert [source["source"] for source in ran.json["sources"]] == kept
        assert "binary.txt is not text" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (b"%PDF-1.7", "not text"), (b"caf\xe9 au lait", "Save it as UTF-8")],
)
def test_one_bad_file_stops_it_before_anything_is_written(library, content, message):
    library.project.write("doc.md", DOC)
    if content:
        library.project.write("bad.md", content)
    ran = library.capture("doc.md", "bad.md")
    assert (ran.code, library.base.folder.exists()) == (2, False)
    assert message in ran.err


def test_claims_follow_their_quotes_turn_stale_and_come_back(library):
    library.ingest(DOC)
    library.project.write("doc.md", "# New\n\nAccess tokens expire\nafter 15 minutes.\n")
    library.capture("doc.md")
    moved, gone = library.pages()[EXPIRY], library.pages()[ROTATION]
    assert (moved.status, moved.locator, gone.status) == ("active", "L3-L4", "stale")
    assert [Sources(library.base).flaw_in(claim) for claim in (moved, gone)] == [None, None]
    library.project.write("doc.md", DOC)
    assert library.capture("doc.md").json["revived"] == [gone.id]


def test_a_claim_that_a_person_marked_stale_stays_so(library):
    library.ingest(DOC)
    library.edit(library.pages()[EXPIRY], "status: active", "status: stale")
    library.ingest(f"Preface\n\n{DOC}")
    assert library.pages()[EXPIRY].status == "stale"


@pytest.mark.parametrize(
    "now",
    [
        "Workers never share the cache.",
        "Workers share the cache in tests alone.",
        "It is a myth that Workers share the cache.",
        "Workers share the cache?",
        "~~Workers share the cache.~~",
        "<!--\nWorkers share the cache.\n-->",
        "These are false:\n\n- Workers share the cache.",
    ],
)
def test_a_quote_that_outlives_its_meaning_is_stale(library, now):
    library.ingest("Workers share the cache.")
    library.project.write("doc.md", now)
    assert len(library.capture("doc.md").json["stale"]) == 1


@pytest.mark.parametrize("edit", ["", "# Keys\n\n"])
@pytest.mark.parametrize("status", ["retracted", "stale", "superseded"])
def test_a_renamed_file_brings_no_retired_claim_back(library, entailment, status, edit):
    path = library.project.write("docs/a.md", DOC)
    library.ingest(name="docs")
    library.edit(library.pages()[EXPIRY], "status: active", f"status: {status}")
    path.unlink()
    library.project.write("docs/b.md", edit + DOC)
    entailment.labels[reworded := "Access tokens last 15 minutes."] = "entailment"
    library.proposes((reworded, EXPIRY))
    assert library.ingest(None, "--fresh", name="docs").code == 0
    active = [(page.title, page.source) for page in library.base if page.status == "active"]
    assert active == [(ROTATION, "docs/b.md")]


def test_pages_follow_a_renamed_file_with_their_ids_and_edits(library):
    path = library.project.write("docs/a.md", DOC)
    library.ingest(name="docs")
    library.edit(library.pages()[ROTATION], f"# {ROTATION}", "# Keys change each day.")
    before = {page.id: page.title for page in library.base}
    for name in ("b.md", "c.md", "a.md"):
        path = path.rename(path.with_name(name))
        assert library.ingest(name="docs").json["stale"] == []
        assert {page.id: page.title for page in library.base} == before
        assert {page.source for page in library.base} == {f"docs/{name}"}
    assert library.kb("lint", "--strict", model=None).code == 0


def test_a_text_that_is_wrapped_anew_is_not_searched_for_each_claim(library, monkeypatch):
    text = "".join(f"Queue {number} holds jobs.\n" for number in range(40))
    library.ingest(text, "--verbatim", model=None)
    monkeypatch.setattr(following, "find_quote", None)
    library.project.write("doc.md", text.replace(" holds", "\nholds"))
    assert len(library.capture("doc.md").json["relocated"]) == 40


def test_a_repeated_quote_is_followed_by_its_surroundings(library):
    library.ingest(f"Web.\n{EXPIRY}\nThat is for browsers\n")
    library.project.write(
        "doc.md", f"Robots.\n{EXPIRY}\n{'Lorem ' * 60}.\nWeb.\n{EXPIRY}\nThat is for browsers\n"
    )
    library.capture("doc.md")
    assert library.pages()[EXPIRY].locator == "L5-L5"


def test_the_claims_of_a_deleted_file_turn_stale(library):
    path = library.project.write("docs/a.md", DOC)
    library.ingest(name="docs")
    path.unlink()
    assert len(library.capture("docs").json["stale"]) == 2


def test_an_altered_copy_proves_nothing_until_it_is_captured_again(library):
    library.ingest(DOC)
    [copy] = (path for path in library.files() if path.suffix == ".txt")
    copy.write_text(DOC + "Tampered.\n")
    assert "altered" in Sources(library.base).flaw_in(library.pages()[EXPIRY])
    assert len(Sources(library.base).problems()) == 1
    library.capture("doc.md")
    assert Sources(library.base).problems() == []


def test_a_newer_record_is_refused_untouched(library):
    library.ingest(DOC)
    [record] = (path for path in library.files() if path.suffix == ".json")
    record.write_text('{"format": 2}')
    before, ran = library.files(), library.capture("doc.md")
    assert (ran.code, library.files()) == (2, before)
    assert "Upgrade Assay" in ran.err


def test_an_edit_around_a_quote_withholds_it_before_any_capture(library):
    text = "Signing keys rotate ~~weekly~~ daily.\n\nDo these:\n\n- Share signing keys.\n"
    library.ingest(text, "--verbatim", model=None)
    library.project.write("doc.md", text.replace("Do these", "Never do these"))
    assert [page.title for page in library.context("signing keys", "auth").pages] == [ROTATION]


def test_an_edited_fact_does_not_live_on_through_its_twin_under_another_heading(library):
    text = f"# Keys\n\n## Staging\n\n{ROTATION}\n\n## Production\n\n{ROTATION}\n"
    library.ingest(text, "--verbatim", model=None)
    library.project.write("doc.md", text.removesuffix("daily.\n") + "hourly.\n")
    assert [page.locator for page in library.context("signing keys", "auth").pages] == ["L5-L5"]
    assert len(library.capture("doc.md").json["stale"]) == 1


@pytest.mark.parametrize(("heading", "stale"), [("Downloads", 1), ("Large uploads", 0)])
def test_a_claim_falls_with_the_heading_that_named_its_subject(library, entailment, heading, stale):
    text = "# Ferry\n\n## Uploads\n\nThe limit is 5 MB.\n"
    entailment.labels[said := "The limit of uploads is 5 MB."] = "entailment"
    library.proposes((said, "The limit is 5 MB."))
    library.ingest(text)
    library.project.write("doc.md", text.replace("Uploads", heading))
    assert len(library.capture("doc.md").json["stale"]) == stale
