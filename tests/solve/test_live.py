import pytest


@pytest.mark.live
def test_a_real_model_pauses_and_resumes_with_no_format_rejection(real_model, make_audit):
    audit, model = make_audit("--cases", 1), real_model("embedded")
    assert audit.solve("--max-rounds", 1, "--yes", model=model).code == 10
    ran = audit.solve("--max-rounds", 2, "--yes", "--strategy", "draft-first", model=model)
    print(ran.json)
    assert (ran.code, ran.json["accepted"] + ran.json["rejected"]) == (10, 3)
    assert set(ran.json["rejected_as"]) <= {"wrong"}
    assert "no effort control" in ran.err
