"""Noticing which files changed, and writing their pages into the index."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from assay.core.encoding import to_json
from assay.core.errors import InputError
from assay.core.pages.record import ALWAYS, Page, folded
from assay.knowledge.store.base import KnowledgeBase, Stamps
from assay.knowledge.text.words import keys_of_symbol, stemmed, stems, words

if TYPE_CHECKING:
    from assay.knowledge.store.changes import FolderWatch

EMBEDDED_CHARACTERS = 800

_TABLES = ("stamps", "cards", "pages", "problems", "repeated", "scopes", "hooks", "stems")
_WORTH_WATCHING = 1000  # Files. Fewer are looked at in a few milliseconds.
_LONG_BODY = 60  # Distinct stems. A longer text holds many a word by chance.

_decode_stamps = msgspec.msgpack.Decoder(Stamps).decode


# For each large folder that this process has read: the edition it left, and a watch since.
_watched: dict[Path, tuple[str | None, "FolderWatch | None"]] = {}


def update(db: sqlite3.Connection, base: KnowledgeBase, *, rebuild: bool) -> None:
    left, watch = _watched.get(base.folder, (None, None))
    if watch and not rebuild and left == edition(db) and watch.is_quiet():
        return
    watch = None
    if _watched.pop(base.folder, None):  # A command reads once, and has no use for a watch.
        from assay.knowledge.store.changes import FolderWatch

        with suppress(OSError):
            watch = FolderWatch(base.folder)
    present = base.stamps()
    _store(db, base, present, rebuild)
    if base.has_files and len(present) >= _WORTH_WATCHING:
        _watched[base.folder] = edition(db), watch


def edition(db: sqlite3.Connection) -> str | None:
    """Changes whenever the index does."""
    try:
        return str(db.execute("SELECT edition FROM stamps").fetchall()[0][0])
    except (sqlite3.OperationalError, IndexError):
        return None


def _store(db: sqlite3.Connection, base: KnowledgeBase, present: Stamps, rebuild: bool) -> None:
    if not rebuild and all(present.values()) and _stored(db) == present:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Another process may have done the work while this one waited.
        stored = None if rebuild else _stored(db)
        if stored is None:
            _create_tables(db)
            stored = {}
        changed = [
            path for path, stamp in present.items() if not stamp or stored.get(path) != stamp
        ]
        for path in stored.keys() - present.keys():
            _remove(db, path)
        for path in sorted(changed):
            if path in stored:
                _remove(db, path)
            _add(db, base, path)
        _summarize(db, present)


def _stored(db: sqlite3.Connection) -> Stamps | None:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'stamps'").fetchall():
        return None
    try:
        return _decode_stamps(db.execute("SELECT files FROM stamps").fetchall()[0][0])
    except (msgspec.DecodeError, IndexError):
        return None


def _create_tables(db: sqlite3.Connection) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    # `executescript` would commit, and let a reader see an empty index.
    for statement in Path(__file__).with_name("index.sql").read_text("utf-8").split(";"):
        db.execute(statement)


def _remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM problems WHERE path = ?", (path,))
    for row in db.execute("SELECT number FROM cards WHERE path = ?", (path,)).fetchall():
        for table in ("cards", "pages", "hooks"):
            db.execute(f"DELETE FROM {table} WHERE number = ?", row)
        db.execute("DELETE FROM stems WHERE rowid = ?", row)


def _add(db: sqlite3.Connection, base: KnowledgeBase, path: str) -> None:
    try:
        page = base.read(path)
    except InputError as error:
        db.execute("INSERT INTO problems VALUES (?, ?)", (path, str(error)))
        return
    if page is None or page.status == "proposed":  # An agent may not even learn its id.
        return
    head = stems("\n".join((page.title, *page.triggers)))
    body = stems(f"{page.details}\n{page.quote or ''}")
    size = len({*head, *body})
    header = (page.id, folded(page.id), page.type, page.scope, page.status, page.review_by)
    text = embedded_text(page)
    # A file of code is found by its names. A repository has too many to embed.
    is_code = page.type == "entity" and page.symbols
    embedded = None if is_code else hashlib.sha256(text.encode()).hexdigest()[:24]
    number = db.execute(
        "INSERT INTO cards VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*header, bool(page.triggers), size, embedded, len(text) == EMBEDDED_CHARACTERS, path),
    ).lastrowid
    db.execute(
        "INSERT INTO pages VALUES (?, ?)", (number, to_json(structs.replace(page, extra={})))
    )
    db.execute(
        f"INSERT INTO stems (rowid, head, {'long_body' if size > _LONG_BODY else 'body'}) "
        "VALUES (?, ?, ?)",
        (number, " ".join(head), " ".join(body)),
    )
    db.executemany(
        "INSERT OR IGNORE INTO hooks VALUES (?, ?, ?, ?)", [(*h, number) for h in _keys_of(page)]
    )


def embedded_text(page: Page) -> str:
    # Under a bare label, such as a heading, the quote says what the page is about.
    quote = page.quote if page.quote and len(page.quote) > 1.5 * len(page.title) else ""
    return f"{page.title}\n{page.details or quote}".strip()[:EMBEDDED_CHARACTERS]


def trigger_stems(trigger: str) -> list[str]:
    """What a task must hold, in any order. Function words count only if there is nothing else."""
    return [ALWAYS] if trigger == ALWAYS else stems(trigger) or stemmed(words(trigger))


def _keys_of(page: Page) -> Iterator[tuple[str, str, str]]:
    for trigger in page.triggers:
        if needed := trigger_stems(trigger):
            yield "trigger", needed[0], trigger
    for symbol in page.symbols:
        for key in keys_of_symbol(symbol):
            yield "symbol", key, symbol
    for kind, ids in (("supersedes", page.supersedes), ("overrides", page.overrides)):
        yield from ((kind, folded(other), "") for other in ids)


def _summarize(db: sqlite3.Connection, present: Stamps) -> None:
    for table in ("stamps", "repeated", "scopes"):
        db.execute(f"DELETE FROM {table}")
    stamps = (os.urandom(8).hex(), msgspec.msgpack.encode(present))
    db.execute("INSERT INTO stamps VALUES (?, ?)", stamps)
    db.execute("INSERT INTO repeated SELECT key FROM cards GROUP BY key HAVING count(*) > 1")
    db.execute("INSERT INTO scopes SELECT scope, count(*) FROM cards GROUP BY scope")
