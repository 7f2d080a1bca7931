import pytest

import assay


@pytest.mark.live
def test_a_real_model_pauses_and_resumes_with_no_format_rejection(real_model, make_audit):
    audit, model = make_audit("--cases", 1), real_model("embedded")
    assert audit.solve("--max-rounds", 1, "--yes", model=model).code == 10
    ran = audit.solve("--max-rounds", 2, "--yes", "--strategy", "draft-first", model=model)
    print(ran.json)
    assert (ran.code, ran.json["accepted"] + ran.json["rejected"]) == (10, 3)
    assert set(ran.json["rejected_as"]) <= {"wrong"}
    assert "no effort control" in ran.err


@pytest.mark.live
def test_whatever_a_real_model_extracts_stands_in_the_document(real_model, project, checkout):
    invoice = checkout / "examples/solve/invoices/coffee.txt"
    schema = {"properties": {"invoice": {"type": "string"}, "total": {"type": "number"}}}
    result = assay.extract(invoice, schema=schema, model=real_model("embedded"), yes=True)
    [row] = result.rows()
    print(row)
    assert row["values"].keys() | row["review"].keys() == {"invoice", "total"}
    assert row["values"].items() <= {"invoice": "NC-77", "total": 94.5}.items()
    assert all(each["quote"] in invoice.read_text() for each in row["evidence"].values())
    assert result.job.status != "error"
