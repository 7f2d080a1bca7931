"""Which projects keep their text on this machine, and which pages hold such text.

This is data. `models` enforces it, on requests that carry `local_only`.
"""

import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import structs

from assay.core.config import KNOWLEDGE_FOLDER, Config, Outlet, Project, load_config
from assay.core.pages.record import Page, capture_folder, folded, scope_of
from assay.runtime.privacy.confinement import UNCONFINED, Confinement

PagesById = Callable[[str], list[Page]]  # `KnowledgeBase.all_with`, or `Index.all_with`.


class Privacy:
    """The `[projects]` of a configuration. A mistake in any of them raises InputError."""

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        """`folder` is that of the knowledge, if it is not the usual one."""
        self._folders = {config.root / KNOWLEDGE_FOLDER, folder or config.root / KNOWLEDGE_FOLDER}
        self._captors: dict[tuple[str, str], list[str]] = {}
        self.projects: dict[str, Project] = {}
        for name, project in config.read_projects().items():
            if self.projects.setdefault(folded(name), project) is not project:
                problem = "Two projects have this name, which ignores case. Merge them."
                raise (config.place / "projects" / name).error(problem)

    def project(self, name: str | None) -> Project:
        """A project that has no table has the defaults."""
        return self.projects.get(folded(name or ""), Project())

    def is_private(self, project: str | None) -> bool:
        return self.project(project).is_private

    @property
    def has_private_projects(self) -> bool:
        return any(project.is_private for project in self.projects.values())

    def of_projects(self, names: Iterable[str | None]) -> Confinement:
        private = {folded(name) for name in names if name and self.is_private(name)}
        outlets: tuple[Outlet, ...] = ("tapes", "mcp")
        barred = (o for o in outlets if any(o not in self.projects[n].allow for n in private))
        return Confinement(
            local_only=bool(private), barred=frozenset(barred), projects=frozenset(private)
        )

    def of_pages(self, pages: Iterable[Page], find: PagesById) -> Confinement:
        """Follows scope, `origins`, `source` and `cites`, however far.

        A cited page that is gone or unreadable may have been anyone's, so it counts as holding
        the text of every private project.
        """
        if not self.has_private_projects:
            return UNCONFINED
        names: set[str | None] = set()
        followed: set[str] = set()
        waiting = list(pages)
        while waiting:
            page = waiting.pop()
            names.update((page.project, *(o.removeprefix("project:") for o in page.origins)))
            if page.source:
                names.update(self._captors_of(page.scope, posixpath.normpath(page.source)))
            for cited in set(map(folded, page.cites)) - followed:
                followed.add(cited)
                if not (found := find(cited)):
                    return self.of_projects(self.projects)
                waiting += found
        return self.of_projects(names)

    def _captors_of(self, scope: str, source: str) -> list[str]:
        """The private projects whose file a page quotes, when a person wrote or moved the page.

        Where its own scope has captured the file too, that capture has set its `origins`.
        """

        def has_captured(captor: str) -> bool:
            return any((f / capture_folder(captor, source)).is_dir() for f in self._folders)

        if (scope, source) not in self._captors:
            private = () if has_captured(scope) else filter(self.is_private, self.projects)
            self._captors[scope, source] = [n for n in private if has_captured(scope_of(n))]
        return self._captors[scope, source]


def with_projects_above(folder: Path, config: Config) -> Config:
    """Pages stay as private as their own assay.toml says, from wherever they are read.

    Where that and `config` both have a project, the more private holds.
    """
    home = load_config(folder.resolve())
    if not home.projects or home.root == config.root.resolve():
        return config
    theirs, ours = Privacy(home), Privacy(config)
    merged = theirs.projects | ours.projects
    for name, project in theirs.projects.items():
        if project.is_private:
            barred = (theirs.of_projects([name]) | ours.of_projects([name])).barred
            allowed = tuple(outlet for outlet in project.allow if outlet not in barred)
            merged[name] = structs.replace(project, allow=allowed)
    tables = {name: structs.asdict(project) for name, project in merged.items()}
    return structs.replace(config, projects=tables)
