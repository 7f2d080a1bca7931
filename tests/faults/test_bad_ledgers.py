"""A ledger that is newer, foreign or damaged is refused by every command, and left as it is."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from assay.core.errors import LedgerError
from assay.ledger import integrity
from assay.ledger.database import Ledger

from .campaign import IS_FULL, seeded

PAGE = 4096
MODEL = "--model ollama:fake"
COMMANDS = [
    *("run suite.yaml", "run suite.yaml --resume", "regrade", "runs", "show", "export", "report"),
    *("compare previous latest", "watch suite.yaml --cycles 1", "trend", "prune"),
    *("baseline list", "baseline accept", "ask skill.md Ada", "precook skill.md"),
    f"solve graph-audit data/corpus.txt --dir job {MODEL}",
    f"critique skill.md --criterion Short {MODEL}",
    f"agent Look. --workspace data {MODEL}",
    f"kb ingest skill.md {MODEL}",
    f"kb ask Why? {MODEL}",
    f"eval golden {MODEL}",
    "models qualify ollama:fake --role judge",
]


def execute(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def spoil_a_page_that_no_listing_reads(path):
    [(page,)] = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'events_of_sample'")
    overwrite(path, (page - 1) * PAGE, b"garbage!" * (PAGE // 8))


def replace_with_foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE runs (mine)")


def with_a_killed_writers_log(harm):
    def leave_a_log(path):
        harm(path)
        log = integrity.beside(path, "wal")
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute("UPDATE runs SET plan = 'in the log'")
            kept = {file: file.read_bytes() for file in (path, log)}
        for file, content in kept.items():
            file.write_bytes(content)

    return leave_a_log


def make_newer(path):
    execute(path, "PRAGMA user_version = 999")


def cut(length):
    return lambda path: path.write_bytes(path.read_bytes()[:length])


HARMS = {
    "newer": (make_newer, "newer Assay"),
    "newer, with a log": (with_a_killed_writers_log(make_newer), "newer Assay"),
    "foreign": (replace_with_foreign, "not an Assay ledger"),
    "garbage": (lambda path: path.write_bytes(b"garbage" * 1000), "is damaged"),
    "emptied": (cut(0), "is damaged"),
    "cut in its header": (cut(50), "is damaged"),
    "cut by a page": (cut(-PAGE), "is damaged"),
    "cut by a byte": (cut(-1), "is damaged"),
    "a bad page": (spoil_a_page_that_no_listing_reads, "is damaged"),
    "a bad page, with a log": (
        with_a_killed_writers_log(spoil_a_page_that_no_listing_reads),
        "is damaged",
    ),
}


@pytest.fixture
def ledger(project, server):
    project.write("skill.md", "---\nname: hi\nmodel: ollama:fake\ntest_input: A\n---\n{{ input }}")
    project.assay("solve", "generate", "data", "--cases", 1)
    project.run(cases=[{"id": f"c{n}"} for n in range(40)])
    server.calls.clear()
    return project.path / ".assay/ledger.sqlite"


def contents(ledger):
    """All but the log's index, which SQLite rebuilds in order to read."""
    files = ledger.parent.glob(f"{ledger.name}*")
    return {file.name: file.read_bytes() for file in files if not file.name.endswith("-shm")}


@pytest.mark.parametrize("harm", HARMS)
def test_every_command_refuses_it_untouched(project, server, ledger, harm):
    spoil, words = HARMS[harm]
    spoil(ledger)
    before = contents(ledger)
    for command in COMMANDS:
        ran = project.assay(*command.split())
        assert (command, ran.code, words in ran.err) == (command, 3, True), ran.err
    assert words in project.assay("status", "--json").json["ledger_error"]
    assert (contents(ledger), server.calls) == (before, [])


def test_a_damaged_checkpoint_is_refused_untouched(project, ledger):
    checkpoint = project.path / "job/checkpoint/ledger.sqlite"
    checkpoint.parent.mkdir(parents=True)
    spoil_a_page_that_no_listing_reads(shutil.copy(ledger, checkpoint))
    before = contents(checkpoint)
    ran = project.assay(*f"solve graph-audit data/corpus.txt --dir job {MODEL}".split())
    assert (ran.code, "is damaged" in ran.err, contents(checkpoint)) == (3, True, before)


def test_a_large_ledger_is_read_through_only_after_something_else_wrote_to_it(
    ledger, monkeypatch, wait_until
):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(integrity, "ALWAYS_READ_BYTES", 0)
    monkeypatch.setattr(sqlite3, "connect", traced)
    for _ in range(3):
        with Ledger(ledger.parent) as opened, opened.transaction() as db:
            db.execute("UPDATE runs SET plan = plan || '.'")
    assert sum(statement.startswith("PRAGMA integrity_check") for statement in statements) == 1
    sealed_at = ledger.stat().st_mtime_ns
    # File times move in ticks, and the next one may not have come.
    wait_until(lambda: ledger.touch() or ledger.stat().st_mtime_ns != sealed_at)
    spoil_a_page_that_no_listing_reads(ledger)
    with pytest.raises(LedgerError, match="is damaged"):
        Ledger(ledger.parent)


def test_a_log_left_by_a_removed_ledger_does_not_enter_the_new_one(project, ledger):
    with_a_killed_writers_log(lambda _: None)(ledger)
    ledger.unlink()
    assert project.run().code == 0
    assert len(project.assay("runs", "--json").json["runs"]) == 1


def test_garbage_anywhere_gives_no_traceback(project, ledger):
    rng, sound, refused = seeded("bytes"), ledger.read_bytes(), 0
    used = [offset for offset, byte in enumerate(sound) if byte]
    for _ in range(1000 if IS_FULL else 40):
        ledger.write_bytes(sound)
        overwrite(ledger, rng.choice(used), rng.randbytes(rng.choice([64, 512])))
        before = contents(ledger)
        for command in ("runs", "export", "trend", "show"):
            ran = project.assay(command)
            refused += "is damaged" in ran.err
        assert contents(ledger) == before
    assert refused
