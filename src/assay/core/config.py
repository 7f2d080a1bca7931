"""`assay.toml`, and where state lives."""

import os
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field, structs

from assay.core.errors import InputError
from assay.core.files.place import Place, expand_home

CONFIG_NAME = "assay.toml"
KNOWLEDGE_FOLDER = "knowledge"

Route = Literal["compiler", "ops", "local"]  # A role in `[roles]`.
Outlet = Literal["tapes", "mcp"]

_WITHOUT_FALLBACK = ("default", "judge", "grounding")


class Roles(Struct, frozen=True, forbid_unknown_fields=True):
    default: str | None = None
    judge: str | None = None
    ops: str | None = None
    compiler: str | None = None
    local: str | None = None
    grounding: str | None = None


class Alias(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[models.ALIAS]` table."""

    model: str
    url: str | None = None
    key_env: str | None = None
    profile: str | None = None
    settings: dict[str, Any] = {}
    local: bool = False


class Project(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[projects.NAME]` table."""

    domains: tuple[str, ...] = ()
    extract: Route = "compiler"
    synthesize: Route = "compiler"
    dossier: Route = "compiler"
    allow: tuple[Outlet, ...] = ()  # Where a private project's text may go all the same.

    @property
    def is_private(self) -> bool:
        """One step routed to `local` is enough: its text then stays here in every step."""
        return "local" in (self.extract, self.synthesize, self.dossier)


class _Tables(Struct, forbid_unknown_fields=True):
    roles: dict[str, Any] = {}
    models: dict[str, Any] = {}
    projects: dict[str, Any] = {}
    sandbox: dict[str, Any] = {}


class Config(Struct, frozen=True):
    root: Path
    roles: Roles = field(default_factory=Roles)
    aliases: dict[str, Alias] = {}
    # As they are written, so that a mistake stops only the commands that use them.
    projects: dict[str, Any] = {}
    sandbox: dict[str, Any] = {}

    @property
    def place(self) -> Place:
        return Place(self.root / CONFIG_NAME)

    @property
    def state_dir(self) -> Path:
        if not (home := os.environ.get("ASSAY_HOME")):
            return self.root / ".assay"
        folder = expand_home(home).absolute()
        if not next(path for path in (folder, *folder.parents) if path.exists()).is_dir():
            raise InputError(f"ASSAY_HOME is {home}, which is or lies in a file. Name a folder.")
        return folder

    def read_projects(self) -> dict[str, Project]:
        place = self.place / "projects"
        return {name: (place / name).read(table, Project) for name, table in self.projects.items()}

    def with_aliases(self, aliases: dict[str, Alias], place: Place) -> "Config":
        """This, and the models that the suite at `place` defines. A name has one meaning."""
        for name, alias in aliases.items():
            if self.aliases.get(name, alias) != alias:
                raise place.error(
                    f"{name!r} is another model, or has other settings, in {CONFIG_NAME} or an "
                    "earlier suite. Give this one a `label` of its own."
                )
        return structs.replace(self, aliases=self.aliases | aliases)

    def role(self, name: str) -> str | None:
        """The model in a role, which ASSAY_<ROLE>_MODEL overrides. No judge is a default."""
        chosen = os.environ.get(f"ASSAY_{name.upper()}_MODEL") or getattr(self.roles, name)
        return chosen or (None if name in _WITHOUT_FALLBACK else self.role("default"))


def load_config(start: Path | None = None) -> Config:
    """The nearest `assay.toml` at or above `start`; with none, the defaults."""
    start = (start or Path.cwd()).absolute()
    for folder in (start, *start.parents):
        if (folder / CONFIG_NAME).is_file():
            return _read(folder / CONFIG_NAME)
    return Config(root=start)


def _read(path: Path) -> Config:
    from assay.core.files.toml_reader import read_toml

    place = Place(path)
    tables = place.read(read_toml(path), _Tables)
    return Config(
        root=path.parent,
        projects=tables.projects,
        sandbox=tables.sandbox,
        roles=(place / "roles").read(tables.roles, Roles),
        aliases={
            name: (place / "models" / name).read(table, Alias)
            for name, table in tables.models.items()
        },
    )
