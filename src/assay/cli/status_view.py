"""What `assay status` prints."""

from collections.abc import Iterator, Sequence

from assay.api.status import Role, Status, Watcher
from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Heading, Items, Table, Text, and_more, badge
from assay.core.views.text import case_title, duration, short_digest
from assay.doctor.views import model_details, state_badge
from assay.reports.run_list import run_table

_REGRESSIONS_SHOWN = 10


def status_view(status: Status) -> Iterator[Block]:
    yield Heading("Roles")
    yield from _roles(status.roles)
    if status.ledger_error:
        yield badge("fail", "Ledger"), status.ledger_error
        return
    yield Heading("Last runs")
    yield run_table(status.runs)
    yield Heading("Watching")
    yield Items([*map(_watcher, status.daemons)] or ["No daemon has run."])
    yield Heading("Open regressions")
    regressions = [
        case_title(case) + (f", since {case.since}" if case.since else "")
        for case in status.regressions[:_REGRESSIONS_SHOWN]
    ]
    yield Items(regressions or ["None."])
    yield and_more(len(status.regressions) - _REGRESSIONS_SHOWN, "`assay baseline list` shows")


def _roles(roles: Sequence[Role]) -> Iterator[Block]:
    if not any(role.model for role in roles):
        yield "No role has a model. Set `default` under [roles] in assay.toml."
        return
    rows: list[list[Text]] = [
        [r.role, r.model, state_badge(r.state, r.cloud), short_digest(r.identity), r.qualification]
        for r in roles
    ]
    yield Table(("role", "model", "state", "digest", "qualification"), rows)
    yield model_details(roles)


def _watcher(watcher: Watcher) -> str:
    when = f"at {' and '.join(watcher.at)}" if watcher.at else f"every {duration(watcher.every)}"
    parts = [
        f"running as process {watcher.pid}, {when}" if watcher.running else "stopped",
        f"last cycle {watcher.last_cycle}" if watcher.last_cycle else "no cycle yet",
    ]
    if watcher.outages:
        parts.append(f"out of reach: {', '.join(watcher.outages)}")
    if watcher.undelivered:
        parts.append(f"{count_of(watcher.undelivered, 'notice')} undelivered")
    return f"{watcher.out}: {'; '.join(parts)}"
