"""Model profiles: how to treat a family of models. A user's own come before the shipped ones."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from assay.core.config import Config
from assay.core.errors import InputError, likely_meant
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.yaml_reader import read_yaml
from assay.models.settings import UNSET, Settings, ToolIntent, read_settings

SHIPPED = Path(__file__).parent / "shipped"
USER_FOLDER = "model-profiles"


class Repair(Struct, frozen=True, forbid_unknown_fields=True):
    strategy: Literal["heuristic-only", "llm"] = "heuristic-only"
    max_attempts: Annotated[int, Meta(ge=0, le=3)] = 1


class _ToolCalling(Struct, forbid_unknown_fields=True):
    intent: ToolIntent = "auto"


class _Written(Struct, forbid_unknown_fields=True):
    match: list[str] | str = []
    tool_calling: dict[str, Any] = {}
    repair: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class Profile(Struct, frozen=True):
    name: str = "default"
    path: Path = SHIPPED / "default.yaml"
    patterns: tuple[str, ...] = ()
    repair: Repair = Repair()
    settings: Settings = UNSET  # With the tool intent as `tool_calling`, unless that is `auto`.

    @property
    def is_shipped(self) -> bool:
        return self.path.parent == SHIPPED


def _read(path: Path) -> Profile:
    place = Place(path)
    written = place.read(read_yaml(path) or {}, _Written)
    settings = read_settings(written.settings, place / "settings")
    intent = (place / "tool_calling").read(written.tool_calling, _ToolCalling).intent
    if intent != "auto":
        settings = structs.replace(settings, tool_calling=intent)
    patterns = [written.match] if isinstance(written.match, str) else written.match
    repair = (place / "repair").read(written.repair, Repair)
    return Profile(path.stem, path, tuple(map(str.lower, patterns)), repair, settings)


def _read_folder(folder: Path) -> list[Profile]:
    return [_read(p) for p in sorted(folder.glob("[!.]*")) if p.suffix.lower() in YAML_SUFFIXES]


def profile_for(model_name: str, config: Config, chosen: str | None = None) -> Profile:
    """The profile called `chosen`, or else the one that matches the name best."""
    own = _read_folder(config.root / USER_FOLDER)
    replaced = {profile.name for profile in own}
    shipped = [profile for profile in _read_folder(SHIPPED) if profile.name not in replaced]
    if chosen:
        by_name = {profile.name: profile for profile in own + shipped}
        if chosen not in by_name:
            advice = likely_meant(chosen, by_name)
            raise InputError(f"{config.place}: There is no model profile {chosen!r}. {advice}")
        return by_name[chosen]
    name = model_name.lower()
    for profiles in (own, shipped):
        matches = [
            (len(pattern), profile)
            for profile in profiles
            for pattern in profile.patterns
            if fnmatchcase(name.rpartition("/")[2], pattern)
            or ("/" in pattern and fnmatchcase(name, pattern))
        ]
        if matches:
            return max(matches, key=lambda match: match[0])[1]
    return Profile()
