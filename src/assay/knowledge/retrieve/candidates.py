"""The relevant pages that are in force, in the order of their claim on a manifest."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct, structs

from assay.core.pages.record import Page
from assay.knowledge.retrieve.relevance import PageMatch
from assay.knowledge.retrieve.standing import Priority, Standing
from assay.knowledge.store.index import Index, PageHeader

# How near each page is to the task in meaning, from 0 to 1.
Reranker = Callable[[str, Sequence[Page]], Sequence[float]]

_BINDING = ("decision", "constraint", "commitment")
RULES = (*_BINDING, "anti-pattern", "pattern")
_RERANKED = 60


class Excluded(Struct, frozen=True, gc=False):
    id: str
    reason: str


class Candidate(Struct, frozen=True, gc=False):
    card: PageHeader
    tier: Priority
    match: PageMatch

    def rank(self) -> tuple[Priority, int, float, int, str]:
        card = self.card
        kind = 0 if self.tier != "P1" or card.type in _BINDING else 1 if card.type in RULES else 2
        return self.tier, kind, -self.match.score, card.size, card.key


def split_by_eligibility(
    index: Index, standing: Standing, matches: dict[int, PageMatch]
) -> tuple[list[Candidate], list[Excluded]]:
    """The relevant pages that are in force, and the reasons against the others."""
    candidates: dict[int, Candidate] = {}
    barred: dict[int, Excluded] = {}
    inherited = set()
    # In a set order, so that an heir of two pages always takes its reason from the same one.
    waiting = [(card, matches[card.number]) for card in index.cards(matches)]
    waiting.sort(key=lambda pair: (-pair[1].score, pair[0].key))
    for card, match in waiting:
        is_withheld = standing.is_withheld(card)
        if bar := standing.bar(card):
            reason = bar.reason
            # What replaces a relevant page is relevant, in whatever words it is written.
            for heir in () if is_withheld else bar.heirs:
                if (card.number, heir.number) not in inherited:
                    inherited.add((card.number, heir.number))
                    why = f"it takes the place of {card.id}"
                    waiting.append((heir, structs.replace(match, reason=why, triggered=True)))
        elif card.type == "commitment" and card.has_triggers and not match.triggered:
            reason = "a commitment none of whose triggers matches"
        else:
            present = candidates.get(card.number)
            if not is_withheld and (not present or present.match.score < match.score):
                candidates[card.number] = Candidate(card, standing.tier(card), match)
            continue
        if not is_withheld and not (match.standing and card.scope not in standing.tiers):
            barred[card.number] = Excluded(card.id, reason)
    excluded = [entry for number, entry in barred.items() if number not in candidates]
    return list(candidates.values()), sorted(excluded, key=lambda entry: (entry.id, entry.reason))


def displaced_by(index: Index, standing: Standing, pages: list[Page]) -> Iterator[Excluded]:
    """What these pages override or supersede, which bears on a task as they do."""
    for name in sorted({name for page in pages for name in page.overrides + page.supersedes}):
        for card in index.cards_with(name):
            if (bar := standing.bar(card)) and not standing.is_withheld(card):
                yield Excluded(card.id, bar.reason)


def reranked(
    index: Index, task: str, candidates: list[Candidate], reranker: Reranker
) -> list[Candidate]:
    """Meaning reorders the best pages within their tiers. It makes no page relevant."""
    best = candidates[:_RERANKED]
    if len(best) < 2:
        return candidates
    nearness = reranker(task, [index.page(candidate.card) for candidate in best])
    highest = max(candidate.match.score for candidate in best) or 1
    # The others are put on the same scale, since a budget compares scores across tiers.
    nearness = [*nearness, *[0.0] * (len(candidates) - len(best))]
    rescored = [
        structs.replace(
            c, match=structs.replace(c.match, score=c.match.score / highest / 2 + round(near, 3))
        )
        for c, near in zip(candidates, nearness, strict=True)
    ]
    return sorted(rescored[:_RERANKED], key=Candidate.rank) + rescored[_RERANKED:]
