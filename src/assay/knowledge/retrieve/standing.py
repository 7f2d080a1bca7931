"""Whether a page is in force for a project today, and at which tier."""

import datetime
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from assay.core.config import Outlet
from assay.core.pages.record import GLOBAL, folded, is_overdue, may_override, scope_of
from assay.knowledge.store.index import Index, KeyKind, PageHeader
from assay.runtime.privacy.projects import Privacy

Priority = Literal["P1", "P2", "P3"]


class Audience(Struct, frozen=True, kw_only=True):
    """Whom pages are delivered to."""

    project: str | None = None
    domains: tuple[str, ...] = ()  # Beside those that assay.toml gives the project.
    outlet: Outlet | None = None  # Pages that are barred from it are treated as unknown.
    today: datetime.date | None = None


class Exclusion(Struct, frozen=True, gc=False):
    """Why a page is not delivered, and the pages that take its place."""

    reason: str
    heirs: tuple[PageHeader, ...] = ()


class Standing:
    def __init__(self, index: Index, audience: Audience) -> None:
        self._index = index
        self._audience = audience
        self._today = (audience.today or datetime.date.today()).isoformat()
        self.privacy = Privacy(index.base.config, index.base.folder)
        domains = (*self.privacy.project(audience.project).domains, *audience.domains)
        self.tiers: dict[str, Priority] = {GLOBAL: "P3"}
        self.tiers |= {f"domain:{folded(name).removeprefix('domain:')}": "P2" for name in domains}
        if audience.project:
            self.tiers[scope_of(audience.project)] = "P1"
        self._successors = self._linked("supersedes")
        self._overriders = self._linked("overrides")
        self._out_of_scope: dict[str, Exclusion] = {}
        self.withholds = audience.outlet in self.privacy.of_projects(self.privacy.projects).barred

    def _linked(self, kind: KeyKind) -> dict[str, list[int]]:
        return {hook.key: hook.numbers for hook in self._index.hooks(kind)}

    def tier(self, card: PageHeader) -> Priority:
        """Of a page that has no bar."""
        return "P1" if card.type == "commitment" else self.tiers[card.scope]

    def is_withheld(self, card: PageHeader) -> bool:
        if not self.withholds:
            return False
        confinement = self.privacy.of_pages([self._index.page(card)], self._index.all_with)
        return self._audience.outlet in confinement.barred

    def bar(self, card: PageHeader) -> Exclusion | None:
        if bar := self._own_bar(card):
            return bar
        overriders = [
            other
            for other in self._linking(self._overriders, card)
            if may_override(other.scope, card.scope) and not self._own_bar(other)
        ]
        return self._replaced("overridden", overriders) if overriders else None

    def _own_bar(self, card: PageHeader) -> Exclusion | None:
        if card.scope not in self.tiers:
            return self._foreign(card.scope)
        # One project's page retires a general page for that project alone.
        successors = [
            other
            for other in self._linking(self._successors, card)
            if other.scope in self.tiers and other.status != "retracted"
        ]
        if successors and card.status in ("active", "superseded"):
            return self._replaced("superseded", successors)
        if card.status != "active":
            return Exclusion(f"its status is {card.status}", tuple(successors))
        if is_overdue(card.review_by, self._today):
            return Exclusion(f"overdue: its review was due by {card.review_by}")
        if card.key in self._index.repeated:
            return Exclusion("another page has the same id")
        return None

    def _linking(self, links: dict[str, list[int]], card: PageHeader) -> Iterable[PageHeader]:
        if card.key not in links:
            return ()
        others = (other for other in self._index.cards(links[card.key]) if other.key != card.key)
        return sorted(others, key=lambda other: other.key)

    def _replaced(self, how: str, heirs: list[PageHeader]) -> Exclusion:
        names = ("a private page" if self.is_withheld(heir) else heir.id for heir in heirs)
        return Exclusion(f"{how} by {', '.join(names)}", tuple(heirs))

    def _foreign(self, scope: str) -> Exclusion:
        if scope not in self._out_of_scope:
            kind, _, name = scope.partition(":")
            if not self._audience.project:
                reason = f"it belongs to the {kind} {name}, and no project was named"
            elif kind == "project":
                reason = f"it belongs to another project, {name}"
            else:
                reason = f"it belongs to the domain {name}, which is not among the project's"
            self._out_of_scope[scope] = Exclusion(reason)
        return self._out_of_scope[scope]
