import pytest

from assay.core.files.formats.options import RowOptions
from assay.core.files.rows import read_rows


@pytest.fixture
def rows(tmp_path):
    """Saves a file, and gives its rows."""

    def read(name, content, wanted=("question", "answer"), **options):
        (path := tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return [row for _, row in read_rows(path, wanted, RowOptions(**options))]

    return read


@pytest.fixture
def prompts(project, server):
    """Runs a suite, and gives what the model was asked."""

    def run(prompt, cases, **keys):
        server.calls.clear()
        ran = project.run("-j", 1, prompt=prompt, cases=cases, **keys)
        assert ran.code in (0, 1), ran.err
        return sorted(call.prompt for call in server.calls)

    return run
