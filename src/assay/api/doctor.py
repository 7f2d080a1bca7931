"""Probing, listing and fetching models, and fitting the engine to this machine."""

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from assay.api.arguments import PathLike, public, setup_of
from assay.core.config import load_config
from assay.core.errors import ExitCode, InputError
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.doctor import diagnosis, inventory
from assay.doctor.inventory import named_models, project_models
from assay.doctor.profiles import ProfileDetails, own_profile, show_profile
from assay.models.references import resolve

if TYPE_CHECKING:
    from assay.models.engine.tuning.tune import TuningReport


class Readiness(Struct, frozen=True):
    ready: bool
    models: list[inventory.InventoryEntry]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.PASSED if self.ready else ExitCode.FAILED


@public
def diagnose(
    model: str | None = None,
    *,
    thorough: bool = False,
    yes: bool = False,
    observer: Observer | None = None,
) -> diagnosis.Diagnosis:
    """Probe this machine and a model, by default those in the roles, and say what to fix."""
    setup = setup_of({"observer": observer, "yes": yes})
    return block_on(diagnosis.diagnose(model, setup, thorough=thorough))


@public
def ensure_models(
    *names: PathLike, check: bool = False, yes: bool = False, observer: Observer | None = None
) -> Readiness:
    """Fetch models, those of suites, or by default the project's. `check` only looks."""
    if check and yes:
        raise InputError("--check fetches nothing, so it cannot go with --yes.")
    setup = setup_of({"observer": observer})
    config = setup.config
    wanted = (
        named_models([os.fspath(name) for name in names], config)
        if names
        else project_models(config)
    )
    if not wanted and not names:
        raise InputError("Name a model or a suite, or set `default` under [roles] in assay.toml.")
    if check:
        rows = block_on(inventory.look_up_all(wanted, config))
    else:
        rows = block_on(inventory.ensure(wanted, config, setup.observer, yes=yes))
    return Readiness(all(row.state == "ready" for row in rows), rows)


@public
def list_models() -> list[inventory.InventoryEntry]:
    """The project's models, and the others that are at hand."""
    return block_on(inventory.list_all(load_config()))


@public
def model_profile(
    model: str | None = None, *, copy: bool = False, observer: Observer | None = None
) -> ProfileDetails:
    """A model's profile. `copy` first writes it into model-profiles/, to be edited."""
    setup = setup_of({"observer": observer})
    reference = model or setup.config.role("default")
    if copy:
        setup.observer.notice(f"Wrote {own_profile(reference, setup.config)}.")
    return show_profile(reference, setup.config)


@public
def tune_engine(
    model: str | None = None,
    *,
    reset: bool = False,
    yes: bool = False,
    observer: Observer | None = None,
) -> "TuningReport":
    """Compile and measure the engine of `local:` models for this machine, or `reset` it."""
    from assay.models.engine.tuning.tune import tune, untune

    if reset and model:
        raise InputError("--reset measures nothing, so it takes no MODEL.")
    if reset:
        return untune()
    setup = setup_of({"observer": observer})
    return block_on(tune(resolve(model, setup.config) if model else None, setup.observer, yes=yes))
