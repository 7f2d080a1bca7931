"""A project's knowledge: its folder of pages, to read and to write."""

import os
import time
from pathlib import Path
from typing import ClassVar

from msgspec import structs

from assay.core.config import KNOWLEDGE_FOLDER, Config
from assay.core.errors import InputError
from assay.core.pages.folder import PageFolder
from assay.core.pages.record import Page, slug
from assay.runtime.privacy.projects import with_projects_above

_FOLDERS_BY_TYPE = {"entity": "entities"}
_SECOND = 10**9

# A file's size and times. None for one that must be read again whatever they are.
Stamps = dict[str, tuple[int, int, int] | None]


class KnowledgeBase(PageFolder):
    """Manifests do not iterate it: they go through `index.Index`."""

    has_files: ClassVar[bool] = True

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

    def stamps(self) -> Stamps:
        """By its path, a mark of each page that changes whenever the page does."""
        now = time.time_ns()
        return {path: stamp_of(entry, now) for path, entry in self.files()}

    def save(self, page: Page) -> Page:
        """Write a page, and return it as it now reads, with its `path`.

        It goes to its own `path`, else over the page of its id, else to a new file. The keys
        and comments that a person added to the file are kept.
        """
        present = self._view.by_path.get(page.path) if page.path else self.get(page.id)
        path = page.path or (present and present.path) or self._free_path(page)
        if present:
            page = structs.replace(page, extra=present.extra | page.extra)
        saved = structs.replace(self._write(page, path), path=path)
        self._view.put(path, saved)
        return saved

    def delete(self, page: Page) -> None:
        if page.path:
            (self.folder / page.path).unlink(missing_ok=True)
            self._view.drop(page.path)

    def _write(self, page: Page, path: str) -> Page:
        from assay.knowledge.store.page_writing import write_page

        return write_page(page, self.folder / path)

    def _is_taken(self, path: str) -> bool:
        return (self.folder / path).exists()

    def _free_path(self, page: Page) -> str:
        folder = _FOLDERS_BY_TYPE.get(page.type, f"{page.type}s")
        stem = f"{folder}/{slug(page.id, 120)}"
        path, number = f"{stem}.md", 1
        while self._is_taken(path):
            number += 1
            path = f"{stem}-{number}.md"
        return path


def stamp_of(entry: os.DirEntry[str] | Path, now: int) -> tuple[int, int, int] | None:
    try:
        status = entry.stat()
    except OSError:
        return None
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    # A file can be edited twice within one tick of its clock, which on some disks is 2 s.
    if now - changed < 2 * _SECOND or now - modified < 2 * _SECOND:
        tick = _SECOND // 50 if modified % _SECOND or changed % _SECOND else 2 * _SECOND
        if min(abs(now - changed), abs(now - modified)) < tick:
            return None
    return status.st_size, modified, changed
