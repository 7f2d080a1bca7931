import shutil
import sys

import pytest

from assay.knowledge.store import indexing
from assay.knowledge.store.base import KnowledgeBase

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of changes")


@pytest.fixture
def scans(kb, monkeypatch):
    """Of a base that this process has read twice, and so watches."""
    monkeypatch.setattr(indexing, "_WORTH_WATCHING", 1)
    kb.page("a", "Tokens rotate", file="inner/a")
    assert kb.selected("tokens") == kb.selected("tokens") == ["a"]
    calls, stamps = [], KnowledgeBase.stamps
    monkeypatch.setattr(KnowledgeBase, "stamps", lambda base: calls.append(1) or stamps(base))
    return calls


def test_a_quiet_folder_is_not_read_and_each_change_is_seen_at_once(kb, scans):
    assert (kb.selected("tokens"), scans) == (["a"], [])
    kb.page("a", "Badges rotate", file="inner/a")
    assert kb.selected("tokens") == []
    new = kb.page("b", "Tokens last", file="inner/new/b")
    assert kb.selected("tokens") == ["b"]
    new.unlink()
    assert kb.selected("tokens") == []


def test_a_lost_index_and_a_folder_put_in_its_place_are_noticed(kb, scans):
    shutil.rmtree(".assay")
    assert kb.selected("tokens") == ["a"]
    (kb.project.path / "knowledge").rename("old")
    kb.page("c", "Tokens last")
    assert kb.selected("tokens") == ["c"]


def test_a_page_behind_a_link_is_still_looked_at(kb, scans):
    outside = kb.page("b", "Tokens last").rename(kb.project.path / "b.md")
    (kb.project.path / "knowledge/b.md").symlink_to(outside)
    assert sorted(kb.selected("tokens")) == ["a", "b"]
    outside.write_text(outside.read_text().replace("Tokens", "Badges"))
    assert kb.selected("tokens") == ["a"]
