"""The register of private text, which a session consults before every call."""

import json
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING

from assay.core.config import KNOWLEDGE_FOLDER, Config, load_config
from assay.core.templates.rendering import strings_in
from assay.models.records import Request
from assay.runtime.privacy.confinement import UNCONFINED, Confinement

if TYPE_CHECKING:
    from assay.runtime.privacy.owners import Owners
Input = Path | bytes | str  # A file or folder, or else content.


class Register:
    """Knows the private projects of one assay.toml, and of those above each path that it sees."""

    def __init__(self, config: Config, knowledge: Path | None = None) -> None:
        """`knowledge` is the folder of pages, if it is not the usual one."""
        self._unread: list[tuple[Config, Path | None]] = [(config, knowledge)]
        self._read: list[Owners] = []
        self._folders: set[Path] = set()
        self._roots = {config.root.resolve()}

    @property
    def is_empty(self) -> bool:
        return not self._owners()

    def of(self, inputs: Iterable[Input]) -> Confinement:
        """Of these files, folders and contents together."""
        found = (part for each in inputs for part in self._of_one(each))
        return reduce(or_, found, UNCONFINED)

    def marked(self, request: Request) -> Request:
        """`request`, as private as any text in it."""
        if self.is_empty:
            return request
        texts = [[m.content, *(call.arguments for call in m.tool_calls)] for m in request.messages]
        return self.of(strings_in(texts)).applied_to(request)

    def files_in(self, folder: Path) -> list[Path]:
        """The private files below a folder, apart from those in the knowledge folder."""
        self._look_above(folder)
        return [path for owners in self._owners() for path in owners.within(folder)]

    def _of_one(self, given: Input) -> Iterator[Confinement]:
        if isinstance(given, Path):
            self._look_above(given)
        for owners in self._owners():
            if isinstance(given, Path):
                files = owners.within(given) if given.is_dir() else [given]
                yield from map(owners.of_file, files)
                continue
            if isinstance(given, bytes):
                given = given.decode(json.detect_encoding(given), "replace")
            yield owners.of_text(given.replace("\r\n", "\n")) | owners.of_passages_in(given)

    def _look_above(self, path: Path) -> None:
        folder = path.resolve() if path.is_dir() else path.resolve().parent
        if folder not in self._folders:
            self._folders.add(folder)
            if (home := load_config(folder)).root not in self._roots:
                self._roots.add(home.root)
                self._unread.append((home, None))

    def _owners(self) -> "list[Owners]":
        """Most users have no projects, so nothing more is imported or read until one is found."""
        while self._unread:
            config, knowledge = self._unread[-1]
            if config.projects or knowledge:
                from assay.core.pages.folder import PageFolder
                from assay.runtime.privacy.owners import Owners
                from assay.runtime.privacy.projects import with_projects_above

                pages = PageFolder(knowledge or config.root / KNOWLEDGE_FOLDER)
                owners = Owners(with_projects_above(pages.folder, config), pages)
                if owners.privacy.has_private_projects:
                    self._read.append(owners)
            self._unread.pop()  # Only now, so that a mistake in assay.toml is met again.
        return self._read
