import os
import random
import subprocess
import sys

from assay.core.config import load_config
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index


def test_an_edit_is_noticed_though_size_and_time_are_kept(kb):
    path = kb.page("a", "Tokens rotate")
    assert kb.selected("tokens") == ["a"]
    before = path.stat()
    kb.page("a", "Badges rotate")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (kb.selected("tokens"), kb.selected("badges")) == ([], ["a"])


def test_an_index_kept_up_equals_one_rebuilt(kb):
    choose, digests = random.Random(1), set()
    base = KnowledgeBase(load_config())
    for _ in range(40):
        name, other, file = choose.choices("abcd", k=3)
        path = kb.page(name, f"Rule {other}", file=file, triggers=[other], supersedes=[other])
        if (fate := choose.random()) < 0.2:
            path.unlink()
        elif fate < 0.4:
            path.write_text("broken")
        with open_index(base) as index:
            kept_up = index.digest()
        if fate > 0.7:
            assert kb.run("reindex", "--json").json["digest"] == kept_up
            digests.add(kept_up)
    assert len(digests) > 5


def test_a_damaged_index_is_rebuilt(kb):
    kb.page("a", "Tokens rotate")
    kb.context("tokens")
    [index] = (kb.project.path / ".assay/knowledge").iterdir()
    index.write_bytes(b"not a database" * 100)
    assert kb.selected("tokens") == ["a"]
    assert index.read_bytes().startswith(b"SQLite")


def test_pages_are_read_where_no_state_can_be_written(kb):
    kb.page("a", "Tokens rotate")
    kb.project.write(".assay", "A file, where the folder would be.")
    assert kb.selected("tokens") == ["a"]
    assert "Cannot write the index" in kb.run("reindex").err
    assert "Cannot store a receipt" in kb.run("context", "tokens", "--receipt").err


def test_several_processes_build_one_index(kb):
    for number in range(200):
        kb.page(f"p{number}", "Tokens rotate")
    children = [kb.project.spawn("kb", "context", "tokens", "--json") for _ in range(3)]
    assert {child.communicate() for child in children} == {
        (kb.run("context", "tokens", "--json").out, "")
    }


def test_an_unchanged_base_is_read_without_heavy_imports(kb):
    kb.page("a", "Tokens rotate")
    argv = [sys.executable, "-X", "importtime", "-m", "assay", "kb", "context", "tokens"]

    def imported():
        lines = subprocess.run(argv, capture_output=True, text=True, check=True).stderr.split("\n")
        return {line.rpartition("|")[2].strip() for line in lines}

    assert "yaml" in imported()
    assert not imported() & {"yaml", "asyncio", "aiohttp", "numpy", "rich"}
