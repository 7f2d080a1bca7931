import os
import shutil

import pytest

import assay
from assay.core.errors import InputError

CASES = "q\nhello\n"
WRITERS = [
    ("export", "-o"),
    ("export", "--format", "csv", "-o"),
    ("export", "--json", "-o"),
    ("report", "--out"),
    ("report", "--format", "markdown", "--out"),
    ("run", "suite.yaml", "--html"),
    ("run", "suite.yaml", "--junit"),
    ("regrade", "--html"),
]
RECORD = ("solve", "graph-audit", "made/corpus.txt", "-m", "openai:fake", "--record", "--tape")


@pytest.fixture
def ran(project, server):
    project.write("cases.csv", CASES)
    assert project.run(prompt="{{ q }}", cases="cases.csv").code == 0
    server.calls.clear()


@pytest.mark.parametrize(
    "command", [*WRITERS, ("eval", "behavior", "--junit"), ("init",), RECORD], ids=" ".join
)
def test_no_input_is_overwritten_under_any_name(project, server, ran, command):
    (project.path / "soft.html").symlink_to("cases.csv")
    project.assay("solve", "generate", "made")
    os.link("cases.csv", "hard.xml")
    inputs = [project.write("other/prompt.txt", "Of no run."), project.path / "suite.yaml"]
    inputs.append(project.path / "cases.csv")
    before = [path.read_bytes() for path in inputs]
    others = ["soft.html", "hard.xml", "new/../cases.csv", ".assay/ledger.sqlite"]
    for path in (*inputs, *others):
        refused = project.assay(*command, path)
        assert (refused.code, "would be overwritten" in refused.err) == (2, True), path
    assert ([path.read_bytes() for path in inputs], server.calls) == (before, [])


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_an_earlier_output_is_replaced_even_with_a_new_ledger(project, ran, command):
    project.write("out", "")
    assert project.assay(*command, "out").code == 0
    first = (project.path / "out").read_bytes()
    shutil.rmtree(".assay")
    project.run()
    assert project.assay(*command, "out").code == 0
    assert (project.path / "out").read_bytes() != first


@pytest.mark.parametrize("cases", ["../out.csv", {"file": "../link.csv"}])
def test_an_export_that_became_cases_is_an_input(project, ran, cases):
    export = ("export", "--format", "csv", "-o", "out.csv")
    project.write("README.md", "The file: out.csv")
    assert project.assay(*export).code == project.assay(*export).code == 0
    (project.path / "link.csv").symlink_to("out.csv")
    project.suite("evals/never-run.yaml", prompt="{{ output }}", cases=cases)
    assert "never-run.yaml reads it" in project.assay(*export).err


def test_it_holds_from_python(project, ran):
    with pytest.raises(InputError, match="would be overwritten"):
        assay.write_report("cases.csv")


def test_two_outputs_do_not_share_a_file(project, server):
    assert (project.run("--html", "a", "--junit", "./a").code, server.calls) == (2, [])


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (("watch", "suite.yaml", "--cycles", "1", "--out", "."), "trend.csv"),
        (("watch", "suite.yaml", "--cycles", "1", "--out", "."), "daemon.log"),
        (("solve", "generate", "new/.."), "corpus.txt"),
        (
            ("solve", "graph-audit", "made/corpus.txt", "-m", "openai:fake", "--dir", "."),
            "final_results.json",
        ),
    ],
)
def test_a_folder_of_outputs_keeps_the_users_files(project, server, ran, command, name):
    project.assay("solve", "generate", "made")
    project.write("checkpoint/weights.bin", "No job of ours.")
    path = project.write(name, CASES)
    refused = project.assay(*command)
    assert (refused.code, path.read_text(), server.calls) == (2, CASES, [])
    assert "would be overwritten" in refused.err
