"""Examining models and the machine."""

from contextlib import AsyncExitStack
from typing import Self

from msgspec import Struct

from assay.core.config import Config
from assay.core.encoding import count_of, shorten
from assay.core.errors import ExitCode, InputError, LedgerError
from assay.doctor.engine import engine_findings
from assay.doctor.inventory import NamedModel, role_models
from assay.doctor.probes.base import Diagnostic, Status
from assay.doctor.probes.sequence import ModelDiagnosis, probe_model
from assay.ledger.database import Ledger
from assay.models.model import Model
from assay.models.references import ModelSpec, resolve
from assay.runtime.sandbox.base import NoSandbox
from assay.runtime.sandbox.opening import open_sandbox
from assay.runtime.session import Journaled, Session, Setup, open_session


class Diagnosis(Struct, kw_only=True):
    counts: dict[str, int]
    models: list[ModelDiagnosis]
    machine: list[Diagnostic]

    @classmethod
    def of(cls, models: list[ModelDiagnosis], machine: list[Diagnostic]) -> Self:
        found = [f.status for f in (*machine, *(f for model in models for f in model.findings))]
        counts = {s: found.count(s) for s in ("problem", "error", "warning", "unknown", "ok")}
        return cls(counts=counts, models=models, machine=machine)

    @property
    def exit_code(self) -> ExitCode:
        if self.counts["problem"]:
            return ExitCode.FAILED
        return ExitCode.UNDECIDED if self.counts["error"] else ExitCode.PASSED


async def diagnose(reference: str | None, setup: Setup, *, thorough: bool) -> Diagnosis:
    """Examine the model named, or else those in the roles."""
    config = setup.config
    machine = [await _sandbox(config), _ledger(config)]  # First, since the probes write to it.
    if reference:
        resolve(reference, config)  # A mistyped name is bad input, and starts no run.
    if not (wanted := [NamedModel(reference)] if reference else role_models(config)):
        fix = "Run `assay doctor MODEL`, or set `default` under [roles] in assay.toml."
        machine.append(
            Diagnostic("roles", "warning", "No role has a model, so none was probed.", fix)
        )
        return Diagnosis.of([], machine + await engine_findings())
    async with AsyncExitStack() as stack:
        session = None
        # A broken ledger is a finding, and stops no probe.
        if machine[-1].status == "ok" and _is_a_project(config):
            try:
                session = await stack.enter_async_context(open_session("doctor", setup))
            except (LedgerError, OSError) as error:
                machine[-1] = Diagnostic("ledger", "problem", str(error))
        models = [await _diagnose_model(each, setup, session, thorough) for each in wanted]
        if any(model.server == "embedded" for model in models):
            machine += await engine_findings()
        diagnosis = Diagnosis.of(models, machine)
        if session:
            session.exit_code = diagnosis.exit_code
    return diagnosis


def _is_a_project(config: Config) -> bool:
    """People run `doctor` from any folder, and it should not leave a ledger in each."""
    return config.state_dir.exists() or config.place.path.is_file()


async def _diagnose_model(
    wanted: NamedModel, setup: Setup, session: Session | None, thorough: bool
) -> ModelDiagnosis:
    def journaled(model: Model) -> Model:
        return Journaled(session, model, "probe") if session else model

    config = setup.config
    try:
        spec = resolve(wanted.reference, config)
        found = await probe_model(
            spec, config, setup.observer, journaled, yes=setup.yes, thorough=thorough
        )
    except InputError as error:
        if not wanted.used_by:  # It was named, and no other model waits.
            raise
        found = ModelDiagnosis(
            model=wanted.reference, findings=[Diagnostic("model", "problem", str(error))]
        )
    else:
        found.findings += _fit_for_private_text(spec, found, config)
    found.roles = wanted.used_by
    return found


def _fit_for_private_text(
    spec: ModelSpec, found: ModelDiagnosis, config: Config
) -> list[Diagnostic]:
    """Only where the role was given on purpose: a fallback may never be used."""
    chosen = config.role("local") != config.role("default") or config.roles.local
    if not chosen or config.role("local") != spec.reference or found.on_this_machine is not False:
        return []
    return [
        Diagnostic(
            "privacy",
            "problem",
            "It has the role `local`, but is not known to run here, so private text is refused.",
            "Give the role a model on this machine, or vouch for its alias with `local = true`.",
        )
    ]


async def _sandbox(config: Config) -> Diagnostic:
    try:
        return Diagnostic("sandbox", "ok", (await open_sandbox(config)).describe())
    except InputError as error:
        return Diagnostic("sandbox", "problem", str(error), "Correct [sandbox] in assay.toml.")
    except NoSandbox as error:
        # Suites need none, so it is a problem only for a user who has set one up.
        status: Status = "problem" if config.sandbox else "warning"
        return Diagnostic(
            "sandbox", status, "Code that a model writes will not be run.", str(error)
        )


def _ledger(config: Config) -> Diagnostic:
    try:
        with Ledger(config.state_dir, create=False) as ledger:
            if not ledger.path.exists():
                return Diagnostic("ledger", "ok", f"There is none yet in {config.state_dir}.")
            if damage := ledger.damage():
                detail = f"{ledger.path} is damaged: {shorten('; '.join(damage), 300)}"
                fix = "Restore it from a backup, or move it away to start a new one."
                return Diagnostic("ledger", "problem", detail, fix)
            [(runs,)] = ledger.rows("SELECT count(*) FROM runs")
            size = f"{count_of(runs, 'run')}, {ledger.size() / 1e6:,.1f} MB"
            return Diagnostic("ledger", "ok", f"{ledger.path} is sound ({size}).")
    except LedgerError as error:
        return Diagnostic("ledger", "problem", str(error))
