import pytest

from assay.core.config import load_config
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index


@pytest.fixture
def pages(kb):
    kb.page("bus", "Tokens are sold at the kiosk")
    kb.page("login", "Tokens prove a sign-in, and replace the password after authentication")
    kb.page("unrelated", "Credentials identify an account")


TASK = "Check the OAuth tokens"


def test_nearness_reorders_within_a_tier(kb, pages):
    kb.page("ours", "Tokens are short", scope="project:auth")

    def nearness(task, pages):
        return [float(page.id == "login") for page in pages]

    with open_index(KnowledgeBase(load_config())) as index:
        manifest = manifest_from(index, TASK, Audience(project="auth"), reranker=nearness)
    assert kb.selected(TASK, "auth") == ["ours", "bus", "login"]
    assert [page.id for page in manifest.selected] == ["ours", "login", "bus"]


@pytest.mark.live
def test_real_embeddings_add_and_drop_no_page(kb, pages, real_model):
    real_model("embedded")  # Skips where no model may be fetched.
    assert kb.selected(TASK) == ["bus", "login"]
    manifest = kb.context(TASK, None, "--rerank", "--yes")
    assert manifest["rerank"] == "on"
    order = [page["id"] for page in manifest["selected"]]
    print(order)
    assert sorted(order) == ["bus", "login"]
