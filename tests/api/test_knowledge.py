import json

import pytest

import assay

from ..knowledge.conftest import library

__all__ = ["library"]

FACT = "Access tokens expire after 15 minutes."


@pytest.fixture
def document(project, server):
    server.script = json.dumps({"claims": [{"statement": FACT, "quote": FACT}]})
    return project.write("auth.md", f"# Tokens\n\n{FACT}\n")


def test_a_document_becomes_a_manifest_with_a_receipt(project, document, capfd):
    knowledge, task = assay.open_knowledge(), "Change when access tokens expire"
    done = knowledge.ingest(document, project="auth", model="ollama:fake")
    [claim] = done.claims.values()
    assert (done.exit_code, claim.quote) == (0, FACT)
    manifest = knowledge.context(task, project="auth", receipt=True)
    assert FACT in manifest.text
    assert [hit.id for hit in knowledge.search("tokens", project="auth")] == [claim.id]
    assert knowledge.page(claim.id, project="auth").source == "auth.md"
    assert [receipt.id for receipt in knowledge.receipts()] == [manifest.receipt]
    assert knowledge.verify_receipt(manifest.receipt_path).verified
    assert capfd.readouterr() == ("", "")
    assert project.assay("kb", "context", task, "-p", "auth").out == manifest.text

    document.write_text("Invoices are sent monthly.\n")
    knowledge.capture("auth.md", project="auth")
    assert knowledge.context(task, project="auth").gap
    assert knowledge.verify_receipt().exit_code == assay.ExitCode.FAILED


def test_a_project_that_turns_private_is_so_at_the_next_call(project, server, document):
    knowledge = assay.open_knowledge()
    project.write("assay.toml", '[projects.auth]\nextract = "local"\n')
    with pytest.raises(assay.InputError, match="must stay on this machine"):
        knowledge.ingest("auth.md", project="auth", model="openai:fake")
    assert server.calls == []
    assert knowledge.context("Rotate tokens", project="auth").local_only


def test_one_text_is_not_taken_for_a_list_of_letters(project):
    knowledge = assay.open_knowledge("pages")
    page = knowledge.add("decision", "Use UTC", scope="domain:time", triggers="time zone")
    assert page.triggers == ("time zone",)
    assert (knowledge.folder / page.path).is_file()
    assert not knowledge.context("Pick a time zone", domains="time").gap


def test_lint_fails_on_a_broken_page(project):
    knowledge = assay.open_knowledge()
    knowledge.add("decision", "Use UTC", scope="global")
    assert knowledge.lint().exit_code == assay.ExitCode.PASSED
    project.write("knowledge/broken.md", "---\nscope: nowhere\n---\n# A page\n")
    assert knowledge.lint().exit_code == assay.ExitCode.FAILED


def test_an_evaluation_logs_a_command_that_repeats_it(project, library):
    project.write("assay.toml", '[roles]\ncompiler = "ollama:fake"\n')
    project.write("labels.yaml", library.labelled())
    result = assay.evaluate_golden(sources="labels.yaml", record=True)
    assert result.passed and result.metrics and result.rows()
    command = "eval golden --record --sources labels.yaml --model ollama:fake"
    assert f"assay {command}\n" in (project.path / "knowledge/log.md").read_text()
    assert project.assay(*command.split()).code == 0
