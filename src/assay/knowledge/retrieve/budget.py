"""Choosing among more relevant pages than an agent should be handed."""

from heapq import nlargest

from msgspec import Struct

from assay.core.encoding import count_of
from assay.knowledge.retrieve.eligibility import RULES, Candidate, Excluded
from assay.knowledge.retrieve.wording import (
    ManifestEntry,
    ManifestNotes,
    entry_for,
    estimate_tokens,
)
from assay.knowledge.store.index import Index

MAX_PAGES = 20
CLOSEST = 3

_PROHIBITIONS = ("anti-pattern", "constraint")
_UNNAMED_ENTITIES = 5
_MISSES = 20  # After this many pages that are too long, the budget counts as spent.


class ManifestBudget(Struct, frozen=True):
    pages: int = MAX_PAGES
    tokens: int | None = None  # Of the whole text, by `wording.estimate_tokens`.
    closest: int = CLOSEST  # The places for pages that merely resemble the task.


def fit(
    index: Index,
    task: str,
    candidates: list[Candidate],
    budget: ManifestBudget,
    notes: ManifestNotes,
) -> tuple[list[tuple[Candidate, ManifestEntry]], list[Excluded]]:
    """A page is delivered whole or not at all: half of a rule can say the opposite."""
    chosen: dict[int, ManifestEntry] = {}
    left_out = []
    misses = unnamed = 0
    too_many = f"over the budget of {count_of(budget.pages, 'page')}"
    too_long = f"over the budget of {count_of(budget.tokens or 0, 'token')}"
    weak = [c for c in candidates if c.match.is_weak]
    sure = [c for c in candidates if not c.match.is_weak]
    for candidate in (*_in_order_of_admission(sure, budget.pages), *weak):
        header, match = candidate.header, candidate.match
        # In a large repository, any two words meet in the names of many a file.
        is_unnamed = header.type == "entity" and not (match.symbols or match.triggered)
        if len(chosen) >= budget.pages:
            reason = too_many
        elif is_unnamed and unnamed == _UNNAMED_ENTITIES:
            reason = f"over the budget of {unnamed} entities that the task does not name"
        elif misses == _MISSES:
            reason = too_long
        else:
            entry = entry_for(index, candidate, task)
            entries = [*chosen.values(), entry]
            if _fits(notes, entries, len(candidates) - len(entries), budget):
                chosen[header.number] = entry
                unnamed += is_unnamed
                continue
            misses, reason = misses + 1, too_long
        left_out.append(Excluded(header.id, reason))
    return [(c, chosen[c.header.number]) for c in candidates if c.header.number in chosen], left_out


def _fits(
    notes: ManifestNotes, entries: list[ManifestEntry], left_out: int, budget: ManifestBudget
) -> bool:
    if budget.tokens is None:
        return True
    return estimate_tokens(notes.around(entries, left_out)) <= budget.tokens


def _in_order_of_admission(candidates: list[Candidate], pages: int) -> list[Candidate]:
    """By rank, except that a project's many loose matches cannot crowd out all else.

    General prohibitions go before the project's facts, and the last quarter of the places goes to
    the closest matches of any priority. A page that a trigger brought up keeps its place.
    """
    quarter = pages // 4
    rules = sum(c.priority == "P1" and c.header.type in RULES for c in candidates)
    rest = candidates[rules:]
    has_facts = rest and rest[0].priority == "P1"
    reserved = [c for c in rest if c.header.type in _PROHIBITIONS][:quarter] if has_facts else []
    ranked = [*candidates[:rules], *_ahead(reserved, rest)]
    if len(ranked) <= pages:
        return ranked
    first, last = ranked[: pages - quarter], ranked[pages - quarter : pages]
    first += [c for c in last if c.match.triggered or c in reserved]
    waiting = _ahead(first, ranked)[len(first) :]
    closest = nlargest(pages - len(first), waiting, key=lambda c: c.match.score)
    return [*first, *_ahead(closest, waiting)]


def _ahead(some: list[Candidate], among: list[Candidate]) -> list[Candidate]:
    numbers = {c.header.number for c in some}
    return [*some, *(c for c in among if c.header.number not in numbers)]
