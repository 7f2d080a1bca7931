"""What a result rests on, so that an alert can say what has changed."""

from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import digest, to_json, to_json_text
from assay.core.views.text import short_digest
from assay.evals.running.jobs import Job
from assay.ledger.records import CaseContent, CaseRecord
from assay.runtime.session import Session


class Basis(Struct, frozen=True, kw_only=True):
    model: str | None = None
    model_digest: str | None
    prompt: str
    target: str
    checks: str
    settings: dict[str, Any]
    server_version: str | None
    git_commit: str | None
    content: CaseContent | None = None


def basis_of(job: Job, case: CaseRecord, session: Session, commit: str | None) -> Basis:
    model = session.record.models.get(job.model or "")
    version = job.target.running_version(session) if job.target else None
    asked = job.request.essentials()
    settings = msgspec.json.decode(to_json(asked.pop("settings")))
    # These two can be long, and `extra` can hold a credential.
    settings |= {name: digest(settings[name])[:8] for name in settings.keys() & {"schema", "extra"}}
    return Basis(
        model=job.model,
        model_digest=model.identity if model else None,
        prompt=digest((asked, job.dialogue)),
        target=session.origin.digest(job.target),
        checks=case.grading_digest,
        settings=settings,
        server_version=model.server_version if model else version,
        git_commit=commit,
        content=case.content,
    )


def changes(before: Basis, now: Basis) -> list[str]:
    found, unchanged = [], {"content"}
    if before.content and now.content:  # The row's number is in the digests of these two.
        if before.content.request == now.content.request:
            unchanged.add("target")
        if before.content.grading == now.content.grading and before.content.own:
            unchanged.add("checks")
    for name in Basis.__struct_fields__:
        old, new = getattr(before, name), getattr(now, name)
        if old == new or name in unchanged:
            continue
        if name == "settings":
            changed = [key for key in old | new if old.get(key) != new.get(key)]
            steps = (f"{key} {_shown(old.get(key))} -> {_shown(new.get(key))}" for key in changed)
            found.append(f"settings ({', '.join(steps)})")
        elif name in ("prompt", "target", "checks"):
            found.append(name)
        else:
            found.append(f"{name.replace('_', ' ')} ({_shown(old)} -> {_shown(new)})")
    return found


def _shown(value: object) -> str:
    if not isinstance(value, str):
        return "unset" if value is None else to_json_text(value)
    return short_digest(value) or value
