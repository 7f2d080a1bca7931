"""Searching and listing the pages, and fetching one, under the rules of a manifest."""

from msgspec import Struct, field

from assay.core.errors import InputError
from assay.core.pages.record import Page
from assay.knowledge.retrieve.eligibility import RULES, Audience, Eligibility, Priority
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
    """The pages in force that share a word or their meaning with `query`, the best first."""
    eligibility = Eligibility(index, audience)
    query, scopes = checked_task(query), eligibility.priorities
    matches = find_matches(index, query, audience.project, scopes, loosely=True)
    headers = index.headers(number for number, match in matches.items() if not match.is_universal)
    hits: list[Hit] = []
    for header in sorted(
        headers, key=lambda header: (-matches[header.number].score, header.size, header.key)
    ):
        if len(hits) == limit:
            break
        is_barred = eligibility.exclusion(header) or eligibility.is_withheld(header)
        if not (is_barred or eligibility.outdated(header)):
            page, reason = index.page(header), matches[header.number].reason
            priority = eligibility.priority(header)
            hits.append(
                Hit(page.id, priority, page.type, page.title, page.path, reason, page.vetted)
            )
    return hits


def pages_in_force(index: Index, audience: Audience, kind: str | None) -> list[Page]:
    eligibility = Eligibility(index, audience)
    headers = [
        header
        for header in index.headers(index.active_in(eligibility.priorities))
        if kind in (None, header.type)
        if not eligibility.exclusion(header) and not eligibility.is_withheld(header)
    ]
    headers.sort(key=lambda h: (h.type not in RULES, eligibility.priority(h), h.key))
    return [index.page(header) for header in headers]


def page_in_force(index: Index, page_id: str, audience: Audience) -> Page:
    eligibility = Eligibility(index, audience)
    headers = index.headers_with(page_id)
    # One answer for both, so that nobody learns a private id by asking for it.
    if not headers or any(map(eligibility.is_withheld, headers)):
        raise InputError(f"There is no page {page_id!r}, or it is private. Search for its subject.")
    if exclusion := eligibility.exclusion(headers[0]) or eligibility.outdated(headers[0]):
        raise InputError(f"The page {page_id!r} is not delivered: {exclusion.reason}.")
    return index.page(headers[0])
