"""Probing models and this machine, and fetching the models that are missing."""

import os

from msgspec import Struct

from assay.api.arguments import PathLike, public, setup_of
from assay.core.errors import ExitCode, InputError
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.doctor import diagnosis, inventory
from assay.doctor.inventory import named_models, project_models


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
