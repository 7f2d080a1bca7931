"""A judge's entry in assay.lock: what it is keyed on, and what it says."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from assay.core.config import Config
from assay.judge.calibration.bar import Score
from assay.judge.calibration.examples import SHIPPED, Examples, shipped_examples
from assay.judge.prompt import PROMPT_VERSION
from assay.models.lockfile import Lockfile, Qualification, latest
from assay.models.references import ModelSpec

ROLE = "judge"

# The critic sets the first two itself. The rest decide whether a reply comes, not what it says.
_IMMATERIAL = {
    *("temperature", "schema"),
    *("context", "max_tokens", "truncated", "timeout", "keep_alive", "tool_calling"),
}


def material_settings(spec: ModelSpec) -> dict[str, Any]:
    """The same weights with another `effort`, say, are another judge."""
    settings: dict[str, Any] = msgspec.to_builtins(spec.settings)
    return {name: value for name, value in settings.items() if name not in _IMMATERIAL}


def entry_for(spec: ModelSpec, identity: str, examples: Examples, score: Score) -> Qualification:
    source = "the shipped examples" if examples.name == SHIPPED else examples.name
    return Qualification(
        role=ROLE,
        model=spec.reference,
        identity=identity,
        version=PROMPT_VERSION,
        settings=material_settings(spec),
        qualified=score.qualified is True,
        date=datetime.now(UTC).date(),
        summary=f"on {source} it {score}",
        evidence={
            "examples": examples.name,
            "examples_digest": examples.digest,
            **msgspec.to_builtins(score),
        },
    )


def recorded(config: Config, spec: ModelSpec, identity: str) -> Qualification | None:
    entry = Lockfile(config).find(ROLE, identity, PROMPT_VERSION, material_settings(spec))
    return entry if entry and _is_current(entry) else None


def _is_current(entry: Qualification) -> bool:
    if entry.version != PROMPT_VERSION:
        return False
    # A user's own examples are theirs to keep or change, and need not be at hand.
    is_own = entry.evidence.get("examples") != SHIPPED
    return is_own or entry.evidence.get("examples_digest") == shipped_examples().digest


def standing(config: Config, identity: str) -> str | None:
    """One line on these weights as a judge, or None if they were never tried. Calls no model."""
    entries = [e for e in Lockfile(config).read() if (e.role, e.identity) == (ROLE, identity)]
    if not entries:
        return None
    current = list(filter(_is_current, entries))
    if not (entry := latest(current)):
        return "not qualified as judge: the calibration has changed since it was tried"
    settings = (
        f" with {', '.join(entry.settings)} set" if len(current) > 1 and entry.settings else ""
    )
    outcome = "qualified" if entry.qualified else "refused"
    return f"{outcome} as judge{settings}, {entry.date}: {entry.summary}"
