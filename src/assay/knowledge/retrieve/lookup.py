"""Searching the pages, and fetching one, under the rules of a manifest."""

from msgspec import Struct, field

from assay.core.errors import InputError
from assay.core.pages.record import Page
from assay.knowledge.retrieve.eligibility import Audience, Eligibility, Priority
from assay.knowledge.retrieve.relevance import checked_task, find_matches
from assay.knowledge.store.index import Index


class Hit(Struct, frozen=True):
    id: str
    priority: Priority = field(name="tier")
    type: str
    title: str
    path: str | None
    reason: str
    vetted: bool | None

    @property
    def label(self) -> str:
        return f"{self.type} (unvetted)" if self.vetted is False else self.type


def search(index: Index, query: str, audience: Audience, limit: int) -> list[Hit]:
    """The pages in force that share any word with `query`, the best first."""
    eligibility = Eligibility(index, audience)
    matches = find_matches(index, checked_task(query), audience.project, loosely=True)
    cards = index.cards(number for number, match in matches.items() if not match.is_universal)
    hits: list[Hit] = []
    for card in sorted(cards, key=lambda card: (-matches[card.number].score, card.size, card.key)):
        if len(hits) == limit:
            break
        if not eligibility.exclusion(card) and not eligibility.is_withheld(card):
            page, reason = index.page(card), matches[card.number].reason
            priority = eligibility.priority(card)
            hits.append(
                Hit(page.id, priority, page.type, page.title, page.path, reason, page.vetted)
            )
    return hits


def page_in_force(index: Index, page_id: str, audience: Audience) -> Page:
    eligibility = Eligibility(index, audience)
    cards = index.cards_with(page_id)
    # One answer for both, so that nobody learns a private id by asking for it.
    if not cards or any(map(eligibility.is_withheld, cards)):
        raise InputError(f"There is no page {page_id!r}, or it is private. Search for its subject.")
    if exclusion := eligibility.exclusion(cards[0]):
        raise InputError(f"The page {page_id!r} is not delivered: {exclusion.reason}.")
    return index.page(cards[0])
