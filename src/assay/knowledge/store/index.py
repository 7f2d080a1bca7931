"""The index of a knowledge base: derived from its files, and brought up to date on opening."""

import hashlib
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from assay.core.encoding import digest, to_json, to_json_text
from assay.core.errors import AssayError
from assay.core.observer import Observer
from assay.core.pages.folder import FileProblem
from assay.core.pages.record import Page, folded
from assay.core.version import VERSION
from assay.knowledge.store import indexing
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.verdicts import Verdicts
from assay.ledger.database import make_state_dir
from assay.models.retrieval.obtaining import retrieval_embedder

if TYPE_CHECKING:
    from assay.knowledge.store.vectors import PageVectors

FORMAT = 3

Column = Literal["head", "body", "long_body"]
KeyKind = Literal["trigger", "symbol", "supersedes", "overrides"]

_BUSY_SECONDS = 120
_AMONG = "IN (SELECT value FROM json_each(?))"
# Those of the latest index, by its edition and model, for a process that is asked again and again.
_latest_vectors: dict[tuple[str | None, str], "PageVectors"] = {}
_embedding = threading.Lock()
_decode_page = msgspec.json.Decoder(Page).decode


class PageHeader(msgspec.Struct, frozen=True, gc=False):
    """Enough of a page to decide whether it is delivered."""

    number: int
    id: str
    key: str  # The id, folded.
    type: str
    scope: str
    status: str
    review_by: str | None
    has_triggers: bool
    size: int


_HEADER = ", ".join(PageHeader.__struct_fields__)


class KeyedPages(NamedTuple):
    key: str
    written: str
    numbers: list[int]


class Index:
    """One unchanging view of the pages. Get it from `open_index`."""

    def __init__(self, base: KnowledgeBase, db: sqlite3.Connection, observer: Observer) -> None:
        self.base = base
        self._db, self._observer = db, observer
        self.embedder = retrieval_embedder()
        self.scopes: dict[str, int] = dict(db.execute("SELECT * FROM scopes ORDER BY scope"))
        self.repeated = {key for (key,) in db.execute("SELECT key FROM repeated")}

    def __len__(self) -> int:
        return sum(self.scopes.values())

    def problems(self) -> list[FileProblem]:
        """The files that cannot be delivered: unreadable, or sharing their id."""
        rows = self._db.execute("SELECT path, message FROM problems")
        found = [FileProblem(*row) for row in rows]
        for key in self.repeated:
            found += FileProblem.of_repeats(self.all_with(key))
        return sorted(found)

    def holding(self, stems: str, column: Column | None = None) -> list[int]:
        """The numbers of the pages that hold these stems side by side."""
        query = f'{column}: "{stems}"' if column else f'"{stems}"'
        return self._numbers("stems WHERE stems MATCH ?", query)

    def active_in(self, scopes: Iterable[str]) -> list[int]:
        return self._numbers(f"cards WHERE scope {_AMONG} AND status = 'active'", _listed(scopes))

    def long_among(self, numbers: Iterable[int]) -> set[int]:
        """Those of which only the opening is embedded."""
        return set(self._numbers(f"cards WHERE number {_AMONG} AND is_long", _listed(numbers)))

    def _numbers(self, rows: str, value: str) -> list[int]:
        [listed] = self._db.execute(f"SELECT json_group_array(rowid) FROM {rows}", (value,))
        numbers: list[int] = msgspec.json.decode(listed[0])
        return numbers

    @cached_property
    def vectors(self) -> "PageVectors":
        """Needs an `embedder`, which it gives any page that is new or changed."""
        from assay.knowledge.store.vectors import load_vectors

        assert self.embedder
        key = (indexing.edition(self._db), self.embedder.identity)
        with _embedding:
            if key not in _latest_vectors:
                _latest_vectors.clear()
                _latest_vectors[key] = load_vectors(
                    state_file(self.base, "vectors", self.embedder.identity),
                    self._embedded(),
                    lambda number: indexing.embedded_text(self._page(number)),
                    self.embedder,
                    self._observer,
                )
            return _latest_vectors[key]

    def count_unembedded(self) -> int:
        """How many pages `vectors` would have to embed."""
        from assay.knowledge.store.vectors import count_missing

        assert self.embedder
        path = state_file(self.base, "vectors", self.embedder.identity)
        return count_missing(path, self._embedded(), self.embedder)

    def _embedded(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT number, embedded FROM cards WHERE embedded NOTNULL"))

    def vocabulary(self) -> set[str]:
        """Every stem that some page holds."""
        self._db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, stems, row)"
        )
        return {term for (term,) in self._db.execute("SELECT term FROM temp.terms")}

    def pages_by_key(self, kind: KeyKind, keys: Iterable[str] | None = None) -> list[KeyedPages]:
        among, values = ("", ()) if keys is None else (f"AND key {_AMONG}", (_listed(keys),))
        rows = self._db.execute(
            f"SELECT key, written, json_group_array(number) FROM hooks WHERE kind = ? {among} "
            "GROUP BY key, written ORDER BY key, written",
            (kind, *values),
        )
        return [
            KeyedPages(key, written, msgspec.json.decode(numbers)) for key, written, numbers in rows
        ]

    def dangling(self) -> list[tuple[str, str, str]]:
        """The path, kind and id of each `supersedes` or `overrides` that names no page."""
        return self._db.execute(
            "SELECT path, kind, hooks.key FROM hooks JOIN cards USING (number) "
            "WHERE kind IN ('supersedes', 'overrides') AND status = 'active' "
            "AND hooks.key NOT IN (SELECT key FROM cards) ORDER BY 1, 2, 3"
        ).fetchall()

    def headers(self, numbers: Iterable[int]) -> list[PageHeader]:
        select = f"SELECT {_HEADER} FROM cards WHERE number {_AMONG}"
        return [PageHeader(*row) for row in self._db.execute(select, (_listed(numbers),))]

    def headers_with(self, page_id: str) -> list[PageHeader]:
        select = f"SELECT {_HEADER} FROM cards WHERE key = ? ORDER BY path"
        key = folded(page_id).encode(errors="replace").decode()
        return [PageHeader(*row) for row in self._db.execute(select, (key,))]

    def page(self, header: PageHeader) -> Page:
        page = self._page(header.number)
        return self._verdicts.labelled(page) if page.extracted_by else page

    def _page(self, number: int) -> Page:
        select = "SELECT page FROM pages WHERE number = ?"
        return _decode_page(self._db.execute(select, (number,)).fetchone()[0])

    @cached_property
    def _verdicts(self) -> Verdicts:
        return Verdicts(self.base.config)

    def all_with(self, page_id: str) -> list[Page]:
        return [self.page(header) for header in self.headers_with(page_id)]

    def copy_to(self, other: sqlite3.Connection) -> None:
        self._db.backup(other)

    def digest(self) -> str:
        """Of all that is indexed. The same pages give the same digest, whatever their history."""
        total = hashlib.sha256(to_json(self.problems()))
        for query in (
            "SELECT path, page, head, body, long_body FROM cards JOIN pages USING (number) "
            "JOIN stems ON stems.rowid = number ORDER BY path",
            "SELECT path, kind, hooks.key, written FROM cards JOIN hooks USING (number) "
            "ORDER BY 1, 2, 3, 4",
        ):
            for row in self._db.execute(query):
                total.update(to_json(row))
        return total.hexdigest()


def _listed(values: Iterable[object]) -> str:
    return to_json_text(list(values))


def state_file(base: KnowledgeBase, kind: str, version: str) -> Path:
    """Another version has another file, so that none misreads or overwrites a newer one."""
    name = f"{kind}-{digest((version, ascii(base.folder.resolve())))[:16]}.sqlite"
    return base.config.state_dir / "knowledge" / name


@contextmanager
def open_index(
    base: KnowledgeBase, observer: Observer | None = None, *, rebuild: bool = False
) -> Iterator[Index]:
    """The index as the files now stand. Keep it open briefly: an update waits for readers."""
    path = state_file(base, f"index-{FORMAT}", VERSION)
    with closing(_connect(base, path, rebuild)) as db:
        try:
            db.execute("BEGIN")
            yield Index(base, db, observer or Observer())
        except sqlite3.DatabaseError as error:
            raise AssayError(
                f"Cannot read the index {path}: {error}. Run `assay kb reindex`."
            ) from None


def snapshot_of(base: KnowledgeBase, observer: Observer) -> Index:
    """A copy in memory, which later edits leave alone and which needs no closing."""
    copy = sqlite3.connect(":memory:", check_same_thread=False)
    with open_index(base) as index:
        index.copy_to(copy)
    snapshot = Index(base, copy, observer)
    weakref.finalize(snapshot, copy.close)
    return snapshot


def _connect(base: KnowledgeBase, path: Path, rebuild: bool) -> sqlite3.Connection:
    if base.folder.is_dir():
        try:
            make_state_dir(base.config.state_dir)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            try:
                return _updated(base, path, rebuild)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise
                path.unlink(missing_ok=True)  # It is damaged, and holds nothing of its own.
                return _updated(base, path, rebuild)
        except (OSError, sqlite3.DatabaseError) as error:
            if rebuild:
                raise AssayError(f"Cannot write the index {path}: {error}.") from None
    # In a read-only checkout, or on a full disk, the pages are still there to be read.
    return _updated(base, ":memory:", rebuild)


def _updated(base: KnowledgeBase, path: Path | str, rebuild: bool) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        indexing.update(db, base, rebuild=rebuild)
    except BaseException:
        db.close()
        raise
    return db
