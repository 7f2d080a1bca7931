"""An extraction's page in a real Chromium."""

import json
import shlex
from pathlib import Path

import pytest

from ...documents import pdf
from ...solve.extract import conftest as extracting

extractor = extracting.extractor
pytestmark = pytest.mark.live

FIELDS = {"name": "string", "total": "number", "due": "date"}
TEXT = "😀 Paid 7.00 <b>\nName: <i>Ada</i>\nPaid 12.50\nLeft 3.00\nDue: 03/04/2025\n"


@pytest.fixture
def doubtful(extractor):
    first = {"name": "<i>Ada</i>", "total": "12.50", "due": "03/04/2025"}
    return extractor.row(TEXT, FIELDS, first, {"total": {"value": "3.00"}})


def marks_in(page):
    marks = page.locator(".sheet mark").all()
    return {mark.get_attribute("data-field"): mark.text_content() for mark in marks}


def test_each_field_is_marked_where_it_stands(doubtful, open_report, out_of_reach):
    page = open_report("job", width=360)
    assert out_of_reach(page) == []
    page.get_by_role("button", name="<i>Ada</i>").click()
    assert page.locator(".sheet").text_content() == TEXT
    assert marks_in(page) == {
        "name": "<i>Ada</i>",
        "total 1": "12.50",
        "total 2": "3.00",
        "due": "Due: 03/04/2025",
    }
    assert page.locator("mark.current").all_text_contents() == ["<i>Ada</i>"]
    assert (page.locator("b, i").count(), out_of_reach(page)) == (0, [])


def test_the_occurrence_that_was_meant_is_marked(project, extractor, open_report):
    project.write("in/a.pdf", pdf("Subtotal: 5.00", "Total: 5.00"))
    project.write("in/scan.pdf", pdf(None))
    extractor.run({"total": "number"})
    page = open_report("job")
    assert "It is a scan" in page.locator("#documents").text_content()
    page.keyboard.press("r")
    assert page.locator("mark").evaluate("mark => mark.previousSibling.data").endswith("\nTotal: ")


def test_a_review_settles_the_doubtful_fields(project, doubtful, open_report, save_marks):
    page = open_report("job")
    page.keyboard.type("r2nIt is what is left.\nje4 March\n")
    assert page.locator("#review-progress").text_content() == "1 of 2 doubtful fields marked"
    page.get_by_label("Your value").fill("2025-03-04")
    page.keyboard.press("Enter")
    page.reload()
    assert page.locator("#review-progress").text_content() == "2 of 2 doubtful fields marked"
    save_marks(page)
    assert project.assay(*shlex.split(page.locator("#review-command").text_content())[1:]).code == 0
    row = json.loads(Path("job/results.jsonl").read_text("utf-8"))
    assert (row["status"], row["values"]) == ("settled", {"name": "<i>Ada</i>"})
    assert row["settled"] == {
        "total": {"value": 3.0, "by": "person", "note": "It is what is left."},
        "due": {"value": "2025-03-04", "by": "person", "note": ""},
    }
    assert open_report("job").get_by_text("✎by a person").count() == 2


def test_a_document_that_has_changed_says_so(project, doubtful, open_report):
    project.write("in/a.txt", "Something else")
    assert "no longer in this document" in open_report("job").locator("#documents").text_content()
