from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from assay.core.config import load_config
from assay.core.errors import InputError
from assay.core.pages.reading import parse_page
from assay.core.pages.record import Page
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.page_writing import render_page

PAGE = "---\nid: a\ntype: constraint\nscope: global\nstatus: active\n---\n# Café tokens rotate\n"


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        PAGE.replace("# ", "#\xa0").encode(),
        PAGE.replace("\n", "\r\n").encode(),
        f"\n\n{PAGE}".encode(),
        PAGE.replace("status: active", "Status: Active  # checked").encode(),
        PAGE.replace("scope: global", "scope: GLOBAL\ntriggers:\nreviewed_by: Ops").encode(),
        PAGE.replace("# Café tokens rotate", "Café tokens rotate\n====").encode(),
    ],
)
def test_a_page_reads_the_same_however_it_was_saved(kb, content):
    kb.project.write("knowledge/a.md", PAGE)
    plain = kb.context("rotate tokens")["text"]
    kb.project.write("knowledge/a.md", content)
    assert "Café" in plain
    assert kb.context("rotate tokens")["text"] == plain


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("status: active", "status: retracetd", "a.md:5: `status`"),
        ("status: active", "staus: retracted", "lacks `status`"),
        ("type: constraint", "type: rule", "Choose from"),
        ("scope: global", "scope: auth", "a.md:4: 'auth' is not a scope"),
        ("scope: global", "scope: project: auth", "not valid YAML"),
        ("id: a", "id: a\nreview_by: 01/02/2020", "YYYY-MM-DD"),
        ("id: a", "id: a\nreview_date: 2020-01-02", "Did you mean 'review_by'"),
        ("id: a", "id: a\nsupercedes: [b]", "Did you mean 'supersedes'"),
        ("id: a", "id: a\ntriggers: [{a: b}]", "list of texts"),
        ("id: a", "id: a\nassay_format: 2", "Upgrade Assay"),
        ("id: a", "id: a\nStatus: done", "repeated"),
        ("active\n---", "active", "never closed"),
        ("---\nid", "id", "starts with front matter"),
        ("rotate\n", "rotate\n<<<<<<< HEAD\nyes\n=======\nno\n>>>>>>> other\n", "merge conflict"),
        ("# Café tokens rotate", "", "says nothing"),
    ],
)
def test_a_mistake_is_neither_delivered_nor_hidden(kb, right, wrong, complaint):
    kb.page("good", "Tokens rotate daily")
    kb.project.write("knowledge/a.md", PAGE.replace(right, wrong))
    for _ in ("indexed now", "indexed before"):
        ran = kb.run("context", "rotate tokens", "--json")
        assert [page["id"] for page in ran.json["selected"]] == ["good"]
        assert complaint in ran.json["problems"][0]["message"]
        assert complaint in ran.err
        assert "incomplete" in ran.json["text"]
    linted = kb.run("lint")
    assert linted.code == 1
    assert complaint in linted.out


def test_what_is_not_a_page(kb):
    kb.page("deep", "Tokens rotate", file="a/b/sources/Deep")
    for name in ("README.md", "log.md", "sources/x.md", ".drafts/x.md", "notes.txt"):
        kb.project.write(f"knowledge/{name}", "Tokens rotate.")
    (kb.project.path / "knowledge/a/loop").symlink_to("..")
    manifest = kb.context("rotate tokens")
    assert ([page["id"] for page in manifest["selected"]], manifest["problems"]) == (["deep"], [])


def test_a_file_that_cannot_be_read_is_named(kb):
    kb.project.write("knowledge/latin.md", PAGE.encode("latin-1"))
    kb.project.write("knowledge/huge.md", PAGE + "x" * 2**20)
    (kb.project.path / "knowledge/gone.md").symlink_to("nowhere.md")
    problems = kb.context("tokens")["problems"]
    assert [problem["path"] for problem in problems] == ["gone.md", "huge.md", "latin.md"]


def test_saving_keeps_what_a_person_added(project):
    written = PAGE.replace("status: active", "# Ask Ops first.\nstatus: active\nversion: 1.10")
    path = project.write("knowledge/mine.md", written.replace("\n", "\r\n").encode())
    base = KnowledgeBase(load_config())
    base.save(structs.replace(base.get("A"), status="stale", extra={}, path=None))
    assert path.read_bytes().decode() == written.replace("active", "stale").replace("\n", "\r\n")
    assert [page.status for page in base] == ["stale"]


def test_saving_leaves_a_newer_page_untouched(project):
    path = project.write("knowledge/a.md", PAGE.replace("id: a", "id: a\nassay_format: 2"))
    before = path.read_bytes()
    with pytest.raises(InputError, match="Upgrade"):
        KnowledgeBase(load_config()).save(
            Page(id="a", type="claim", scope="global", body="# B", path="a.md")
        )
    assert path.read_bytes() == before


_PIECES = ["---", "...", "\n", " ", ": ", "#", "1e3", "007", "null", "~", "'", '"', "\t", "\u2028"]


@given(st.text(min_size=1) | st.lists(st.sampled_from(_PIECES), min_size=1).map("".join))
def test_any_quote_survives_being_written(quote):
    page = Page(id="1.10", type="claim", scope="global", quote=quote, cites=("x",), body="# Fact")
    assert parse_page(render_page(page), Path("a.md")) == page


def test_a_page_among_the_sources_is_delivered_and_a_document_there_is_no_problem(kb):
    kb.page("rule", "Kafka has three brokers", file="sources/ops/kafka")
    kb.project.write("knowledge/sources/guide.md", "---\ntitle: Kafka\n---\nscope: global\n")
    manifest = kb.context("Kafka brokers")
    assert ([page["id"] for page in manifest["selected"]], manifest["problems"]) == (["rule"], [])


def test_an_emoji_in_front_matter_is_written_as_it_is():
    page = Page(id="ship", type="claim", scope="global", quote="Ship it 🚀", body="# Ship it")
    assert "quote: Ship it 🚀\n" in render_page(page)
