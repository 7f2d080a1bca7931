"""Which manifests are private, and what then becomes of a suite that takes one."""

import pytest

PRIVATE = '[projects.payroll]\nextract = "local"\n'


@pytest.fixture
def secret(kb):
    kb.project.write("assay.toml", PRIVATE)
    kb.page("secret", "Bonuses are paid in March", scope="project:Payroll")


@pytest.mark.parametrize(
    ("keys", "is_private"),
    [
        ({}, False),
        ({"origins": ["shop"]}, False),
        ({"cites": ["public", "rule"]}, False),
        ({"origins": ["PAYROLL"]}, True),
        ({"cites": ["secret"]}, True),
        ({"cites": ["public", "derived"]}, True),
        ({"cites": ["deleted"]}, True),
    ],
)
def test_privacy_follows_derivation(kb, secret, keys, is_private):
    kb.page("public", "Other")
    kb.page("derived", "Other", cites=["secret"], status="stale")
    kb.page("rule", "Tokens rotate", **keys)
    assert kb.context("tokens", "auth")["local_only"] is is_private


def test_a_private_projects_task_is_private_even_when_nothing_is_known(kb, secret):
    assert kb.context("tokens", "payroll")["local_only"] is True


def test_pages_stay_private_when_read_from_another_folder(kb, secret, monkeypatch):
    monkeypatch.chdir(kb.project.write("other/assay.toml", "[projects.payroll]").parent)
    assert kb.context("bonuses", "payroll", "--kb", "../knowledge")["local_only"] is True


@pytest.mark.parametrize("line", ['extract = "locale"', 'extrakt = "local"', 'allow = ["all"]'])
def test_a_mistake_in_a_projects_table_stops_delivery(kb, secret, line):
    kb.project.write("assay.toml", f"[projects.payroll]\n{line}")
    ran = kb.run("context", "bonuses", "-p", "payroll")
    assert (ran.code, ran.out) == (2, "")
    assert "assay.toml" in ran.err


def test_a_suite_is_briefed(kb, server):
    kb.page("ban", "Never share a token cache", type="anti-pattern", scope="project:auth")
    assert kb.project.run(prompt="Add a token cache", manifest={"project": "auth"}).code == 0
    system = server.calls[-1].body["messages"][0]["content"]
    assert system == kb.context("Add a token cache", "auth")["text"]


def test_a_private_manifest_reaches_only_a_local_model_and_no_tape(kb, secret, server):
    suite = {"prompt": "When are bonuses paid?", "manifest": {"project": "payroll"}}
    assert kb.project.run(**suite).code != 0
    assert "March" not in str(server.calls)
    assert kb.project.run(**suite, model="ollama:fake").code == 0
    assert "March" in str(server.calls)

    def taped():
        kb.project.run("--record")
        tapes = (kb.project.path / "tapes").rglob("*.*")
        return any("March" in tape.read_text() for tape in tapes)

    assert not taped()
    kb.project.write("assay.toml", f'{PRIVATE}allow = ["tapes"]')
    assert taped()


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ({"project": "payrol"}, "Did you mean 'payroll'"),
        ({"kb": "elsewhere"}, "There is no knowledge"),
        ({"kb": "broken"}, "a.md:1"),
    ],
)
def test_a_suite_never_runs_on_an_incomplete_manifest(kb, secret, server, manifest, words):
    kb.project.write("broken/a.md", "No front matter")
    ran = kb.project.run(manifest=manifest)
    assert (ran.code, server.calls) == (2, [])
    assert words in ran.err


@pytest.mark.parametrize("folder", ["knowledge", "elsewhere"])
def test_a_claim_that_quotes_a_private_source_is_private_in_any_scope(kb, secret, folder):
    kb.project.write("pay.md", "Salaries are exported on day 25.")
    assert kb.run("capture", "pay.md", "--project", "payroll", "--kb", folder).code == 0
    for source, is_private in (("pay.md", True), ("./pay.md", True), ("other.md", False)):
        file = f"../{folder}/moved"
        kb.page("moved", "Salaries are exported", type="claim", source=source, file=file)
        assert kb.context("export salaries", "web", "--kb", folder)["local_only"] is is_private
