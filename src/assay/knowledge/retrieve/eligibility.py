"""Which relevant pages are in force for a project today, and in which order they come."""

import datetime
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct, structs

from assay.core.config import Outlet
from assay.core.pages.record import GLOBAL, Page, folded, is_overdue, may_override, scope_of
from assay.knowledge.retrieve.freshness import Freshness
from assay.knowledge.retrieve.matches import PageMatch
from assay.knowledge.store.index import Index, KeyKind, PageHeader
from assay.runtime.privacy.projects import Privacy

Priority = Literal["P1", "P2", "P3"]  # Project, domain and global. Its key in JSON is `tier`.

_BINDING = ("decision", "constraint", "commitment")
RULES = (*_BINDING, "anti-pattern", "pattern")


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


class Eligibility:
    def __init__(self, index: Index, audience: Audience) -> None:
        self._index = index
        self._audience = audience
        self._today = (audience.today or datetime.date.today()).isoformat()
        self.privacy = Privacy(index.base.config, index.base.folder)
        domains = (*self.privacy.project(audience.project).domains, *audience.domains)
        self.priorities: dict[str, Priority] = {GLOBAL: "P3"}
        self.priorities |= {
            f"domain:{folded(name).removeprefix('domain:')}": "P2" for name in domains
        }
        if audience.project:
            self.priorities[scope_of(audience.project)] = "P1"
        self._successors = self._linked("supersedes")
        self._overriders = self._linked("overrides")
        self._freshness = Freshness(index)
        self._out_of_scope: dict[str, Exclusion] = {}
        self.withholds = audience.outlet in self.privacy.of_projects(self.privacy.projects).barred

    def _linked(self, kind: KeyKind) -> dict[str, list[int]]:
        return {keyed.key: keyed.numbers for keyed in self._index.pages_by_key(kind)}

    def priority(self, header: PageHeader) -> Priority:
        """Of a page that has no exclusion."""
        return "P1" if header.type == "commitment" else self.priorities[header.scope]

    def is_withheld(self, header: PageHeader) -> bool:
        if not self.withholds:
            return False
        confinement = self.privacy.of_pages([self._index.page(header)], self._index.all_with)
        return self._audience.outlet in confinement.barred

    def exclusion(self, header: PageHeader) -> Exclusion | None:
        if exclusion := self._own_exclusion(header):
            return exclusion
        overriders = [
            other
            for other in self._linking(self._overriders, header)
            if may_override(other.scope, header.scope) and not self._own_exclusion(other)
        ]
        return self._replaced("overridden", overriders) if overriders else None

    def outdated(self, header: PageHeader) -> Exclusion | None:
        """This reads files, so it is asked only of a page that is about to be delivered."""
        if source := self._freshness.edited_source(self._index.page(header)):
            return Exclusion(f"{source} was edited and no longer says this; ingest it again")
        return None

    def _own_exclusion(self, header: PageHeader) -> Exclusion | None:
        if header.scope not in self.priorities:
            return self._foreign(header.scope)
        # One project's page retires a general page for that project alone.
        successors = [
            other
            for other in self._linking(self._successors, header)
            if other.scope in self.priorities and other.status != "retracted"
        ]
        if successors and header.status in ("active", "superseded"):
            return self._replaced("superseded", successors)
        if header.status != "active":
            return Exclusion(f"its status is {header.status}", tuple(successors))
        if is_overdue(header.review_by, self._today):
            return Exclusion(f"overdue: its review was due by {header.review_by}")
        if header.key in self._index.repeated:
            return Exclusion("another page has the same id")
        return None

    def _linking(self, links: dict[str, list[int]], header: PageHeader) -> Iterable[PageHeader]:
        if header.key not in links:
            return ()
        others = (
            other for other in self._index.headers(links[header.key]) if other.key != header.key
        )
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


class Excluded(Struct, frozen=True, gc=False):
    id: str
    reason: str


class Candidate(Struct, frozen=True, gc=False):
    header: PageHeader
    priority: Priority
    match: PageMatch

    def rank(self) -> tuple[bool, Priority, int, float, int, str]:
        header = self.header
        kind = (
            0
            if self.priority != "P1" or header.type in _BINDING
            else 1
            if header.type in RULES
            else 2
        )
        return self.match.is_weak, self.priority, kind, -self.match.score, header.size, header.key


def split_by_eligibility(
    index: Index, eligibility: Eligibility, matches: dict[int, PageMatch]
) -> tuple[list[Candidate], list[Excluded]]:
    """The relevant pages that are in force, and the reasons against the others."""
    candidates: dict[int, Candidate] = {}
    barred: dict[int, Excluded] = {}
    inherited = set()
    # In a set order, so that an heir of two pages always takes its reason from the same one.
    waiting = [(header, matches[header.number]) for header in index.headers(matches)]
    waiting.sort(key=lambda pair: (-pair[1].score, pair[0].key))
    for header, match in waiting:
        is_withheld = eligibility.is_withheld(header)
        if exclusion := eligibility.exclusion(header):
            reason = exclusion.reason
            # What replaces a relevant page is relevant, in whatever words it is written.
            for heir in () if is_withheld else exclusion.heirs:
                if (header.number, heir.number) not in inherited:
                    inherited.add((header.number, heir.number))
                    why = f"it takes the place of {header.id}"
                    waiting.append((heir, structs.replace(match, reason=why, triggered=True)))
        elif header.type == "commitment" and header.has_triggers and not match.triggered:
            reason = "a commitment none of whose triggers matches"
        else:
            present = candidates.get(header.number)
            if not is_withheld and (not present or present.match.score < match.score):
                candidates[header.number] = Candidate(header, eligibility.priority(header), match)
            continue
        is_foreign = header.scope not in eligibility.priorities
        if not (is_withheld or match.is_weak or (match.is_universal and is_foreign)):
            barred[header.number] = Excluded(header.id, reason)
    excluded = [entry for number, entry in barred.items() if number not in candidates]
    return list(candidates.values()), sorted(excluded, key=lambda entry: (entry.id, entry.reason))


def displaced_by(index: Index, eligibility: Eligibility, pages: list[Page]) -> Iterator[Excluded]:
    """What these pages override or supersede, which bears on a task as they do."""
    for name in sorted({name for page in pages for name in page.overrides + page.supersedes}):
        for header in index.headers_with(name):
            if (exclusion := eligibility.exclusion(header)) and not eligibility.is_withheld(header):
                yield Excluded(header.id, exclusion.reason)
