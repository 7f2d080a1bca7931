"""The command, its files, and running it again."""

import csv
import json
import os
from pathlib import Path

import pytest

from ...documents import pdf, word

SCHEMA = {"properties": {"name": {"type": "string"}, "total": {"type": "number"}}}


@pytest.fixture
def run(project, extractor):
    project.write("schema.json", SCHEMA)
    for name, total in (("a", 1), ("b", 2)):
        project.write(f"in/{name}.txt", f"Name: {name}\nTotal: {total}.50\n")
    command = ("solve", "extract", "in", "--schema", "schema.json", "--dir", "job", "-j", 1)
    return lambda *flags, model="openai:fake": project.assay(*command, "-m", model, *flags)


def rows():
    lines = Path("job/results.jsonl").read_text("utf-8").splitlines()
    return {row["source"]: row for row in map(json.loads, lines)}


def table():
    with Path("job/results.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_every_format_is_read_and_what_cannot_be_is_named(run, project, model):
    project.write("in/c.pdf", pdf("Cover", "Name: c\nTotal: 3.50"))
    project.write("in/d.docx", word("Name: d", "Total: 4.50"))
    project.write("in/deep/e.html", "<p>Name: e</p>\n\n<p>Total: <b>5.50</b></p>")
    project.write("in/half.pdf", pdf("Name: f", None))
    project.write("in/scan.pdf", pdf(None))
    project.write("in/torn.docx", b"PK")
    project.write("in/.DS_Store", b"\0")
    ran = run(model=model)
    assert (ran.code, "PARTIAL" in ran.out) == (1, True)
    assert all(name in ran.out for name in ("half.pdf", "scan.pdf", "torn.docx"))
    assert [row["values"].get("total") for row in rows().values()][:5] == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert rows()["in/c.pdf"]["evidence"]["total"]["locator"] == "page 2, L2-L2"
    assert [row[1] for row in table()[-3:]] == ["review", "unreadable", "unreadable"]


def test_odd_files_are_named_too(run, project):
    project.write("in/caf\udce9.txt", "Total: 1.50")
    os.mkfifo("in/pipe")
    Path("in/gone").symlink_to("nowhere")
    assert run("--json").json["documents"] == {"proven": 2, "unreadable": 3}


def test_the_table_is_safe_in_a_spreadsheet(run, project):
    project.write("in/a.txt", "Name: =SUM(A1)\nTotal: -1.50\n")
    assert run().code == 0
    assert table()[:2] == [
        ["source", "status", "name", "total", "review"],
        ["in/a.txt", "proven", "'=SUM(A1)", "-1.5", ""],
    ]
    assert rows()["in/a.txt"]["values"]["name"] == "=SUM(A1)"


def test_only_what_changed_is_asked_again(run, project):
    def calls(*flags):
        return run("--json", *flags).json["this_run"]["calls"]

    assert (calls(), calls(), calls("--rule", "total > 0")) == (2, 0, 0)
    project.write("in/b.txt", "Name: b\nTotal: 9.50\n")
    project.write("in/c.txt", "Name: c\nTotal: 3.50\n")
    Path("in/a.txt").unlink()
    assert calls() == 2
    assert [row["values"]["total"] for row in rows().values()] == [9.5, 3.5]
    project.write("schema.json", {"properties": {"name": {"type": "string"}}})
    assert (calls(), table()[0]) == (2, ["source", "status", "name", "review"])


def test_second_answers_are_kept_too(run, extractor, server):
    extractor.first = {"name": "nobody"}
    run()
    before = (len(server.calls), rows())
    assert (extractor.asked_again, "asked again" in run().err) == (["name", "total"] * 2, False)
    assert (len(server.calls), rows()) == before


def test_a_pause_and_a_stuck_document_withhold_nothing(run, extractor, server):
    ran = run("--token-budget", 1)
    assert (ran.code, [row[1] for row in table()[1:]]) == (10, ["proven", "pending"])
    server.script = lambda call: "No."
    ran = run()
    assert (ran.code, [row[1] for row in table()[1:]]) == (1, ["proven", "stuck"])
    assert "in/b.txt: name, total: The model gave no answer" in ran.out
    assert json.loads(Path("job/partial_results.json").read_text())["partial"]
    server.script = extractor.answer
    assert (run().code, Path("job/partial_results.json").exists()) == (0, False)


@pytest.mark.parametrize("name", ["results.csv", "results.jsonl"])
@pytest.mark.parametrize("has_run", [False, True])
def test_a_users_file_or_corrections_are_never_overwritten(run, project, name, has_run):
    path = Path("job", name)
    kept = (path.read_text() if has_run and not run().code else "") + "mine\n"
    project.write(path, kept)
    ran = run()
    assert (ran.code, "would be overwritten" in ran.err, path.read_text()) == (2, True, kept)


def test_a_job_among_its_documents_does_not_read_itself(run, project):
    command = ("solve", "extract", ".", "--schema", "schema.json", "-m", "openai:fake", "--json")
    for flags in ([], ["--dir", "job"], ["--dir", "job"], []):
        assert project.assay(*command, *flags).json["documents"] == {"proven": 2}


def test_a_tape_replays_and_a_check_solves_nothing(run, project, server, extractor):
    assert (run("--check-only").code, Path("job/results.csv").exists()) == (0, False)
    extractor.sure = 0.9
    run("--record")
    recorded = rows()
    server.stop()
    Path("job").rename("old")
    assert (run("--replay").code, rows()) == (0, recorded)


def test_a_private_document_goes_to_no_model_elsewhere(run, project, server):
    project.write("assay.toml", '[projects.payroll]\nextract = "local"\n')
    assert project.assay("kb", "capture", "in/b.txt", "--project", "payroll").code == 0
    ran = run("--json")
    assert (ran.code != 0, server.calls) == (True, [])
    assert run(model="ollama:fake").code == 0


@pytest.mark.parametrize(("name", "think"), [("fake", False), ("gpt-oss", "low")])
def test_a_model_thinks_as_little_as_it_can(run, server, name, think):
    server.digests["gpt-oss"] = "2" * 64
    server.capabilities.append("thinking")
    assert run(model=f"ollama:{name}").code == 0
    body = server.calls[-1].body
    assert (body["think"], body["options"]["num_predict"] > 1000) == (think, bool(think))


def test_a_field_in_doubt_goes_to_the_bigger_model(run, extractor, server):
    extractor.first, extractor.second = {"name": "a"}, {"total": {"value": 1.5}}
    Path("in/b.txt").unlink()
    run("--escalate-to", "openai:other")
    assert [call.model for call in server.calls] == ["fake", "other"]
    assert rows()["in/a.txt"]["values"] == {"name": "a", "total": 1.5}


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"type": "object"}, "needs `properties`"),
        ({"properties": {"a": {"typ": "string"}}}, "Did you mean 'type'"),
        ({"properties": {"a": {"type": "object"}}}, "'a' cannot be extracted"),
        ({"properties": {"a": {"$ref": "#"}}}, "holds itself"),
        ([1], "Expected a JSON Schema"),
    ],
)
def test_a_bad_schema_is_named(run, project, schema, said):
    project.write("schema.json", schema)
    ran = run()
    assert (ran.code, said in ran.err) == (2, True)
