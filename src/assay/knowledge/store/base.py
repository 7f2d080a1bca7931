"""A project's knowledge: its folder of pages, to read and to write."""

from pathlib import Path

from msgspec import structs

from assay.core.config import KNOWLEDGE_FOLDER, Config
from assay.core.errors import InputError
from assay.core.pages.folder import PageFolder
from assay.core.pages.record import Page, slug
from assay.runtime.privacy.projects import with_projects_above

_FOLDERS_BY_TYPE = {"entity": "entities"}


class KnowledgeBase(PageFolder):
    """Manifests do not iterate it: they go through `index.Index`."""

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        super().__init__(folder or config.root / KNOWLEDGE_FOLDER)
        self.config = with_projects_above(self.folder, config)

    def require_folder(self) -> None:
        """For readers: a mistyped folder must not pass for one that knows nothing."""
        if not self.folder.is_dir():
            raise InputError(
                f"There is no knowledge at {self.folder}. Name its folder with --kb, or start "
                "one with `assay kb add` or `assay kb ingest`."
            )

    def save(self, page: Page) -> Page:
        """Write a page, and return it as it now reads, with its `path`.

        It goes to its own `path`, else over the page of its id, else to a new file. The keys
        and comments that a person added to the file are kept.
        """
        present = self._view.by_path.get(page.path) if page.path else self.get(page.id)
        path = page.path or (present and present.path) or self._free_path(page)
        if present:
            page = structs.replace(page, extra=present.extra | page.extra)
        self._write(page, self.folder / path)
        saved = self.read(path)
        assert saved, "a page was just written there"
        self._view.put(path, saved)
        return saved

    def delete(self, page: Page) -> None:
        if page.path:
            (self.folder / page.path).unlink(missing_ok=True)
            self._view.drop(page.path)

    def _write(self, page: Page, file: Path) -> None:
        from assay.knowledge.store.page_writing import write_page

        write_page(page, file)

    def _free_path(self, page: Page) -> str:
        folder = _FOLDERS_BY_TYPE.get(page.type, f"{page.type}s")
        stem = f"{folder}/{slug(page.id, 120)}"
        path, number = f"{stem}.md", 1
        while (self.folder / path).exists():
            number += 1
            path = f"{stem}-{number}.md"
        return path
