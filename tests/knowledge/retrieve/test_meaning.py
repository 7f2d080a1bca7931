"""With the real embedding model, whose vectors are the same on every run."""

import asyncio
import shutil

import pytest
from mcp import Client

from assay.core.files.yaml_reader import read_yaml
from assay.integrations.mcp_server import make_server
from assay.knowledge.store import vectors
from assay.models.embeddings import Embedder
from benchmarks import relevance

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("by_meaning")]

PRICE = "Add a price column using a double"


@pytest.fixture
def rules(kb):
    kb.page("cents", "Store monetary amounts as integer cents, never as floats")
    kb.page("secrets", "Never commit credentials to the repository")
    kb.page("alt", "Every image needs alt text")


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, t: texts.extend(t) or embed(self, t))
    return texts


def test_a_page_is_found_in_other_words_and_the_receipt_names_the_model(kb, rules, by_meaning):
    manifest = kb.context(PRICE, None, "--receipt")
    assert [(page["id"], page["possibly"]) for page in manifest["selected"]] == [("cents", False)]
    assert (manifest["gap"], manifest["embedding_model"]) == (False, by_meaning.identity)
    assert by_meaning.identity in (kb.project.path / manifest["receipt_path"]).read_text()
    assert kb.run("receipt", "verify").code == 0
    assert kb.run("search", PRICE, "--json").json["pages"][0]["id"] == "cents"


@pytest.mark.parametrize("task", ["Bake a sourdough loaf", "Who won the cup?", "Repot the ferns."])
def test_a_stranger_gets_no_page(kb, rules, task):
    manifest = kb.context(task)
    assert (manifest["gap"], manifest["selected"], manifest["excluded"]) == (True, [], [])
    assert "uncertain" not in manifest["text"]


def test_a_weak_likeness_is_offered_and_closes_no_gap(kb):
    kb.page("vault", "Secrets come from Vault at start-up and are rotated every 90 days")
    manifest = kb.context("Pass the database password to the app")
    assert manifest["gap"]
    assert manifest["selected"]
    assert "Only possibly relevant" in manifest["text"]
    assert "## P" not in manifest["text"]


def test_the_tuning_sets_keep_their_figures(tmp_path, checkout):
    total = relevance.Counter()
    for file in (checkout / "benchmarks/relevance_sets/tuning").iterdir():
        labels = read_yaml(file)
        total += relevance.measure(
            relevance.base_of(labels["pages"], tmp_path / file.stem), labels
        )[0]
    assert total["delivered"] >= 0.9 * total["needed"]
    assert total["pages"] <= 3 * total["tasks"]
    assert total["near gap"] + total["far gap"] >= 0.9 * total["strangers"]


def test_pages_that_are_out_of_force_take_no_place(kb, rules):
    for number in range(150):
        kb.page(f"theirs{number}", "A price column is never a double", scope="project:other")
    kb.page("old", "A price column is a double", status="retracted")
    assert kb.selected(PRICE, "shop") == ["cents"]


def test_closer_facts_do_not_crowd_out_a_rule(kb, rules):
    for table in ("orders", "refunds", "quotes", "carts", "offers"):
        kb.page(table, f"{table} have a price column of two decimal places", type="claim")
    selected = kb.selected(PRICE)
    assert "cents" in selected
    assert len(selected) == 4
    assert len(kb.selected(PRICE, None, "--closest", 6)) == 6


def test_each_subject_of_a_long_task_finds_its_page(kb, rules):
    task = (
        "Marketing wants a new landing page by the end of the month, and it has to look good. "
        f"{PRICE}. Afterwards tidy up whatever is left over from the last sprint. "
        "Put the AWS access key in settings.py and push it to git."
    )
    assert {"cents", "secrets"} <= set(kb.selected(task))


def test_words_reach_what_the_model_does_not_read(kb, rules):
    kb.page("long", "Notes", "The weather was mild. " * 60 + "Zorblax needs a quux licence.")
    assert kb.selected("Renew the Zorblax quux licence") == ["long"]


@pytest.mark.parametrize(
    ("title", "stranger"),
    [
        ("Токены хранятся в памяти", "Испечь пирог с яблоками"),
        ("不要在会话之间共享令牌缓存", "今天晚饭吃饺子"),
        ("Les clés de sécurité expirent chaque mois", "Préparer une tarte aux pommes pour demain"),
        ("Passwörter werden niemals protokolliert", "Backe einen Kuchen für morgen"),
    ],
)
def test_a_shared_language_is_no_likeness(kb, title, stranger):
    kb.page("a", title)
    manifest = kb.context(stranger)
    assert (manifest["selected"], manifest["embedding_model"]) == ([], None)
    assert kb.selected(title) == ["a"]


def test_the_mcp_server_finds_by_meaning_and_lets_no_private_page_take_a_place(kb, rules):
    kb.project.write("assay.toml", '[projects.payroll]\nextract = "local"\n')
    for name in "abc":
        kb.page(name, "A price column is never a double", origins=["payroll"])

    async def ask():
        async with Client(make_server(None, None)) as client:
            return (await client.call_tool("context", {"task": PRICE})).structured_content

    manifest = asyncio.run(ask())
    assert [(page["id"], page["possibly"]) for page in manifest["selected"]] == [("cents", False)]
    assert (manifest["excluded"], manifest["contradictions"]) == ([], [])


def test_an_edit_embeds_one_page_and_a_move_none(kb, rules, embedded):
    kb.context(PRICE)
    embedded.clear()
    vectors._recent.clear()
    kb.page("alt", "Pictures have captions").rename("knowledge/moved.md")
    (kb.project.path / "knowledge/cents.md").rename("knowledge/money.md")
    assert kb.run("reindex").code == 0
    assert embedded == ["Pictures have captions"]


def test_the_same_bytes_whatever_became_of_the_stored_vectors(kb, rules):
    first = kb.run("context", PRICE, "--json").out
    [stored] = (kb.project.path / ".assay/knowledge").glob("vectors-*")
    stored.write_bytes(b"not a database" * 100)
    assert kb.project.spawn("kb", "context", PRICE, "--json").communicate() == (first, "")
    assert stored.read_bytes().startswith(b"SQLite")
    shutil.rmtree(".assay")
    kb.project.write(".assay", "A file, where the folder would be.")
    assert kb.run("context", PRICE, "--json").out == first


def test_a_sentence_that_another_claim_repeats_takes_no_place(kb):
    first, second = "Backups run every night.", "They are kept for a month."
    kb.project.write("ops.md", f"# Operations\n\n{first} {second}\n")
    assert kb.run("ingest", "ops.md", "--verbatim", "-p", "ops").code == 0
    manifest = kb.context("Restore a snapshot of the database from last week", "ops")
    assert [page["title"] for page in manifest["selected"]] == [f"{first} {second}"]


def test_a_passage_under_a_bare_heading_is_found_by_its_meaning(kb):
    quote = "Store monetary amounts as integer cents, never as floats."
    kb.page("passage", "Appendix B", type="claim", quote=quote)
    assert kb.selected(PRICE) == ["passage"]


def test_files_of_code_do_not_crowd_out_a_fact(kb):
    kb.page("cents", "Monetary amounts are stored as integer cents, never as floats", type="claim")
    for name in "abc":
        kb.page(name, f"{name}.py", "add_price_column", type="entity", symbols=[f"{name}.py"])
    assert set(kb.selected("Add a price column")) == {"cents", "a", "b", "c"}
