import pytest


@pytest.fixture
def ingest(project):
    """Ingests with no model, and gives each statement's place in its original."""

    def run(*arguments):
        run.ran = project.assay("kb", "ingest", *arguments, "--verbatim", "--json")
        assert run.ran.code == 0, run.ran.err
        lint = project.assay("kb", "lint")
        assert lint.code == 0, lint.out
        claims = run.ran.json["claims"]
        return {claim["statement"]: claim["locator"].partition("; copy ")[0] for claim in claims}

    return run
