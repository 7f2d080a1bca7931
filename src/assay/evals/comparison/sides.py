"""What A and B name."""

from dataclasses import dataclass, replace

from assay.core.errors import InputError, likely_meant
from assay.evals.comparison.pairing import with_content
from assay.ledger.database import Ledger
from assay.ledger.queries import cases_of
from assay.ledger.records import CaseRecord, RunRecord
from assay.ledger.runs import find_run, match_run, recent_runs


@dataclass(frozen=True)
class Side:
    """A run, or the part of one that has a model or a prompt. Runs are never pooled."""

    run: RunRecord
    model: str | None = None
    prompt: str | None = None  # An empty name chooses the cases that have no named prompt.

    @property
    def label(self) -> str:
        return "@".join(filter(None, (self.run.name, self.model, self.prompt)))

    def cases(self, ledger: Ledger) -> list[CaseRecord]:
        chosen = (
            case
            for case in cases_of(ledger, self.run.number or 0)
            if case.outcome
            and self.model in (None, case.model)
            and self.prompt in (None, case.prompt or "")
        )
        return with_content(ledger, chosen)


def find_side(ledger: Ledger, written: str) -> Side:
    """`RUN`, `RUN@MODEL`, `RUN@PROMPT` or `RUN@MODEL@PROMPT`."""
    name, _, part = written.partition("@")
    if not name:
        raise InputError(f"{written!r} names no run. `assay runs` lists them.")
    run = find_run(ledger, name, of_suites=True)
    if not run.suites:
        raise InputError(f"The run {run.name} is of `assay {run.command}`, and holds no cases.")
    return part_of(ledger, run, part)


def part_of(ledger: Ledger, run: RunRecord, part: str) -> Side:
    if not part:
        return Side(run)
    parts = _parts_of(ledger, run)
    if part not in parts:
        advice = likely_meant(part, parts)
        raise InputError(f"The run {run.name} has no model or prompt {part!r}. {advice}")
    return parts[part]


def find_sides(ledger: Ledger, a: str, b: str) -> tuple[Side, Side]:
    """A bare model or prompt is taken from the latest run with both, or else its own latest."""
    found = {
        name: find_side(ledger, name) for name in (a, b) if match_run(ledger, name.split("@")[0])
    }
    bare = [name for name in (a, b) if name not in found]
    known: dict[str, Side] = {}
    for run in recent_runs(ledger) if bare else ():
        parts = _parts_of(ledger, run) if run.suites else {}
        known = parts | known
        if all(name in parts for name in bare) and run.finished:
            known |= parts
            break
    for name in bare:
        if name not in known:
            find_run(ledger)  # An empty ledger has a better message.
            advice = likely_meant(name, ["latest", "previous", *known])
            raise InputError(f"There is no run, model or prompt {name!r}. {advice}")
    found = known | found
    return found[a], found[b]


def _parts_of(ledger: Ledger, run: RunRecord) -> dict[str, Side]:
    parts, whole = {}, Side(run)
    query = "SELECT DISTINCT model, prompt FROM cases WHERE run = ?"
    for model, prompt in ledger.rows(query, (run.number,)):
        if prompt:
            parts[prompt] = replace(whole, prompt=prompt)
        if model:
            parts[model] = replace(whole, model=model)
        if model and prompt:
            parts[f"{model}@{prompt}"] = Side(run, model, prompt)
    return parts
