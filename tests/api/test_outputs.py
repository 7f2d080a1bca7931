import io
import json
from pathlib import Path

import pytest

import assay


@pytest.fixture
def result(project, server):
    return assay.run(project.suite())


def test_an_export_takes_its_format_from_the_suffix(result):
    assay.export("rows.CSV", result)
    assert Path("rows.CSV").read_text().startswith("\ufeffrun,suite,id,")
    assay.export(stream := io.StringIO())
    assert json.loads(stream.getvalue())["run"] == result.name


@pytest.mark.parametrize(("form", "start"), [("html", "<!"), ("markdown", "# "), ("junit", "<?")])
def test_a_report_goes_to_the_state_folder_by_default(result, form, start):
    path = assay.write_report(format=form)
    assert (path.stem, path.read_text()[:2]) == (result.name, start)


@pytest.mark.parametrize("write", [assay.export, assay.write_report])
def test_no_output_replaces_a_users_file(project, result, write):
    path = project.write("notes.txt", "Mine.")
    with pytest.raises(assay.InputError):
        write(path)
    assert path.read_text() == "Mine."


def test_a_report_prints_as_markdown_but_not_as_a_page(result):
    assay.report(result, format="markdown").print(stream := io.StringIO())
    assert result.name in stream.getvalue()
    with pytest.raises(assay.InputError, match="only written to a path"):
        assay.report(result).print(stream)


def test_show_gives_a_run_or_a_case_of_it(result):
    [case] = result.cases()
    assert assay.show().counts == result.counts
    for shown in (assay.show(case.id), assay.show(result, case.id, repeat=1)):
        [row] = shown.rows()
        assert (row["id"], row["trace"]) == (case.id, [])
    with pytest.raises(assay.InputError, match="No sample of"):
        assay.show(result, case.id, repeat=2)
    with pytest.raises(assay.InputError, match="has no case 'absent'"):
        assay.show(result, "absent")


def test_show_gives_the_steps_of_a_run_with_no_cases(project, server):
    with assay.model("ollama:fake") as model:
        model.ask("Hello")
    shown = assay.show()
    assert [row["kind"] for row in shown.rows()] == ["call"]
    assert "ask on ollama:fake" in shown._repr_html_()
