"""Examining models and the machine."""

from msgspec import Struct

from assay.config import Config
from assay.encoding import count_of, shorten
from assay.errors import ExitCode, InputError, LedgerError
from assay.integrations.health.wanted import Wanted, role_models
from assay.ledger.database import Ledger
from assay.models.probes.examination import Examination, examine
from assay.models.probes.findings import Finding, Status
from assay.models.references import ModelSpec, resolve
from assay.observer import Observer
from assay.verify.sandbox import NoSandbox, open_sandbox


class Diagnosis(Struct, kw_only=True):
    counts: dict[str, int]
    models: list[Examination]
    machine: list[Finding]

    @property
    def exit_code(self) -> ExitCode:
        if self.counts["problem"]:
            return ExitCode.FAILED
        return ExitCode.UNDECIDED if self.counts["error"] else ExitCode.PASSED


async def diagnose(
    reference: str | None, config: Config, observer: Observer, *, yes: bool, thorough: bool
) -> Diagnosis:
    """Examine the model named, or else those in the roles."""
    # First, since a probe may write to the ledger.
    machine = [await _sandbox(config), _ledger(config)]
    models = []
    for wanted in [Wanted(reference)] if reference else role_models(config):
        try:
            spec = resolve(wanted.reference, config)
            examination = await examine(spec, config, observer, yes=yes, thorough=thorough)
        except InputError as error:
            if reference:
                raise
            findings = [Finding("model", "problem", str(error))]
            examination = Examination(model=wanted.reference, findings=findings)
        else:
            examination.findings += _fit_for_private_text(spec, examination, config)
        examination.roles = wanted.used_by
        models.append(examination)
    if not models:
        fix = "Run `assay doctor MODEL`, or set `default` under [roles] in assay.toml."
        machine.append(Finding("roles", "warning", "No role has a model, so none was probed.", fix))
    statuses = [f.status for f in (*machine, *(f for model in models for f in model.findings))]
    counts = {s: statuses.count(s) for s in ("problem", "error", "warning", "unknown", "ok")}
    return Diagnosis(counts=counts, models=models, machine=machine)


def _fit_for_private_text(spec: ModelSpec, found: Examination, config: Config) -> list[Finding]:
    """Only where the role was given on purpose: a fallback may never be used."""
    chosen = config.role("local") != config.role("default") or config.roles.local
    if not chosen or config.role("local") != spec.reference or found.on_this_machine is not False:
        return []
    return [
        Finding(
            "privacy",
            "problem",
            "It has the role `local`, but is not known to run here, so private text is refused.",
            "Give the role a model on this machine, or vouch for its alias with `local = true`.",
        )
    ]


async def _sandbox(config: Config) -> Finding:
    try:
        return Finding("sandbox", "ok", (await open_sandbox(config)).describe())
    except InputError as error:
        return Finding("sandbox", "problem", str(error), "Correct [sandbox] in assay.toml.")
    except NoSandbox as error:
        # Suites need none, so it is a problem only for a user who has set one up.
        status: Status = "problem" if config.sandbox else "warning"
        return Finding("sandbox", status, "Code that a model writes will not be run.", str(error))


def _ledger(config: Config) -> Finding:
    try:
        with Ledger(config.state_dir, create=False) as ledger:
            if not ledger.path.exists():
                return Finding("ledger", "ok", f"There is none yet in {config.state_dir}.")
            if damage := ledger.damage():
                detail = f"{ledger.path} is damaged: {shorten('; '.join(damage), 300)}"
                fix = "Restore it from a backup, or move it away to start a new one."
                return Finding("ledger", "problem", detail, fix)
            [(runs,)] = ledger.rows("SELECT count(*) FROM runs")
            size = f"{count_of(runs, 'run')}, {ledger.size() / 1e6:,.1f} MB"
            return Finding("ledger", "ok", f"{ledger.path} is sound ({size}).")
    except LedgerError as error:
        return Finding("ledger", "problem", str(error))
