from pathlib import Path

import pytest

import assay


def test_a_project_from_its_first_suite_to_its_golden_tape(project, server):
    written = assay.init("tests", model="ollama:fake")
    assert (written.path, "ollama:fake" in written.path.read_text()) == (
        Path("tests/suite.yaml"),
        True,
    )
    with pytest.raises(assay.InputError, match="Name another file"):
        assay.init("tests")

    project.suite(model="ollama:fake")
    result = assay.run("suite.yaml", record=True)
    assert [row["run"] for row in assay.list_runs()] == [result.name]
    assert assay.status().runs == assay.list_runs()
    [golden] = assay.promote_tapes("suite.yaml")
    assert [tape.path for tape in assay.list_tapes() if tape.golden] == [golden]
    assert "ollama:fake" in [entry.model for entry in assay.list_models()]


def test_a_reset_takes_no_model(project):
    with pytest.raises(assay.InputError, match="takes no MODEL"):
        assay.tune_engine("local:a/b", reset=True)
