"""Which private projects own a file."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from assay.core.errors import InputError
from assay.knowledge.ingest.documents import documents_in
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.page_files import parse_page
from assay.knowledge.store.privacy import Privacy, Secrecy
from assay.knowledge.store.sources import (
    RECORD_NAME,
    Sources,
    read_record,
    text_digest,
    text_or_none,
)


class Owners:
    """A private project's text stays private under any other project's name, or none."""

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._sources = Sources(base)
        self.privacy = Privacy(base.config, base.folder)

    def of_file(self, path: Path, text: str | None = None) -> Secrecy:
        """It is theirs if it stands where they captured one, or holds their text."""
        owners = set(self._captors.get(self._sources.name_of(path), ()))
        if (record := path.resolve().with_name(RECORD_NAME)).is_file():
            with suppress(InputError):  # Then it is not a captured copy.
                owners.update(read_record(record).projects)
        return self.privacy.of_projects(owners) | self.of_text(text or text_or_none(path) or "")

    def of_text(self, text: str) -> Secrecy:
        """It is theirs if it is a version that they captured, or a private page."""
        owners = self._captors.get(text_digest(text), ()) if text.strip() else ()
        secrecy = self.privacy.of_projects(owners)
        if text.lstrip().startswith("---"):
            with suppress(InputError):  # Then it is not a page.
                page = parse_page(text, Path("page.md"))
                secrecy |= self.privacy.of_pages([page], self._base.all_with)
        return secrecy

    def within(self, folder: Path) -> list[Path]:
        """The private ones among the captured files and the documents, outside the knowledge."""
        base, folder = self._base, folder.resolve()
        captured = ((base.config.root / name).resolve() for name in self._captors)
        files = {path for path in captured if folder in path.parents and path.is_file()}
        files.update(documents_in(folder, [base.folder, base.config.state_dir]))
        return sorted(path for path in files if self.of_file(path).local_only)

    @cached_property
    def _captors(self) -> dict[str, set[str]]:
        """By a source's name, and by each of its digests."""
        captors: dict[str, set[str]] = {}
        usual = Sources(KnowledgeBase(self._base.config))  # --kb must not be a way around it.
        for source in (*self._sources.all(), *usual.all()):
            for key in (source.name, *source.versions):
                captors.setdefault(key, set()).update(source.projects)
        return captors
