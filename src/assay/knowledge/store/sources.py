"""Keeping captured copies of sources, and the text that a claim's locator refers to."""

from functools import cached_property
from pathlib import Path

from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.versioned import write_versioned
from assay.core.files.writing import replacing
from assay.core.pages.captures import (
    DIGEST,
    RECORD_NAME,
    SourceRecord,
    name_of,
    read_record,
    record_paths,
    text_digest,
    text_or_none,
)
from assay.core.pages.folder import FileProblem
from assay.core.pages.record import SOURCES_FOLDER, Page, capture_folder
from assay.knowledge.store.base import KnowledgeBase
from assay.runtime.quotes.finding import Locator


class Sources:
    def __init__(self, base: KnowledgeBase) -> None:
        self.root = base.config.root
        self.folder = base.folder / SOURCES_FOLDER
        self._texts: dict[Path, str] = {}

    def all(self) -> list[SourceRecord]:
        return list(self._records.values())

    def get(self, scope: str, name: str) -> SourceRecord | None:
        return self._records.get((scope, name))

    def name_of(self, path: Path) -> str:
        return name_of(path, self.root)

    def keep(self, scope: str, name: str, text: str, origins: set[str]) -> SourceRecord:
        """Make `text` the latest version. Nothing is written if it already is."""
        latest, before = text_digest(text), self.get(scope, name)
        older = [version for version in (before.versions if before else ()) if version != latest]
        source = SourceRecord(name=name, scope=scope, versions=(*older, latest))
        origins = (origins | (before.projects if before else set())) - source.projects
        source = structs.replace(source, origins=tuple(sorted(origins)))
        if self.copy(source, latest) is None:
            with replacing(self._copy_path(source, latest)) as file:
                file.write(text)
        if source != before:
            write_versioned(self._home(source) / RECORD_NAME, source)
            self._records[scope, name] = source
        return source

    def copy(self, source: SourceRecord, version: str) -> str | None:
        """One captured version. None if it is missing, or no longer has its digest."""
        if not DIGEST.fullmatch(version):
            return None
        path = self._copy_path(source, version)
        if path not in self._texts:
            text = text_or_none(path)
            if text is None or text_digest(text) != version:
                return None
            self._texts[path] = text
        return self._texts[path]

    def current(self, name: str) -> str | None:
        """The file as it is now, if it is there."""
        return text_or_none(self.root / name)

    def text_of(self, claim: Page) -> str | None:
        """The text in which a claim's locator is counted.

        That is the captured version that the claim names. One written by hand names none, and
        refers to the file itself, or to its latest capture once the file is gone.
        """
        if not claim.source:
            return None
        # A person may have moved the claim to another scope than its source's.
        captures = [source for source in self._records.values() if source.name == claim.source]
        now = None if claim.source_digest else self.current(claim.source)
        if now is not None:
            return now
        copies = (self.copy(source, claim.source_digest or source.digest) for source in captures)
        return next(filter(None, copies), None)

    def flaw_in(self, claim: Page) -> str | None:
        """Why a claim's proof does not hold, or None if its quote stands at its locator."""
        if not (claim.source and claim.quote and claim.locator):
            return "It lacks a source, a quote or a locator."
        if not (locator := Locator.parse(claim.locator)):
            return f"{claim.locator!r} is not a locator. Write it like L12-L15."
        if (text := self.text_of(claim)) is None:
            return f"The text of {claim.source} is missing or was altered. Capture it again."
        if not locator.holds(claim.quote, text):
            return f"Its quote is not at {locator} of {claim.source}."
        return None

    def problems(self) -> list[FileProblem]:
        """Records that cannot be read, and copies that are missing or were altered."""
        found: list[tuple[Path, str]] = []
        for path in record_paths(self.folder.parent):
            try:
                source = read_record(path)
            except InputError as error:
                found.append((path, str(error)))
                continue
            for version in source.versions:
                if self.copy(source, version) is None:
                    copy = self._copy_path(source, version)
                    found.append((copy, f"{copy}: This copy of {source.name} is lost or altered."))
        base = self.folder.parent
        return [
            FileProblem(name := path.relative_to(base).as_posix(), message.replace(str(path), name))
            for path, message in found
        ]

    @cached_property
    def _records(self) -> dict[tuple[str, str], SourceRecord]:
        records = map(read_record, record_paths(self.folder.parent))
        return {(source.scope, source.name): source for source in records}

    def _home(self, source: SourceRecord) -> Path:
        return self.folder.parent / capture_folder(source.scope, source.name)

    def _copy_path(self, source: SourceRecord, version: str) -> Path:
        return self._home(source) / f"{version}.txt"
