"""Reading a folder of pages."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from assay.core.errors import InputError
from assay.core.files.place import MARKDOWN_SUFFIXES
from assay.core.pages.record import SOURCES_FOLDER, Page, folded

LOG_NAME = "log.md"

_CAPTURE_FOLDER = re.compile(rf"{SOURCES_FOLDER}/[^/]+/[^/]+-[0-9a-f]{{8}}")
_SCOPED = re.compile(r"\s*---.*\n(?:(?!---).*\n)*?scope *: *\W?(?:project|domain|global)\b", re.I)


class FileProblem(Struct, frozen=True, order=True):
    """A file that should be a page and cannot be used as one."""

    path: str  # Within the knowledge folder.
    message: str  # Starts with that path, and the line if one is to blame.

    @classmethod
    def of_repeats(cls, pages: list[Page]) -> list["FileProblem"]:
        """Nothing says which of the pages that share an id is meant, so none is delivered."""
        paths = [page.path or "" for page in pages]
        return [
            cls(
                path,
                f"{path}: The id {page.id!r} is repeated in {paths[1 if path == paths[0] else 0]}. "
                "Give each page its own.",
            )
            for path, page in zip(paths, pages, strict=True)
        ]


class PageFolder:
    """Iterating gives every readable page, of any status, in the order of their paths.

    The files are read once, when first needed, and again after `reload`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. Knowledge is a folder of pages.")

    def __iter__(self) -> Iterator[Page]:
        return iter([page for _, page in sorted(self._view.by_path.items())])

    def get(self, page_id: str) -> Page | None:
        """The page of this id; of two that share it, the first."""
        pages = self.all_with(page_id)
        return pages[0] if pages else None

    def all_with(self, page_id: str) -> list[Page]:
        view = self._view
        return [view.by_path[path] for path in view.paths_by_id.get(folded(page_id), ())]

    @property
    def problems(self) -> list[FileProblem]:
        """The files that iterating leaves out because they cannot be read."""
        return self._view.problems

    def reload(self) -> None:
        self.__dict__.pop("_view", None)

    def read(self, path: str) -> Page | None:
        """One file, afresh. None for an empty note, or a README or source that is no page."""
        from assay.core.files.text import read_text
        from assay.core.pages.reading import MAX_PAGE_BYTES, parse_page

        file = self.folder / path
        if not file.is_file() and file.exists():
            raise InputError(f"{path} is not a regular file.")
        is_among_sources = path.startswith(f"{SOURCES_FOLDER}/")
        try:
            text = read_text(file, MAX_PAGE_BYTES)
        except InputError as error:
            if is_among_sources:  # A document may be larger than any page.
                return None
            raise InputError(str(error).replace(str(file), path)) from None
        if not text.strip() or (is_among_sources and not _SCOPED.match(text)):
            return None
        if file.stem.lower() == "readme" and not text.lstrip().startswith("---"):
            return None
        return structs.replace(parse_page(text, Path(path)), path=path)

    def files(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Each Markdown file that may be a page, with its path in the folder, in no set order."""
        seen: set[tuple[int, int]] = set()
        waiting = [""] if self.folder.is_dir() else []
        while waiting:
            prefix = waiting.pop()
            folder = self.folder / prefix
            try:
                status = folder.stat()
                if (identity := (status.st_dev, status.st_ino)) in seen:  # A link leads back.
                    continue
                seen.add(identity)
                with os.scandir(folder) as listing:
                    entries = list(listing)
            except OSError as error:
                raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
            inner = []
            for entry in entries:
                name = entry.name
                if name[0] == "." or (not prefix and name == LOG_NAME):
                    continue
                if entry.is_dir():
                    if not _CAPTURE_FOLDER.fullmatch(prefix + name):
                        inner.append(f"{prefix}{name}/")
                elif name.lower().endswith(MARKDOWN_SUFFIXES):
                    # A name that is not UTF-8 becomes one that cannot be read, and is reported.
                    path = prefix + name
                    yield path if path.isascii() else path.encode(errors="replace").decode(), entry
            waiting += sorted(inner, reverse=True)

    @cached_property
    def _view(self) -> "_View":
        view = _View()
        for path in sorted(path for path, _ in self.files()):
            try:
                if page := self.read(path):
                    view.put(path, page)
            except InputError as error:
                view.problems.append(FileProblem(path, str(error)))
        return view


class _View(Struct):
    by_path: dict[str, Page] = {}
    paths_by_id: dict[str, list[str]] = {}
    problems: list[FileProblem] = []

    def put(self, path: str, page: Page) -> None:
        self.drop(path)
        self.by_path[path] = page
        paths = self.paths_by_id.setdefault(folded(page.id), [])
        paths.append(path)
        paths.sort()

    def drop(self, path: str) -> None:
        if page := self.by_path.pop(path, None):
            self.paths_by_id[folded(page.id)].remove(path)
