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
