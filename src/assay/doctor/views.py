"""Models and status, for the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from assay.api.status import Role, Status, Watcher
from assay.core.encoding import count_of
from assay.core.views.terminal import as_terminal
from assay.core.views.text import (
    case_title,
    coloured,
    dim,
    duration,
    heading,
    one_line,
    short_digest,
    table,
)
from assay.doctor.inventory import Listed
from assay.reports.run_list import run_table

_REGRESSIONS_SHOWN = 10


def model_lines(models: Sequence[Listed]) -> Iterator[str]:
    if not models:
        yield "No model is set up or on offer. `assay init` helps to choose one."
        return
    rows = [
        [
            one_line(model.model + (f" = {model.stands_for}" if model.stands_for else "")),
            coloured("pass", "fetched") if model.fetched else _state(model),
            f"{model.size / 1e6:,.0f} MB" if model.size else "",
            short_digest(model.identity),
            one_line(model.profile or ""),
            one_line(", ".join(model.used_by)),
        ]
        for model in models
    ]
    yield from table(("model", "state", "size", "digest", "profile", "used by"), rows)
    yield from _details(models)


def status_lines(status: Status) -> Iterator[str]:
    yield heading("Roles")
    yield from _role_lines(status.roles)
    if status.ledger_error:
        yield f"\n{coloured('fail', 'Ledger')} {one_line(status.ledger_error)}"
        return
    yield f"\n{heading('Last runs')}"
    yield from as_terminal([run_table(status.runs)])
    yield f"\n{heading('Watching')}"
    yield from map(_watcher_line, status.daemons) if status.daemons else ["No daemon has run."]
    yield f"\n{heading('Open regressions')}"
    for regression in status.regressions[:_REGRESSIONS_SHOWN]:
        since = f", since {regression.since}" if regression.since else ""
        yield f"{case_title(regression)}{since}"
    if (more := len(status.regressions) - _REGRESSIONS_SHOWN) > 0:
        yield f"And {more:,} more, which `assay baseline list` shows."
    if not status.regressions:
        yield "None."


def _role_lines(roles: Sequence[Role]) -> Iterator[str]:
    if not any(role.model for role in roles):
        yield "No role has a model. Set `default` under [roles] in assay.toml."
        return
    rows = [
        [
            role.role,
            one_line(role.model or ""),
            _state(role),
            short_digest(role.identity),
            one_line(role.qualification or ""),
        ]
        for role in roles
    ]
    yield from table(("role", "model", "state", "digest", "qualification"), rows)
    yield from _details(roles)


def _watcher_line(watcher: Watcher) -> str:
    parts = [
        f"running as process {watcher.pid}, every {duration(watcher.every)}"
        if watcher.running
        else "stopped",
        f"last cycle {watcher.last_cycle}" if watcher.last_cycle else "no cycle yet",
    ]
    if watcher.outages:
        parts.append(f"out of reach: {', '.join(watcher.outages)}")
    if watcher.undelivered:
        parts.append(f"{count_of(watcher.undelivered, 'notice')} undelivered")
    return one_line(f"{watcher.out}: {'; '.join(parts)}")


def _state(row: Listed | Role) -> str:
    if row.cloud:
        return coloured("error", "cloud")
    if row.state == "unset":
        return dim("unset")
    return coloured("pass" if row.state == "ready" else "fail", row.state)


def _details(rows: Iterable[Listed | Role]) -> Iterable[str]:
    return dict.fromkeys(one_line(f"{row.model}: {row.detail}") for row in rows if row.detail)
