"""`kb review`: a proposed rule binds on a person's word alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import structs

from assay.core.errors import InputError, likely_meant
from assay.core.observer import Observer
from assay.core.pages.captures import name_of
from assay.core.pages.record import Page, RuleType, body_of, folded
from assay.knowledge.rules.proposals import PROPOSED_BY
from assay.knowledge.store.base import KnowledgeBase
from assay.runtime.quotes.finding import Locator

_SHOWN = ("id", "type", "scope", "title", "details", "source", "locator", "quote", "path")
_ANSWERS = ("yes", "no", "skip", "quit")


@dataclass
class RuleReview:
    """The proposals that were looked at, by what became of them."""

    accepted: list[Page] = field(default_factory=list)
    rejected: list[Page] = field(default_factory=list)
    waiting: list[Page] = field(default_factory=list)

    def document(self) -> dict[str, Any]:
        return {
            outcome: [
                {key: getattr(page, key) for key in _SHOWN}
                | {PROPOSED_BY: page.extra.get(PROPOSED_BY)}
                for page in pages
            ]
            for outcome, pages in vars(self).items()
        }


def waiting_rules(base: KnowledgeBase, names: Sequence[str], project: str | None) -> list[Page]:
    """In the order of their sources. A name is an id, a source, or a folder of sources."""
    waiting = [
        p for p in base if p.status == "proposed" and (not project or p.project == folded(project))
    ]
    waiting.sort(key=lambda page: (page.source or "", _first_line(page), page.id))
    chosen: set[str | None] = set()
    for name in names:
        within = name_of(Path(name), base.config.root)
        found = [
            page
            for page in waiting
            if folded(page.id) == folded(name)
            or page.source in (name, within)
            or (page.source or "").startswith(f"{within}/")
        ]
        if not found:
            if page := base.get(name):
                raise InputError(
                    f"{page.id} is not under review here: it is {page.status}, in {page.scope}."
                )
            advice = likely_meant(name, [page.id for page in waiting])
            raise InputError(f"No proposal has the id or source {name!r}. {advice}".strip())
        chosen.update(page.path for page in found)
    return [page for page in waiting if page.path in chosen or not names]


def _first_line(page: Page) -> int:
    return lines.first if (lines := Locator.parse(page.locator or "")) else 0


def _is_part(claim: Page, rule: Page) -> bool:
    """Whether the claim is the rule's sentence, or an item of the rule's list."""
    lines = Locator.parse(rule.locator or "")
    is_item = lines and lines.first < _first_line(claim) <= lines.last
    quote, whole = claim.quote or "", rule.quote or ""
    return quote == whole or bool(is_item and quote in whole)


def described(page: Page) -> Iterator[str]:
    """All that an agent would be told of it."""
    yield f"{'ban' if page.type == 'anti-pattern' else page.type}: {page.title}"
    yield from (f"  {line}" for line in page.details.splitlines() if line.strip())
    if page.quote and (quote := " ".join(page.quote.split())) != page.title:
        yield f"  > {quote}"
    for key in ("triggers", "supersedes", "overrides"):
        if values := getattr(page, key):
            yield f"  {key}: {', '.join(values)}"
    by = page.extra.get(PROPOSED_BY)
    origin = f"{page.source} {page.locator}" if page.source else f"proposed by {by or 'hand'}"
    yield f"  {page.id}  ({page.scope}; {origin})"


class RuleReviewer:
    def __init__(self, base: KnowledgeBase, by: str | None) -> None:
        self.done = RuleReview()
        self._base, self._by = base, by
        self._claims: dict[tuple[str, str | None], list[Page]] = defaultdict(list)
        for page in base:
            if page.type == "claim" and page.quote:
                self._claims[page.scope, page.source].append(page)

    def accept(self, page: Page, kind: RuleType | None = None, title: str | None = None) -> None:
        approval = {"approved": date.today().isoformat()}
        approval |= {"approved_by": self._by} if self._by else {}
        # Its sentences are claims too, and an agent need not be told them twice.
        twins = [c.id for c in self._claims[page.scope, page.source] if _is_part(c, page)]
        rule = structs.replace(
            page,
            type=kind or page.type,
            status="active",
            body=body_of(title, page.details) if title else page.body,
            overrides=tuple(dict.fromkeys((*page.overrides, *twins))),
            extra=approval,
        )
        self.done.accepted.append(self._base.save(rule))

    def reject(self, page: Page) -> None:
        """The page stays, so that it is not proposed again."""
        self.done.rejected.append(self._base.save(structs.replace(page, status="retracted")))

    def ask_about(self, pages: Sequence[Page], observer: Observer) -> None:
        """Each answer is saved at once. With nobody to ask, all go on waiting."""
        for number, page in enumerate(pages, 1):
            question = f"Accept? ({number:,} of {len(pages):,})"
            answer = observer.choose(question, _ANSWERS, ["", *described(page)])
            if answer in (None, "quit"):
                self.done.waiting += pages[number - 1 :]
                return
            if answer == "yes":
                self.accept(page)
            elif answer == "no":
                self.reject(page)
            else:
                self.done.waiting.append(page)
