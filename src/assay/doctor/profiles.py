"""The profile that a model has, as `assay models profile` shows it."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.config import Config
from assay.models.profiles.copying import copy_profile
from assay.models.profiles.loading import Profile, Repair, profile_for
from assay.models.references import resolve


class ProfileDetails(Struct, kw_only=True):
    model: str | None
    profile: str
    path: Path
    shipped: bool
    match: tuple[str, ...]
    tool_calling: dict[str, str]
    repair: Repair
    settings: dict[str, Any]  # With those of the model's alias over them.


def show_profile(reference: str | None, config: Config) -> ProfileDetails:
    """With no model, the profile of those that match no other."""
    spec = resolve(reference, config) if reference else None
    profile = spec.profile if spec else _default(config)
    settings = msgspec.to_builtins(spec.settings if spec else profile.settings)
    return ProfileDetails(
        model=reference,
        profile=profile.name,
        path=profile.path,
        shipped=profile.is_shipped,
        match=profile.patterns,
        tool_calling={"intent": settings.pop("tool_calling", "auto")},
        repair=profile.repair,
        settings=settings,
    )


def own_profile(reference: str | None, config: Config) -> Path:
    if reference is None:
        return copy_profile(_default(config), config)
    spec, alias = resolve(reference, config), config.aliases.get(reference)
    # An alias that chooses its profile by name finds the copy only under that name.
    return copy_profile(spec.profile, config, None if alias and alias.profile else spec.name)


def _default(config: Config) -> Profile:
    return profile_for("", config, "default")
