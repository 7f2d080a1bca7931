import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.pages.record import Page
from assay.knowledge.promote import groups
from assay.knowledge.store import vectors as stored
from assay.knowledge.store.base import KnowledgeBase


@pytest.fixture
def lessons(kb, library, monkeypatch):
    monkeypatch.setattr(groups, "downloaded_embedder", lambda: None)
    kb.page("a", "Do not deploy on Fridays", scope="project:auth")
    kb.page("b", "Avoid releases just before the weekend", scope="project:shop")
    kb.page("c", "Hash passwords with argon2", scope="project:blog")


def test_one_lesson_in_wholly_different_words_is_one_group(library, lessons, by_meaning):
    library.qualify()
    library.says({"lesson": "", "kind": "pattern", "supporting": [], "opposing": []})
    assert library.kb("mine").json["groups"] == 1
    [call] = library.server.calls
    assert "Fridays" in call.prompt and "weekend" in call.prompt and "argon2" not in call.prompt


def test_without_an_embedding_model_the_gate_still_speaks_first(library, lessons, monkeypatch):
    def refuse(*_, **__):
        raise InputError("Add --yes to download it.")

    monkeypatch.setattr("assay.models.embeddings.open_embedder", refuse)
    assert "assay eval golden" in library.kb("mine").err
    library.qualify()
    ran = library.kb("mine")
    assert (ran.code, "--yes" in ran.err) == (2, True)


@pytest.fixture
def grouped(tmp_path, monkeypatch):
    def run(vectors, projects):
        embedder = SimpleNamespace(embed=lambda _: vectors, identity=str(tmp_path), dimensions=8)
        monkeypatch.setattr(groups, "downloaded_embedder", lambda: embedder)
        pages = [
            Page(id=name, type="claim", scope=f"project:{owner}", status="active", body=f"# {name}")
            for name, owner in zip("abcdefgh", projects, strict=True)
        ]
        base, session = KnowledgeBase(Config(root=tmp_path)), SimpleNamespace(observer=Observer())
        found = asyncio.run(groups.recurring(base, pages, session))
        return [[page.id for page in group] for group in found]

    return run


@pytest.mark.parametrize(("cosine", "paired"), [(0.25, [["a", "b"]]), (0.15, [])])
def test_a_weak_likeness_pairs_only_pages_that_are_each_others_nearest(grouped, cosine, paired):
    vectors = np.eye(8)
    vectors[1:3, 0] = cosine, cosine - 0.02
    assert grouped(vectors, projects="abcdefgh") == paired


def test_in_a_long_list_each_project_keeps_only_its_closest_pages(grouped):
    vectors = np.eye(8)
    vectors[1:, 0] = 0.8, 0.75, 0.4, 0.4, 0.4, 0.4, 0.36
    vectors[1:, 1:] *= np.sqrt(1 - vectors[1:, :1] ** 2)
    assert grouped(vectors, projects="xyyyyxxz")[0] == ["a", "b", "h", "c"]


def test_a_second_mining_embeds_only_what_is_new(kb, library, monkeypatch):
    texts, embedder = [], groups.downloaded_embedder()
    embed = embedder.embed
    embedder.embed = lambda new: texts.extend(new) or embed(new)
    monkeypatch.setattr(groups, "downloaded_embedder", lambda: embedder)
    library.qualify()
    for name, title in (("auth", "Hash passwords"), ("shop", "Round prices"), ("blog", "Add tags")):
        kb.page(name, title, scope=f"project:{name}")
        stored._recent.clear()
        assert library.kb("mine").code == 0
    assert sorted(texts) == ["Add tags", "Hash passwords", "Round prices"]
