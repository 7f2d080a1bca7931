"""A judge's entries in assay.lock: what they are keyed on, and what they hold for.

One earned on the shipped drafts holds everywhere. One earned on a user's own holds for their
criteria alone, and comes first there.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import msgspec

from assay.core.config import Config
from assay.core.encoding import digest
from assay.judge.calibration.bar import Score
from assay.judge.calibration.examples import Examples
from assay.judge.calibration.roles import JudgeRole
from assay.models.lockfile import Lockfile, Qualification, latest, trial_fingerprint
from assay.models.references import ModelSpec

# The critic sets the first two itself. The rest decide whether a reply comes, not what it says.
_IMMATERIAL = {
    *("temperature", "schema"),
    *("context", "max_tokens", "truncated", "timeout", "keep_alive", "tool_calling"),
}


def material_settings(spec: ModelSpec) -> dict[str, Any]:
    """The same weights with another `effort`, say, are another judge."""
    settings: dict[str, Any] = msgspec.to_builtins(spec.settings)
    return {name: value for name, value in settings.items() if name not in _IMMATERIAL}


def scope_of(criterion: str) -> str:
    """A digest, since assay.lock is committed and a criterion may be private."""
    return digest(" ".join(criterion.casefold().split()).rstrip("."))[:12]


def entry_for(
    role: JudgeRole, spec: ModelSpec, identity: str, examples: Examples, score: Score
) -> Qualification:
    is_own = examples is not role.shipped()
    # Only a bad draft can show that the judge does not pass whatever comes under a criterion.
    tried = examples.labelled("fail") if is_own else ()
    return Qualification(
        role=role.name,
        model=spec.reference,
        identity=identity,
        version=role.version,
        settings=material_settings(spec),
        scope=tuple(sorted({scope_of(draft.criterion) for draft in tried})),
        qualified=score.qualified is True,
        date=datetime.now(UTC).date(),
        summary=f"on {examples.name if is_own else 'the shipped examples'} it {score}",
        evidence={
            "examples": examples.name,
            "examples_digest": examples.digest,
            **msgspec.to_builtins(score),
        },
    )


def recorded(
    config: Config, role: JudgeRole, spec: ModelSpec, identity: str
) -> list[Qualification]:
    wanted = trial_fingerprint(role.name, identity, role.version, material_settings(spec))
    return [e for e in Lockfile(config).read() if e.fingerprint == wanted and _is_current(e, role)]


def general(entries: Iterable[Qualification]) -> Qualification | None:
    return latest(entry for entry in entries if not entry.scope)


def _is_current(entry: Qualification, role: JudgeRole) -> bool:
    if entry.version != role.version:
        return False
    # A user's own examples are theirs to keep or change, and need not be at hand.
    return bool(entry.scope) or entry.evidence.get("examples_digest") == role.shipped().digest


def standing(config: Config, role: JudgeRole, identity: str) -> str | None:
    """One line on these weights in a role, or None if they were never tried. Calls no model."""
    entries = [e for e in Lockfile(config).read() if (e.role, e.identity) == (role.name, identity)]
    if not entries:
        return None
    current = [entry for entry in entries if _is_current(entry, role)]
    if not (entry := general(current) or latest(current)):
        return f"not qualified as {role.name}: the calibration has changed since it was tried"
    has_others = any(other.settings != entry.settings for other in current)
    settings = f" with {', '.join(entry.settings)} set" if has_others and entry.settings else ""
    own = [f"{_outcome(e)} for {e.evidence.get('examples')} alone" for e in current if e.scope]
    line = f"{_outcome(entry)} as {role.name}{settings}, {entry.date}: {entry.summary}"
    return "; ".join([line, *own])


def _outcome(entry: Qualification) -> str:
    return "qualified" if entry.qualified else "refused"
