"""Taking copies of files, web pages and commits, and keeping their claims in step with them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs
from rapidfuzz.distance import OSA

from assay.core.encoding import count_of
from assay.core.errors import InputError
from assay.core.files.documents import documents_in
from assay.core.observer import Observer
from assay.core.pages.captures import SourceRecord, is_file_name
from assay.core.pages.record import Page, folded, scope_of
from assay.core.sources.reading import known_source_in, refuse_unread_kind, source_in
from assay.core.sources.text import SourceText, Stretch
from assay.knowledge.ingest.claims import Claims, withdraw_summaries
from assay.knowledge.ingest.history import read_history
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.runtime.privacy.owners import Owners

MAX_FILES = 20_000
COMMITS = 500

_URL = re.compile(r"https?://", re.IGNORECASE)
_KINDS_SHOWN = 8
_OF_A_RULE = ("id", "type", "title", "source", "locator", "quote")


@dataclass(frozen=True)
class SourceFile:
    name: str
    text: str
    private_to: set[str]  # The private projects whose text it is.
    was_named: bool  # By the user, rather than found in a folder.
    stretches: Sequence[Stretch] = ()


class Captured(Struct, frozen=True):
    source: str
    digest: str
    state: Literal["new", "changed", "unchanged", "gone"]


@dataclass
class Capture:
    """Making one reads the files and writes nothing, so a bad one stops it all. Then `store`."""

    base: KnowledgeBase
    paths: Sequence[Path | str]  # A text may be a URL.
    project: str | None
    observer: Observer
    repository: Path | None = None
    commits: int = COMMITS
    captured: list[Captured] = field(default_factory=list, init=False)
    skipped: list[str] = field(default_factory=list, init=False)
    proposed: list[Page] = field(default_factory=list, init=False)  # New rules, for review.
    # Counts of what holds no knowledge: files by their suffix, and the rest by its kind.
    other_files: Counter[str] = field(default_factory=Counter, init=False)
    left_out: Counter[str] = field(default_factory=Counter, init=False)

    def __post_init__(self) -> None:
        self.scope = scope_of(self.project)
        self.sources = Sources(self.base)
        self.claims = Claims(self.base, self.sources)
        self._owners = Owners(self.base.config, self.base)
        self._privacy = self._owners.privacy
        self._known = [source for source in self.sources.all() if source.scope == self.scope]
        self._gone: dict[str, SourceRecord] = {}
        self._found: dict[str, SourceFile] = {}
        self.documents = self._read_all()
        self._refuse_misspelt_project()

    def store(self) -> list[SourceRecord]:
        """The source of each document, in order."""
        stored = []
        for document in self.documents:
            before = self.sources.get(self.scope, document.name)
            source = self.sources.keep(
                self.scope, document.name, document.text, document.private_to, document.stretches
            )
            state: Any = "changed" if before and before.digest != source.digest else "unchanged"
            self.captured.append(Captured(source.name, source.digest, state if before else "new"))
            self.claims.follow(source, document.text)
            stored.append(source)
        for source in (gone := [s for name, s in self._gone.items() if name not in self._found]):
            self.captured.append(Captured(source.name, source.digest, "gone"))
            self.claims.follow(source, None)
        # Not only those that went stale just now: an earlier capture may have been killed here.
        stale = [c.id for s in (*stored, *gone) for c in self.claims.of(s) if c.status == "stale"]
        self.claims.changes.stale += withdraw_summaries(self.base, stale)
        return stored

    def document(self) -> dict[str, Any]:
        changes = structs.asdict(self.claims.changes)
        unread = {"other_files": dict(self.other_files), "left_out": dict(+self.left_out)}
        rules = [{key: getattr(page, key) for key in _OF_A_RULE} for page in self.proposed]
        return {
            "sources": self.captured,
            "proposed": rules,
            "skipped": self.skipped,
            **unread,
            **changes,
        }

    def _read_all(self) -> list[SourceFile]:
        for path in self.paths:
            if isinstance(path, str) and _URL.match(path):
                self._read_url(path)
            elif Path(path).is_dir():
                self._read_folder(Path(path))
            else:
                self._add_file(Path(path), source_in(Path(path)), was_named=True)
        if self.repository:
            self._read_commits(self.repository)
        self._tell_what_was_not_read()
        if not self._found and not self._gone:
            named = ", ".join(map(str, self.paths)) or self.repository
            raise InputError(
                f"There are no documents in {named}. A folder is searched for Markdown, text, PDF, "
                "Word, HTML, notebooks and exports of chats or issues that git does not ignore."
            )
        return list(self._found.values())

    def _read_folder(self, folder: Path) -> None:
        links: list[Path] = []
        ours = [self.base.folder, self.base.config.state_dir]
        for file in documents_in(folder, ours, lambda _: True, links):
            try:
                if source := known_source_in(file):
                    self._add_file(file, source, was_named=False)
                else:
                    refuse_unread_kind(file)
                    self.other_files[file.suffix.lower() or "no suffix"] += 1
            except InputError as error:
                self.skipped.append(str(error))
                self.observer.notice(f"Skipped: {error}")
            if len(self._found) > MAX_FILES:
                raise InputError(f"{folder} has over {MAX_FILES:,} documents. Name a part of it.")
        self.left_out["symbolic link"] += len(links)
        for known in (known for known in self._known if is_file_name(known.name)):
            file = (self.sources.root / known.name).resolve()
            if folder.resolve() in file.parents and not file.exists():
                self._gone[known.name] = known

    def _read_url(self, url: str) -> None:
        from assay.knowledge.ingest.web import PageGone, name_of_url, read_url

        name = name_of_url(url)
        try:
            self._add(name, read_url(url), was_named=True)
        except PageGone:
            if not (known := self.sources.get(self.scope, name)):
                raise
            self._gone[name] = known

    def _read_commits(self, repository: Path) -> None:
        history = read_history(repository, self.sources.root, self.commits)
        if not self.paths and repository.resolve() != Path.cwd():  # As in `--git docs`.
            self.observer.notice(
                f"Only the commits of {repository} are read. For its documents too, name it "
                "before --git."
            )
        for name, message in history.messages.items():
            self._add(name, SourceText(message.split("\n")), was_named=False)
        self.left_out.update(history.left_out)
        self._gone |= {
            known.name: known for known in self._known if history.has_dropped(known.name)
        }

    def _add_file(self, path: Path, source: SourceText, *, was_named: bool) -> None:
        self._add(self.sources.name_of(path), source, was_named=was_named, path=path)

    def _add(
        self, name: str, source: SourceText, *, was_named: bool, path: Path | None = None
    ) -> None:
        if not name.isprintable():
            raise InputError(f"The name {name!a} cannot be written in a page. Rename the file.")
        if name in self._found and not was_named:
            return
        text = source.text
        owners = self._owners.of_file(path, text) if path else self._owners.of_source(name, text)
        private_to = set((self._privacy.of_projects([self.project]) | owners).projects)
        self._found[name] = SourceFile(name, text, private_to, was_named, source.stretches)
        self.left_out.update(source.left_out)

    def _tell_what_was_not_read(self) -> None:
        if files := self.other_files:
            kinds = [f"{kind} ({count:,})" for kind, count in files.most_common(_KINDS_SHOWN)]
            more = ", and others" if len(files) > _KINDS_SHOWN else ""
            self.observer.notice(f"Not documents, so not read: {', '.join(kinds)}{more}.")
        if left_out := +self.left_out:
            counts = ", ".join(count_of(count, kind) for kind, count in left_out.items())
            advice = " --commits N reads further back." if "older commit" in left_out else ""
            self.observer.notice(f"Left out: {counts}.{advice}")

    def _refuse_misspelt_project(self) -> None:
        """A misspelt private project would be taken for a new, public one."""
        name = folded(self.project or "")
        if name in self._privacy.projects or any(page.project == name for page in self.base):
            return
        # Names that differ only in a last letter or figure, like team-a and team-b, are a series.
        meant = [
            other
            for other in self._privacy.projects
            if self._privacy.is_private(other) and OSA.distance(name, other) == 1
            if name[:-1] not in (other, other[:-1])
        ]
        if meant:
            raise InputError(
                f"Did you mean the private project {meant[0]!r}? If {name!r} is another one, "
                f"add [projects.{name}] to assay.toml."
            )
