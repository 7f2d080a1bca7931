from pathlib import Path

import pytest

import assay


@pytest.fixture
def topics(project, server):
    """Rows 0 to 59 with no id. `fake` fails every refund, and `other` passes all."""
    rows = "".join(f"row {n},{('refund', 'card', '')[n % 3]}\n" for n in range(60))
    project.write("cases.csv", f"text,Product Area\n{rows}")
    server.script = lambda call: "no" if call.model == "fake" and number(call) % 3 == 0 else "ok"
    project.suite(prompt="{{ text }}", cases="cases.csv", checks=[{"equals": "ok"}])


def number(call):
    return int(call.prompt.split()[-1])


BOTH = ("-m", "openai:fake", "-m", "openai:other")


def test_every_command_gives_the_figures_of_each_value(project, topics):
    ran = project.run(*BOTH, "--by", "product_area")
    found = {
        part["value"]: [column["pass_rate"] for column in part["suites"][0]["columns"]]
        for part in ran.json["slices"]
    }
    assert found == {"card": [1, 1], "refund": [0, 1], None: [1, 1]}
    refund = ran.json["slices"][1]
    assert refund["decisions"][0]["best"] == "openai:other"
    assert refund["suites"][0]["columns"][0]["speed"]["samples"] == 20
    assert project.assay("show", "--by", "Product Area", "--json").json["slices"][1]["calls"] == 40
    assert "(none)" in project.assay("show", "--by", "product_area").out
    assert "| refund |" in project.assay("report", "--format=markdown", "--by=product_area").out
    compared = project.assay("compare", "openai:fake", "openai:other", "--by", "product_area")
    assert [line.split()[:4] for line in compared.out.split("\n") if line.startswith("refund")] == [
        ["refund", "20", "0%", "100%"]
    ]


def test_slices_from_python(project, topics):
    result = assay.run("suite.yaml", by="product_area")
    refund = result.slices["product_area"]["refund"]
    assert (refund.counts["fail"], len(refund.rows())) == (20, 20)
    assert assay.load_run().by(["text"]).slices["text"]["row 1"].counts["pass"] == 1
    other = assay.run("suite.yaml", model="openai:other")
    compared = assay.compare(result, other, by="product_area")
    assert [part.pass_rate.verdict for part in compared.slices] == [
        "cannot tell",
        "better",
        "cannot tell",
    ]


def test_a_bad_variable_is_refused_before_any_call(project, server, topics):
    ran = project.run("--by", "product_aera")
    assert (ran.code, server.calls) == (2, []) and "mean 'product_area'" in ran.err
    project.write("cases.csv", "text\n" + "".join(f"row {n}\n" for n in range(1001)))
    assert "over 1,000 values" in project.run("--by", "text").err and not server.calls


def test_tags_are_templates(project, server, topics):
    keys = {"prompt": "{{ text }}", "tags": ["{{ product_area }}", "all"]}
    ran = project.run("-k", "refund", cases="cases.csv", **keys)
    assert {tuple(case["tags"]) for case in ran.json["cases"]} == {("refund", "all")}
    cases = [{"vars": {"text": "1", "product_area": area}} for area in (["a", "{{ b }}"], "")]
    tags = [case["tags"] for case in project.run(cases=cases, **keys).json["cases"]]
    assert tags == [["a", "{{ b }}", "all"], ["all"]]
    ran = project.run(cases=[{"vars": {"text": "1"}}], **keys)
    assert ran.code == 2 and "product_area" in ran.err


def test_filled_tags_are_pruned_with_the_variables(project, topics):
    project.run(prompt="{{ text }}", cases="cases.csv", tags="{{ product_area }}")
    project.run(prompt="{{ text }}", cases="cases.csv", tags="written")
    assay.prune(older_than="0s")
    kept = b"".join(file.read_bytes() for file in Path(".assay").glob("ledger.sqlite*"))
    assert b"written" in kept and b"refund" not in kept


def test_a_sample_is_the_same_for_every_model_and_run(project, server, topics):
    ran = project.run(*BOTH, "--limit", "10")
    asked = [{number(c) for c in server.calls if c.model == model} for model in ("fake", "other")]
    assert asked[0] == asked[1] != set(range(10)) and len(asked[0]) == 10
    assert "suite: a sample of 10 of its 60 cases ran." in ran.json["notes"]
    larger = {case.id for case in assay.run("suite.yaml", limit=20).cases()}
    assert set(ran.cases) < larger and len(larger) == 20
    assert len(project.run("--limit", "5", "-k", "1").cases) == 5
    assert project.run("--limit", "100").json["notes"] == []
    with pytest.raises(assay.InputError):
        assay.run("suite.yaml", limit=0)


@pytest.mark.parametrize("subset", [("--limit", "7"), ("-k", "2")])
def test_a_subset_is_no_rise_or_fall_against_a_full_run(project, topics, subset):
    def rates():
        history = project.assay("report", "--json").json["history"]
        return [(run["points"][0]["passed"], run["points"][0]["trials"]) for run in history]

    project.run()
    sampled = project.run(*subset, "--baseline", "latest")
    assert sampled.code == 0 and sampled.json["baseline"]["comparison"]["changes"] == []
    assert len(rates()) == 2 and len(set(rates())) == 1
    compared = project.assay("compare", "previous", "latest", "--json").json
    assert compared["pass_rate"]["difference"] == 0 and "they share" in compared["notes"][0]
    full = project.run("--baseline", "latest")
    assert full.code == 0 and full.json["baseline"]["comparison"]["pass_rate"]["cases"] == 60
    assert rates() == [(40, 60)] * 2


def test_two_subsets_do_not_take_each_others_rows_for_edits(project, topics):
    project.suite(prompt="{{ text }}", cases="cases.csv", tags="{{ product_area }}")
    project.run("-k", "card")
    project.run("-k", "refund")
    assert "no case with a result on both" in project.assay("compare", "previous", "latest").err
    assert len(project.assay("report", "--json").json["history"]) == 1


def test_tags_made_of_a_promptfoo_tests_data_are_no_templates(project, server):
    tests = [{"metadata": {"kind": "{{ x }}"}}]
    project.write(
        "promptfooconfig.yaml",
        {"prompts": ["Hi"], "providers": ["openai:chat:fake"], "tests": tests},
    )
    assert "{{ x }}" in project.assay("run", "promptfooconfig.yaml", "--json").case["tags"][0]
