"""Taking copies of files, and keeping their claims in step with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs
from rapidfuzz.distance import OSA

from assay.core.errors import InputError
from assay.core.files.documents import documents_in
from assay.core.observer import Observer
from assay.core.pages.captures import SourceRecord, read_source
from assay.core.pages.record import folded, scope_of
from assay.knowledge.ingest.claims import Claims, withdraw_summaries
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.runtime.privacy.owners import Owners

MAX_FILES = 20_000


@dataclass(frozen=True)
class SourceFile:
    name: str
    text: str
    private_to: set[str]  # The private projects whose text it is.
    was_named: bool  # By the user, rather than found in a folder.


class Captured(Struct, frozen=True):
    source: str
    digest: str
    state: Literal["new", "changed", "unchanged", "gone"]


@dataclass
class Capture:
    """Making one reads the files and writes nothing, so a bad one stops it all. Then `store`."""

    base: KnowledgeBase
    paths: Sequence[Path]
    project: str | None
    observer: Observer
    captured: list[Captured] = field(default_factory=list, init=False)
    skipped: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.scope = scope_of(self.project)
        self.sources = Sources(self.base)
        self.claims = Claims(self.base, self.sources)
        self._owners = Owners(self.base.config, self.base)
        self._privacy = self._owners.privacy
        self.documents = self._read_all()
        self._refuse_misspelt_project()

    def store(self) -> list[SourceRecord]:
        """The source of each document, in order."""
        stored = []
        for document in self.documents:
            before = self.sources.get(self.scope, document.name)
            source = self.sources.keep(
                self.scope, document.name, document.text, document.private_to
            )
            state: Any = "changed" if before and before.digest != source.digest else "unchanged"
            self.captured.append(Captured(source.name, source.digest, state if before else "new"))
            self.claims.follow(source, document.text)
            stored.append(source)
        for source in (gone := self._gone()):
            self.captured.append(Captured(source.name, source.digest, "gone"))
            self.claims.follow(source, None)
        # Not only those that went stale just now: an earlier capture may have been killed here.
        stale = [c.id for s in (*stored, *gone) for c in self.claims.of(s) if c.status == "stale"]
        self.claims.changes.stale += withdraw_summaries(self.base, stale)
        return stored

    def document(self) -> dict[str, Any]:
        changes = structs.asdict(self.claims.changes)
        return {"sources": self.captured, "skipped": self.skipped, **changes}

    def _read_all(self) -> list[SourceFile]:
        documents: dict[str, SourceFile] = {}
        for path in self.paths:
            if not path.is_dir():
                document = self._read(path, was_named=True)
                documents[document.name] = document
                continue
            for found in documents_in(path, [self.base.folder, self.base.config.state_dir]):
                try:
                    document = self._read(found, was_named=False)
                    documents.setdefault(document.name, document)
                except InputError as error:
                    self.skipped.append(str(error))
                    self.observer.notice(f"Skipped: {error}")
                if len(documents) > MAX_FILES:
                    raise InputError(f"{path} has over {MAX_FILES:,} documents. Name a part of it.")
        if not documents and not self._gone():
            raise InputError(
                f"There are no documents in {', '.join(map(str, self.paths))}. A folder is "
                "searched for .md, .mdx, .rst, .adoc and .txt files that git does not ignore."
            )
        return list(documents.values())

    def _read(self, path: Path, *, was_named: bool) -> SourceFile:
        name, text = self.sources.name_of(path), read_source(path)
        if not name.isprintable():
            raise InputError(f"The name {name!a} cannot be written in a page. Rename the file.")
        confinement = self._privacy.of_projects([self.project]) | self._owners.of_file(path, text)
        return SourceFile(name, text, set(confinement.projects), was_named)

    def _gone(self) -> list[SourceRecord]:
        """What was captured from the named folders, and is no longer there."""
        folders = [path.resolve() for path in self.paths if path.is_dir()]
        return [
            source
            for source in self.sources.all()
            if source.scope == self.scope
            and not (file := (self.sources.root / source.name).resolve()).exists()
            and any(folder in file.parents for folder in folders)
        ]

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
