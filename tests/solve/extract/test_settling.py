"""A person's values for an extraction's fields."""

import csv
import json
from pathlib import Path

import pytest

import assay

FIELDS = {
    "seller": {"type": "object", "properties": {"name": {"type": "string"}}},
    "total": "number",
    "due": "date",
}
TEXT = "Name: Ada\nPaid 12.50\nLeft 3.00\n"


@pytest.fixture
def doubtful(extractor):
    def run(text=TEXT, fields=FIELDS):
        first = {"seller.name": "Ada", "total": "12.50"}
        return extractor.row(text, fields, first, {"total": {"value": "3.00"}})

    return run


@pytest.fixture
def settle(project):
    def run(*marks):
        rows = ({"source": "in/a.txt", "field": "total"} | mark for mark in marks)
        project.write("marks.jsonl", "\n".join(map(json.dumps, rows)))
        return project.assay("solve", "settle", "job", "marks.jsonl")

    return run


def row():
    return json.loads(Path("job/results.jsonl").read_text("utf-8"))


def test_a_settled_value_is_a_persons_and_never_proven(doubtful, settle):
    before = doubtful()
    assert before["status"] == "review"
    assert [each["value"] for each in before["candidates"]["total"]] == [12.5, 3.0]
    ran = settle({"value": 12.5, "note": "Paid is the total."})
    assert "1 field proven, 1 settled by a person, 0 to review" in ran.out
    after = row()
    assert after["settled"] == {
        "total": {"value": 12.5, "by": "person", "note": "Paid is the total."}
    }
    assert (after["status"], after["values"]) == ("settled", before["values"])
    assert "total" not in after["evidence"] | after["review"]
    [line] = csv.DictReader(Path("job/results.csv").read_text("utf-8").splitlines())
    assert (line["total"], "total: Settled by a person." in line["review"]) == ("12.5", True)


def test_it_holds_through_another_run_until_the_document_changes(doubtful, settle):
    doubtful()
    settle({"value": 1})
    settle({"value": None})
    assert doubtful()["settled"]["total"]["value"] is None
    changed = doubtful(TEXT + "Thank you\n")
    assert (changed["status"], changed["settled"]) == ("review", {})


def test_a_value_that_no_longer_fits_the_schema_is_dropped(doubtful, settle):
    doubtful()
    settle({"value": 12.5})
    assert doubtful(fields=FIELDS | {"total": "integer"})["settled"] == {}


def test_only_a_correction_takes_a_proof_away(doubtful, settle):
    doubtful()
    settle({"field": "seller.name", "value": "Ada"})
    assert (row()["values"], row()["settled"]) == ({"seller": {"name": "Ada"}}, {})
    settle({"field": "seller.name", "value": "Ada Ltd"})
    assert (row()["values"], row()["evidence"], row()["status"]) == ({}, {}, "review")


@pytest.mark.parametrize(
    ("mark", "said"),
    [
        ({"value": "12,50"}, "does not fit the schema"),
        ({"field": "due", "value": "2025-02-30"}, "is not a date"),
        ({"field": "totl", "value": 1}, "Did you mean 'total'?"),
        ({"source": "in/b.txt", "value": 1}, "has no document 'in/b.txt'"),
        ({"sha256": "0" * 64, "value": 1}, "has changed"),
        ({}, "value"),
    ],
)
def test_one_bad_mark_records_none(doubtful, settle, mark, said):
    before = doubtful()
    ran = settle({"value": 12.5}, mark)
    assert (ran.code, said in ran.err, "marks.jsonl:2" in ran.err) == (2, True, True)
    assert doubtful() == before


def test_a_table_that_was_edited_is_not_overwritten(project, doubtful, settle):
    doubtful()
    project.write("job/results.csv", "mine")
    assert (settle({"value": 1}).code, Path("job/results.csv").read_text()) == (2, "mine")


def test_from_python_and_from_another_folder(project, doubtful, monkeypatch):
    doubtful()
    marks = project.write("marks.json", [{"source": "in/a.txt", "field": "total", "value": 2}])
    monkeypatch.chdir("in")
    assert assay.settle_fields("../job", marks).settled == 1
    assert assay.write_report(run=Path("../job")) == Path("../job/report.html")
    with pytest.raises(assay.InputError, match="holds no results"):
        assay.settle_fields(".", marks)
