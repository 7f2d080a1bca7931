"""A project at a glance. It calls no model, and changes nothing."""

from typing import Any

from msgspec import Struct

from assay.api.arguments import public
from assay.core.config import Config, Roles, load_config
from assay.core.errors import AssayError, LedgerError
from assay.core.threads import block_on
from assay.doctor.inventory import InventoryEntry, look_up_all, role_models
from assay.judge.calibration.qualifications import standing
from assay.judge.calibration.roles import ROLES
from assay.knowledge.ingest.vetting import GoldenGate
from assay.ledger.database import Ledger
from assay.models.references import resolve
from assay.reports.run_list import run_rows
from assay.watch.state import DAEMONS, open_regressions

_RUNS = 5
_SERVER_SECONDS = 2


class Role(Struct, kw_only=True):
    role: str
    model: str | None = None
    state: str = "unset"
    detail: str | None = None
    identity: str | None = None
    cloud: bool = False
    qualification: str | None = None


class Watcher(Struct, kw_only=True):
    out: str
    running: bool
    pid: int | None
    paths: list[str]
    every: float
    at: list[str]
    last_cycle: str | None
    outages: list[str]
    undelivered: int


class Regression(Struct, kw_only=True):
    suite: str
    id: str
    prompt: str | None
    model: str | None
    since: str | None


class Status(Struct, kw_only=True):
    roles: list[Role]
    runs: list[dict[str, Any]] = []
    daemons: list[Watcher] = []
    regressions: list[Regression] = []
    ledger_error: str | None = None


@public
def status() -> Status:
    """The models in the roles, the last runs, the watchers and the open regressions."""
    config = load_config()
    listed = block_on(look_up_all(role_models(config), config, _SERVER_SECONDS))
    by_role = {role: row for row in listed for role in row.used_by}
    found = Status(roles=[_role(r, by_role.get(r), config) for r in Roles.__struct_fields__])
    try:
        with Ledger(config.state_dir, create=False) as ledger:
            found.runs = run_rows(ledger, _RUNS)
            found.daemons = _watchers(ledger)
            found.regressions = [
                Regression(
                    suite=w.suite, id=w.id, prompt=w.prompt, model=w.model, since=w.regressed_since
                )
                for w in open_regressions(ledger)
            ]
    except LedgerError as error:
        found.ledger_error = str(error)
    return found


def _role(role: str, row: InventoryEntry | None, config: Config) -> Role:
    if row is None:
        return Role(role=role)
    return Role(
        role=role,
        model=row.model,
        state=row.state,
        detail=row.detail,
        identity=row.identity,
        cloud=row.cloud,
        qualification=row.identity and _standing(role, row.model, row.identity, config),
    )


def _standing(role: str, reference: str, identity: str, config: Config) -> str:
    try:
        if role not in ROLES:
            return GoldenGate(config).standing(resolve(reference, config), identity)
        flag = "" if role == "judge" else f" --role {role}"
        untried = f"not tried as {role} yet: run `assay models qualify{flag}`"
        return standing(config, ROLES[role], identity) or untried
    except AssayError as error:
        return str(error)


def _watchers(ledger: Ledger) -> list[Watcher]:
    return [
        Watcher(
            out=daemon.out,
            running=(running := daemon.is_running),
            pid=daemon.pid if running else None,
            paths=daemon.paths,
            every=daemon.every,
            at=daemon.at,
            last_cycle=daemon.last_cycle,
            outages=list(daemon.outages),
            undelivered=len(daemon.undelivered),
        )
        for daemon in DAEMONS.all(ledger)
    ]
