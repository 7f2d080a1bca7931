"""Claims as pages: writing new ones, and following their quotes when a source changes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, structs
from rapidfuzz import fuzz

from assay.core.encoding import digest
from assay.core.pages.captures import SourceRecord
from assay.core.pages.record import Page, body_of, folded, slug
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.numbers import numbers_in
from assay.knowledge.text.support import sentence_around
from assay.knowledge.text.words import stemmed, words
from assay.runtime.denials import denies
from assay.runtime.quotes.finding import Locator, Span, find_quotes

# It tells a claim that may come back by itself from one that a person marked stale.
_GONE = "\n\nThe source no longer says this."
_NEARBY = 200
_SAME_WORDING = 85


class ClaimChanges(Struct):
    """The ids of the claims that a new version of a source affected."""

    relocated: list[str] = []
    stale: list[str] = []
    revived: list[str] = []


class Claims:
    def __init__(self, base: KnowledgeBase, sources: Sources) -> None:
        self.changes = ClaimChanges()
        self._base, self._sources = base, sources
        self._by_source: dict[str, dict[str | None, Page]] = defaultdict(dict)
        for page in base:
            if page.type == "claim" and page.source and page.quote:
                self._by_source[page.source][page.path] = page

    def of(self, source: SourceRecord) -> list[Page]:
        return [page for page in self._by_source[source.name].values() if self._owns(source, page)]

    def add(self, source: SourceRecord, draft: Page) -> tuple[Page, bool]:
        """The page of this claim, and whether it is new. What a person did to it stands."""
        unique = digest((source.scope, source.name, folded(draft.title)))[:8]
        page = structs.replace(draft, id=f"{slug(draft.title, 48)}-{unique}")
        if lines := Locator.parse(page.locator or ""):
            page = structs.replace(page, locator=self._sources.locator(source, lines))
        beside = (p for p in self._by_source[source.name].values() if p.locator == page.locator)
        present = self._base.get(page.id) or next(
            (p for p in beside if self._owns(source, p) and _says_the_same(page, p)),
            None,
        )
        if present is None:
            return self._save(page), True
        if _is_gone(present) and present.title == page.title:
            self.changes.revived.append(present.id)
            proof = {name: getattr(page, name) for name in ("quote", "locator", "source_digest")}
            present = self._save(_revived(present), **proof)
        if page.vetted and _is_anothers(present, page) and _says_the_same(page, present):
            by = {name: getattr(page, name) for name in ("extracted_by", "vetted", "extra")}
            present = self._save(present, **by)
        return present, False

    def follow(self, source: SourceRecord, text: str | None) -> None:
        """Bring the claims in line with the source's latest text; None if the file is gone."""
        for claim in self.of(source):
            if missing := [name for name in source.origins if name not in claim.origins]:
                claim = self._save(claim, origins=(*claim.origins, *missing))
            if claim.status not in ("active", "stale"):
                continue
            if text is not None and claim.source_digest == source.digest and not _is_gone(claim):
                # The same text may stand elsewhere in an edited page or PDF.
                lines = Locator.parse(claim.locator or "")
                if lines and claim.locator != (now := self._sources.locator(source, lines)):
                    self._save(claim, locator=now)
                continue
            span = None if text is None else self._place_in(text, claim)
            if text is not None and span:
                self._move(claim, span, text, source)
            elif claim.status == "active":
                self.changes.stale.append(claim.id)
                self._save(claim, status="stale", body=claim.body + _GONE)

    def _owns(self, source: SourceRecord, claim: Page) -> bool:
        """A claim that a person moved to another scope still follows the source it came from."""
        has_its_own = self._sources.get(claim.scope, source.name) is not None
        return claim.scope == source.scope or (
            not has_its_own and claim.source_digest in source.versions
        )

    def _move(self, claim: Page, span: Span, text: str, source: SourceRecord) -> None:
        locator = self._sources.locator(source, Locator.of(text, span.start, span.end))
        if _is_gone(claim):
            self.changes.revived.append(claim.id)
            claim = _revived(claim)
        elif locator != claim.locator:
            self.changes.relocated.append(claim.id)
        self._save(claim, quote=span.text, locator=locator, source_digest=source.digest)

    def _place_in(self, text: str, claim: Page) -> Span | None:
        """Where the quote stands now; of several places, the one with the likest surroundings."""
        quote, old = claim.quote or "", self._sources.text_of(claim) or ""
        spans = list(find_quotes(quote, text))
        places: dict[Locator | None, Span] = {
            Locator.of(old, s.start, s.end): s for s in find_quotes(quote, old)
        }
        if not (
            was := places.get(Locator.parse(claim.locator or ""))
            or next(iter(places.values()), None)
        ):
            return spans[0] if spans else None
        before = sentence_around(old, was.start, was.end)
        fitting = [
            span
            for span in spans
            if _still_holds(claim.title, before, sentence_around(text, span.start, span.end))
        ]
        around = _surroundings(old, was)
        return max(fitting, key=lambda s: fuzz.ratio(around, _surroundings(text, s)), default=None)

    def _save(self, page: Page, **changes: Any) -> Page:
        saved = self._base.save(structs.replace(page, **changes))
        self._by_source[saved.source or ""][saved.path] = saved
        return saved


def draft_of(source: SourceRecord, statement: str, topic: str, **proof: Any) -> Page:
    return Page(
        id="",
        type="claim",
        scope=source.scope,
        source=source.name,
        source_digest=source.digest,
        origins=source.origins,
        body=body_of(statement, f"Section: {topic}" if topic else ""),
        **proof,
    )


def withdraw_summaries(base: KnowledgeBase, stale: Iterable[str]) -> list[str]:
    """A summary that a model wrote is no sounder than the claims that it cites."""
    ids = set(map(folded, stale))
    return [
        base.save(structs.replace(page, status="stale")).id
        for page in base
        if page.type == "entity" and page.status == "active" and page.extracted_by
        if ids & set(map(folded, page.cites))
    ]


def _is_anothers(old: Page, new: Page) -> bool:
    """Whether another model wrote it, which may be one that has not passed."""
    return bool(old.extracted_by and (old.extracted_by != new.extracted_by or not old.vetted))


def _is_gone(claim: Page) -> bool:
    return claim.status == "stale" and claim.body.endswith(_GONE)


def _revived(claim: Page) -> Page:
    return structs.replace(claim, status="active", body=claim.body.removesuffix(_GONE))


def _surroundings(text: str, span: Span) -> str:
    return text[max(span.start - _NEARBY, 0) : span.end + _NEARBY]


def _all_stems(text: str) -> set[str]:
    return set(stemmed(words(text))) - {"a", "an", "the"}


def _still_holds(statement: str, before: str, now: str) -> bool:
    """A quote can outlive its meaning, as when "Do not" is put in front of it."""
    relied_on = _all_stems(statement) & _all_stems(before)
    return denies(before) == denies(now) and relied_on <= _all_stems(now)


def _says_the_same(new: Page, old: Page) -> bool:
    """A model words a fact a little differently each time. One fact is still one page."""
    if new.locator != old.locator or _is_gone(old):
        return False
    one, other = _all_stems(new.title), _all_stems(old.title)
    return (
        (one <= other or other <= one)
        and fuzz.token_sort_ratio(new.title, old.title) >= _SAME_WORDING
        and numbers_in(new.title) == numbers_in(old.title)
        and denies(new.title) == denies(old.title)
    )
