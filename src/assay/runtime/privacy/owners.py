"""Which private projects own a file or a text."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from assay.core.config import KNOWLEDGE_FOLDER, Config
from assay.core.errors import InputError
from assay.core.files.documents import documents_in, is_document
from assay.core.pages.captures import (
    RECORD_NAME,
    SourceRecord,
    is_file_name,
    name_of,
    read_record,
    record_paths,
    text_digest,
    text_or_none,
)
from assay.core.pages.folder import PageFolder
from assay.core.pages.reading import parse_page
from assay.core.sources.reading import source_text_or_none
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.privacy.passages import Passages, words_of
from assay.runtime.privacy.projects import Privacy


class Owners:
    """A private project's text stays private under any other project's name, or none."""

    def __init__(self, config: Config, pages: PageFolder) -> None:
        self._config = config
        self._pages = pages
        self.privacy = Privacy(config, pages.folder)

    def of_file(self, path: Path, text: str | None = None) -> Confinement:
        """It is theirs if it stands where they captured one, or holds their text."""
        if not self.privacy.has_private_projects:
            return UNCONFINED
        owners: set[str] = set()
        if (record := path.resolve().with_name(RECORD_NAME)).is_file():
            with suppress(InputError):  # Then it is not a captured copy.
                owners.update(read_record(record).projects)
        plain = text_or_none(path) or ""
        if text is None and path.suffix.lower() in self._suffixes:
            text = source_text_or_none(path)
        # Both forms count, since a page or an export may have been captured as it stands.
        found = self.of_source(name_of(path, self._config.root), text or "") | self.of_text(plain)
        return self.privacy.of_projects(owners) | found

    def of_source(self, name: str, text: str) -> Confinement:
        return self.privacy.of_projects(self._captors.get(name, ())) | self.of_text(text)

    def of_text(self, text: str) -> Confinement:
        """It is theirs if it is a version that they captured, or a private page."""
        owners = self._captors.get(text_digest(text), ()) if text.strip() else ()
        confinement = self.privacy.of_projects(owners)
        if text.lstrip().startswith("---"):
            with suppress(InputError):  # Then it is not a page.
                page = parse_page(text, Path("page.md"))
                confinement |= self.privacy.of_pages([page], self._pages.all_with)
        return confinement

    def of_passages_in(self, text: str) -> Confinement:
        """It is theirs if it holds a passage of theirs that no public source has too."""
        found = [*self._source_passages.within(text)]
        if "---" in text and "scope" in text.casefold():  # Reading every page is slow.
            found += self._page_passages.within(text)
        confinement = UNCONFINED
        for passage, owner in found:
            if (confinement | owner) != confinement and passage not in self._public_words:
                confinement |= owner
        return confinement

    def within(self, folder: Path) -> list[Path]:
        """The private ones among the captured files and the documents, outside the knowledge."""
        folder = folder.resolve()
        captured = ((self._config.root / name).resolve() for name in self._captors)
        files = {path for path in captured if folder in path.parents and path.is_file()}
        ours = [self._pages.folder, self._config.state_dir]
        files.update(documents_in(folder, ours, self._may_be_theirs))
        return sorted(path for path in files if self.of_file(path).local_only)

    def _may_be_theirs(self, path: Path) -> bool:
        return path.is_dir() or is_document(path) or path.suffix.lower() in self._suffixes

    @cached_property
    def _suffixes(self) -> set[str]:
        """Converting is slow, so it is tried only on the kinds of file that were captured."""
        return {Path(source.name).suffix.lower() for source in self._sources.values()} - {""}

    @cached_property
    def _sources(self) -> dict[Path, SourceRecord]:
        usual = self._config.root / KNOWLEDGE_FOLDER  # --kb must not be a way around it.
        paths = dict.fromkeys([*record_paths(self._pages.folder), *record_paths(usual)])
        return {path.parent: read_record(path) for path in paths}

    @cached_property
    def _captors(self) -> dict[str, set[str]]:
        """By a source's name, and by each of its digests."""
        captors: dict[str, set[str]] = {}
        for source in self._sources.values():
            for key in (source.name, *source.versions):
                captors.setdefault(key, set()).update(source.projects)
        return captors

    def _texts(self, *, private: bool) -> Iterator[tuple[str, Confinement]]:
        """Each captured version; and a private file as it is now, since an edit frees nothing."""
        for home, source in self._sources.items():
            keys = (source.name, *source.versions)
            confinement = self.privacy.of_projects(
                name for key in keys for name in self._captors[key]
            )
            if confinement.local_only == private:
                paths = [home / f"{version}.txt" for version in source.versions]
                texts = set(map(text_or_none, paths))
                if private and is_file_name(source.name):
                    texts.add(source_text_or_none(self._config.root / source.name))
                yield from ((text, confinement) for text in texts if text)

    @cached_property
    def _source_passages(self) -> Passages[Confinement]:
        return Passages(self._texts(private=True))

    @cached_property
    def _page_passages(self) -> Passages[Confinement]:
        owned = (
            (page, self.privacy.of_pages([page], self._pages.all_with)) for page in self._pages
        )
        return Passages((page.body, owner) for page, owner in owned if owner.local_only)

    @cached_property
    def _public_words(self) -> str:
        return "\n".join(" ".join(words_of(text)) for text, _ in self._texts(private=False))
