"""Keeping captured copies of sources, and the text that a claim's locator refers to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.writing import replacing, write_json_file
from assay.core.pages.captures import (
    DIGEST,
    RECORD_NAME,
    SourceRecord,
    is_file_name,
    name_of,
    read_record,
    record_paths,
    text_digest,
    text_or_none,
)
from assay.core.pages.folder import FileProblem
from assay.core.pages.record import SOURCES_FOLDER, Page, capture_folder
from assay.core.sources.text import Stretch, place_of
from assay.knowledge.store.base import KnowledgeBase
from assay.runtime.quotes.finding import IN_COPY, Locator


class Sources:
    def __init__(self, base: KnowledgeBase) -> None:
        self.root = base.config.root
        self.folder = base.folder / SOURCES_FOLDER
        self._texts: dict[Path, str] = {}
        self._stretches: dict[Path, list[Stretch]] = {}

    def all(self) -> list[SourceRecord]:
        return list(self._records.values())

    def get(self, scope: str, name: str) -> SourceRecord | None:
        return self._records.get((scope, name))

    def name_of(self, path: Path) -> str:
        return name_of(path, self.root)

    def keep(
        self, scope: str, name: str, text: str, origins: set[str], stretches: Sequence[Stretch] = ()
    ) -> SourceRecord:
        """Make `text` the latest version. Nothing is written if it already is."""
        latest, before = text_digest(text), self.get(scope, name)
        older = [version for version in (before.versions if before else ()) if version != latest]
        source = SourceRecord(name=name, scope=scope, versions=(*older, latest))
        origins = (origins | (before.projects if before else set())) - source.projects
        source = structs.replace(source, origins=tuple(sorted(origins)))
        if self.copy(source, latest) is None:
            with replacing(self._copy_path(source, latest)) as file:
                file.write(text)
        if list(stretches) != self._stretches_of(path := self._stretches_path(source)):
            with replacing(path) as file:
                file.write(msgspec.json.encode(stretches).decode() + "\n")
            self._stretches[path] = list(stretches)
        if source != before:
            write_json_file(self._home(source) / RECORD_NAME, source)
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
        """The file as it would be captured now, if it is there."""
        from assay.core.sources.reading import source_text_or_none

        return source_text_or_none(self.root / name) if is_file_name(name) else None

    def locator(self, source: SourceRecord, lines: Locator) -> str:
        """For lines of the latest version. If that was converted, their true place comes first."""
        stretches = self._stretches_of(self._stretches_path(source))
        place = place_of(stretches, lines.first, lines.last) if stretches else ""
        return f"{place}{IN_COPY}{lines}" if place not in ("", str(lines)) else str(lines)

    def _stretches_of(self, path: Path) -> list[Stretch]:
        if path not in self._stretches:
            self._stretches[path] = []
            with suppress(OSError, msgspec.DecodeError):  # The next capture writes them again.
                self._stretches[path] = msgspec.json.decode(path.read_bytes(), type=list[Stretch])
        return self._stretches[path]

    def text_of(self, claim: Page) -> str | None:
        """The text in which a claim's locator is counted.

        That is the captured version that the claim names. One written by hand names none, and
        refers to the file itself, or to its latest capture once the file is gone.
        """
        if not claim.source:
            return None
        # A person may have moved the claim to another scope than its source's.
        captures = [source for source in self._records.values() if source.name == claim.source]
        now = None if claim.source_digest else text_or_none(self.root / claim.source)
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

    def _stretches_path(self, source: SourceRecord) -> Path:
        return self._copy_path(source, source.digest).with_suffix(".json")

    def _copy_path(self, source: SourceRecord, version: str) -> Path:
        return self._home(source) / f"{version}.txt"
