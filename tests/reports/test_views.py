import csv
import io
from xml.etree import ElementTree

import assay
from assay.testing import Scripted

HOSTILE = '=cmd|"x" \x1b[2J\x00 </failure> ]]> [bold] \u202e'


def test_the_summary_leads_with_what_failed(project, server):
    server.script = "We will Refund you."
    project.suite(cases=[{"id": "fine"}, {"id": "bad", "checks": [{"contains": "refund"}]}])
    lines = project.assay("run", "suite.yaml").out.splitlines()
    assert lines[0] == "FAIL suite/bad on openai:fake"
    assert lines[1:3] == ['  expected  to contain "refund"', "  got       We will Refund you."]
    assert "icontains" in lines[3]
    assert lines[-1].startswith("FAILED 1 pass, 1 fail")
    assert project.assay("show").out.splitlines() == lines


def test_an_outage_is_told_once(project, server):
    server.stop()
    project.suite(cases=[{} for _ in range(50)])
    out = project.assay("run", "suite.yaml").out
    assert out.count("Nothing answers") == 1
    assert "49 more cases" in out


def test_show_gives_the_exact_exchange(project, server, model):
    server.script = Scripted("answer", reasoning="thoughts")
    name = project.run(model=model, repeats=2, checks=[{"contains": "ans"}]).json["run"]
    [sample] = project.assay("show", name, "suite/a", "--repeat", 2, "--json").json["samples"]
    assert sample["request"] in [call.body for call in server.calls]
    out = project.assay("show", "a").out
    assert all(part in out for part in ("Say it.", "thoughts", "answer", 'to contain "ans"'))
    assert "Did you mean 'a'?" in project.assay("show", "aa").err
    assert project.assay("export", "no-such-run").code == 2


def test_model_text_stays_text(project, server):
    server.script = HOSTILE
    project.suite(checks=[{"contains": "absent"}])
    shown = project.assay("run", "suite.yaml", "--junit", "out/junit.xml").out
    shown += project.assay("show", "a").out
    assert not set("\x1b\x00\u202e") & set(shown)
    assert "\\x1b[2J" in shown
    failure = ElementTree.parse("out/junit.xml").find("testsuite/testcase/failure")
    assert "</failure> ]]>" in failure.text
    [row] = csv.DictReader(io.StringIO(project.assay("export", "--format", "csv").out))
    assert row["output"].startswith("'=cmd")
    assert project.samples()[0]["output"] == HOSTILE


def test_junit_keeps_errors_apart_from_failures(project, server):
    replies = {"p": "ok", "f": "no", "e": ""}
    server.script = lambda call: replies[call.prompt]
    cases = [{"id": letter, "prompt": letter} for letter in replies]
    project.run("--junit", "j.xml", checks=[{"equals": "ok"}], cases=cases, budget={"calls": 1})
    root = ElementTree.parse("j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert [[child.tag for child in case] for case in root.iter("testcase")] == [
        [],
        ["failure"],
        ["error"],
        ["failure"],
    ]
    assert root.find(".//error").get("type") == "empty_reply"


def test_runs_lists_a_command_that_met_bad_input(project):
    project.write("work.txt", "Some work.")
    assert project.assay("critique", "work.txt", "-c", "Is short", "-m", "typo").code == 2
    assert [run["status"] for run in project.assay("runs", "--json").json["runs"]] == ["bad input"]


def test_junit_has_only_what_strict_readers_allow_and_all_that_they_require(project, server):
    replies = {"p": "ok", "f": "no", "e": ""}
    server.script = lambda call: replies[call.prompt]
    cases = [{"id": letter, "prompt": letter} for letter in replies]
    keys = {"checks": [{"equals": "ok"}], "cases": cases, "budget": {"calls": 1}}
    project.run(**keys)
    project.run("--baseline", "latest", "--junit", "gated.xml", **keys)
    server.stop()
    project.run("--junit", "skipped.xml", **keys)
    found = {
        (element.tag, *sorted(element.attrib))
        for name in ("gated.xml", "skipped.xml")
        for element in ElementTree.parse(name).iter()
    }
    assert found == {
        ("testsuites", "errors", "failures", "name", "tests"),
        ("testsuite", "errors", "failures", "name", "skipped", "tests", "time"),
        ("testcase", "classname", "name", "time"),
        *((tag, "message", "type") for tag in ("failure", "error", "skipped")),
    }


def test_a_report_to_pass_on_names_no_address(project, server):
    server.stop()
    project.run()
    assert server.url in project.assay("show").out
    out = project.assay("report", "--format", "markdown").out
    assert "| unreachable | 1 | no |" in out
    assert "127.0.0.1" not in out


def test_a_run_and_a_comparison_are_tables_in_a_notebook(project, server):
    def rows(result):
        page = ElementTree.fromstring(result._repr_html_())
        return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]

    cases = [{"id": name, "prompt": name} for name in "ab"]
    for reply in ("ok", "<b>no</b>"):
        server.script = reply
        project.run(checks=[{"equals": "ok"}], cases=cases)
    shown = rows(assay.load_run())
    assert shown[1] == ["FAIL", "suite", "openai:fake", "0", "2", "0%", "0% to 66%"]
    assert shown.count(["got", "<b>no</b>"]) == 2
    assert ["suite/a", "pass", "fail"] in rows(assay.compare("previous", "latest"))
