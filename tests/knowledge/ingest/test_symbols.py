import sys

import pytest

from assay.knowledge.ingest.definitions import outline

CODE = {
    ".py": (
        '''import os
LIMIT = 3
counter = 0
@decorated
class Cache:
    size = 1
    async def get(self):
        """Reads one."""
        def inner(): pass
if os.name:
    def run(): pass
''',
        "variable LIMIT, class Cache, method Cache.get, function run",
    ),
    ".js": (
        """const Fs = require("fs");
export class Cache {
  /** Reads one. */
  get() { function inner() {} }
  put = () => 1;
}
export const run = async () => { const Local = 1; };
exports.stop = function () {};
""",
        "class Cache, method Cache.get, method Cache.put, function run, function stop",
    ),
    ".ts": (
        """export interface Store { has(key: string): boolean }
type Key = string;
enum Mode { A }
export abstract class Cache<T> {
  // Reads one.
  get(): T { return 1 as T; }
}
""",
        "interface Store, method Store.has, type Key, enum Mode, class Cache, method Cache.get",
    ),
    ".tsx": ("// Reads one.\nexport const View = () => <p>hi</p>;", "function View"),
    ".go": (
        """package cache
const Limit = 3
type Cache[K any] struct{ size int }
type Store interface { Has() bool }
// Reads one.
// And more.
func (c *Cache[K]) Get() int { var Local int; return Local }
func run() {}
""",
        "constant Limit, type Cache, type Store, method Store.Has, method Cache.Get, function run",
    ),
    ".rs": (
        """pub struct Cache<K> { size: K }
trait Store { fn has(&self); }
impl<K> Store for Cache<K> {
    /// Reads one.
    #[inline]
    fn has(&self) {}
}
mod util { pub fn run() {} }
""",
        "struct Cache, trait Store, method Store.has, method Cache.has, module util, "
        "function util.run",
    ),
}


@pytest.mark.parametrize("suffix", CODE)
def test_definitions(suffix):
    code, expected = CODE[suffix]
    found = outline(code, suffix)
    assert ", ".join(f"{each.kind} {each.name}" for each in found.definitions) == expected
    assert [each.summary for each in found.definitions if each.summary] == ["Reads one."]
    assert not found.has_errors


@pytest.fixture
def indexed(kb):
    kb.project.write("src/vault.py", "class TokenVault:\n    def get(self): pass\ndef run(): pass")
    kb.project.write("main.go", "package main\nfunc serve_all() {}")
    kb.project.write(".gitignore", "built/")
    for ignored in ("built/a.py", "node_modules/a/a.js", ".venv/a.py"):
        kb.project.write(ignored, "class Ignored: pass")
    report = kb.run("symbols", "-p", "auth", "--json").json
    assert (report["files"], report["symbols"], report["written"]) == (2, 4, 2)


def titles(kb, task):
    return [page["title"] for page in kb.context(task, "auth")["selected"]]


def test_a_task_finds_the_file_that_it_names(kb, indexed):
    long = " while the quarterly invoices, refunds and ledgers are reconciled overnight"
    for name in (
        "TokenVault",
        "TokenVault::get",
        "`run`",
        "run()",
        "vault.py:12",
        "/a/src/vault.py",
    ):
        assert titles(kb, f"Fix {name}{long}") == ["src/vault.py"], name
    for name in ("main.go", "app.serve_all"):
        assert titles(kb, f"Fix {name}{long}") == ["main.go"], name
    assert titles(kb, "Run the payroll and get the results") == []
    assert kb.run("lint").code == 0


def test_pages_follow_the_code_and_keep_a_persons_notes(kb, indexed):
    assert kb.run("symbols", "-p", "auth", "--json").json["unchanged"] == 2
    [page] = (kb.project.path / "knowledge").rglob("*vault*")
    page.write_text(page.read_text() + "\nAsk Ops before a change.\n")
    many = "".join(f"def step_{number}(): pass\n" for number in range(50))
    kb.project.write("src/vault.py", many + "def broken(:")
    (kb.project.path / "main.go").unlink()
    assert kb.run("symbols", "src", "-p", "auth", "--json").json["stale"] == 0
    report = kb.run("symbols", "-p", "auth", "--json").json
    assert (report["stale"], report["partial"]) == (1, ["src/vault.py"])
    text = kb.context("Fix step_40", "auth")["text"]
    assert "`step_40` (function, L41-L41)" in text
    assert "step_39" not in text
    assert "Ask Ops" in text
    assert titles(kb, "Fix serve_all") == []


def test_files_that_only_share_words_with_a_task_are_few(kb):
    for number in range(8):
        kb.project.write(f"m{number}.py", "def rotate_token(): pass")
    kb.run("symbols", "-p", "auth")
    assert len(titles(kb, "Rotate the token")) == 5
    assert len(titles(kb, "Fix rotate_token")) == 8


def test_private_code_stays_private_under_another_name(kb, indexed):
    kb.project.write("assay.toml", '[projects.auth]\nextract = "local"')
    kb.run("symbols", "-p", "shop")
    assert kb.context("Fix TokenVault", "shop")["local_only"] is True


def test_no_code_is_not_a_success(kb):
    assert kb.run("symbols").code == 4


def test_the_missing_extra_is_named(kb, monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    for module in ("definitions", "symbols"):
        monkeypatch.delitem(sys.modules, f"assay.knowledge.ingest.{module}", raising=False)
    ran = kb.run("symbols")
    assert ran.code == 2
    assert "assay-llm[symbols]" in ran.err
