import pytest

import assay

FACT = "Access tokens expire after 15 minutes."
TASK = "When do access tokens expire?"


@pytest.fixture
def source(kb):
    path = kb.project.write("doc.md", f"# Tokens\n\n{FACT}\n\nInvoices are numbered in order.\n")
    assert kb.run("ingest", "doc.md", "--verbatim").code == 0
    return path


@pytest.mark.parametrize("new", ["Access tokens expire after 60 minutes.", "", f"~~{FACT}~~"])
def test_a_fact_is_withheld_from_the_edit_until_it_is_undone(kb, source, new):
    before, [name] = source.read_text(), kb.selected(TASK)
    source.write_text(before.replace(FACT, new))
    manifest = kb.context(TASK)
    assert (manifest["selected"], manifest["gap"]) == ([], True)
    assert "doc.md was edited" in kb.excluded(TASK)[name]
    assert kb.run("search", "access expiry", "--json").json["pages"] == []
    with pytest.raises(assay.InputError, match="was edited"):
        assay.open_knowledge().page(name)
    assert kb.selected("How are invoices numbered?")
    source.write_text(before)
    assert kb.selected(TASK) == [name]


def test_a_fact_that_only_moved_or_whose_file_is_elsewhere_is_delivered(kb, source):
    source.write_text(source.read_text().replace("# Tokens\n", "# Tokens\n\nRead this first.\n"))
    assert kb.selected(TASK)
    source.unlink()
    assert kb.selected(TASK)


def test_a_summary_falls_with_the_claim_that_it_cites(kb, source):
    cited = {"cites": kb.selected(TASK), "extracted_by": {"model": "m"}}
    kb.page("sum", "Access tokens expire soon", type="entity", **cited)
    assert "sum" in kb.selected(TASK)
    source.write_text("Nothing.\n")
    assert kb.selected(TASK) == []


def test_a_converted_document_is_followed_too(kb):
    page = kb.project.write("doc.html", f"<html><body><p>{FACT}</p></body></html>")
    assert kb.run("ingest", "doc.html", "--verbatim").code == 0
    assert kb.selected(TASK) == kb.selected(TASK) != []
    page.write_text(page.read_text().replace("15", "60"))
    assert kb.selected(TASK) == []
