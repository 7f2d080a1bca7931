"""Claims as pages: writing new ones, and following their quotes when a source changes."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from msgspec import Struct, structs

from assay.core.encoding import digest
from assay.core.pages.captures import SourceRecord, is_file_name
from assay.core.pages.record import Page, body_of, folded, slug
from assay.knowledge.ingest.following import place_of
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.evidence import SECTION, section_of
from assay.knowledge.store.sources import Sources
from assay.knowledge.store.verdicts import PASSED_GOLDEN, Verdicts
from assay.knowledge.text.outline import Outline
from assay.knowledge.text.support import wording
from assay.knowledge.text.withdrawn import standing_text
from assay.knowledge.text.words import stemmed, words
from assay.runtime.quotes.finding import Locator, Span

# It tells a claim that may come back by itself from one that a person marked stale.
_GONE = "\n\nThe source no longer says this."
_FIRST_SOURCE = "first_source"  # Its file's name before any rename, which its id was made from.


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
        self._by_quote: dict[tuple[str, str], set[str | None]] = defaultdict(set)
        self._earlier_names: dict[str, set[str]] = defaultdict(set)
        for page in base:
            if page.source and page.quote and (page.type == "claim" or page.source_digest):
                self._list(page)

    def of(self, source: SourceRecord) -> list[Page]:
        return [page for page in self._by_source[source.name].values() if self._owns(source, page)]

    def add(self, source: SourceRecord, draft: Page) -> tuple[Page, bool]:
        """The page of this claim, and whether it is new. What a person did to it stands."""
        if lines := Locator.parse(draft.locator or ""):
            draft = structs.replace(draft, locator=self._sources.locator(source, lines))
        page, present = self._named(source, draft)
        present = present or self._reworded(source, page)
        if present is None:
            marked = [old for old in self._marked if _rests_on_the_same(page, old)]
            if retired := next(filter(_is_retired, marked), None):
                return retired, False
            if marked:
                page = structs.replace(page, vetted=False, extra=page.extra | {PASSED_GOLDEN: True})
            return self._save(page), True
        if _is_gone(present) and present.title == page.title:
            self.changes.revived.append(present.id)
            proof = {name: getattr(page, name) for name in ("quote", "locator", "source_digest")}
            present = self._save(_revived(present), **proof)
        is_confirmed = page.vetted and _is_anothers(present, page) and _say_the_same(page, present)
        if is_confirmed and not self._verdicts.is_doubted(present):
            by = {name: getattr(page, name) for name in ("extracted_by", "vetted", "extra")}
            present = self._save(present, **by)
        return present, False

    def follow(self, source: SourceRecord, text: str | None) -> None:
        """Bring the claims in line with the source's latest text; None if the file is gone."""
        if text is not None and not self._by_source[source.name]:
            self._follow_rename(source)
        for claim in self.of(source):
            if missing := [name for name in source.origins if name not in claim.origins]:
                claim = self._save(claim, origins=(*claim.origins, *missing))
            if claim.status not in ("active", "stale"):
                continue
            if text is not None and self._is_current(claim, source, text):
                # The same text may stand elsewhere in an edited page or PDF.
                lines = Locator.parse(claim.locator or "")
                if lines and claim.locator != (now := self._sources.locator(source, lines)):
                    self._save(claim, locator=now)
                continue
            before = self._sources.text_of(claim) or ""
            if text is not None and (span := place_of(claim, before, text)):
                self._move(claim, span, text, source)
            elif claim.status == "active":
                self.changes.stale.append(claim.id)
                self._save(claim, status="stale", body=claim.body + _GONE)

    @cached_property
    def _verdicts(self) -> Verdicts:
        return Verdicts(self._base.config)

    @cached_property
    def _marked(self) -> list[Page]:
        """The claims that a person has retired or doubted, whichever file they came from."""
        claims = (page for page in self._base if page.type == "claim" and page.source_digest)
        return [page for page in claims if _is_retired(page) or self._verdicts.is_doubted(page)]

    @cached_property
    def _by_digest(self) -> dict[tuple[str, str], list[SourceRecord]]:
        found = defaultdict(list)
        for source in self._sources.all():
            found[source.scope, source.digest].append(source)
        return found

    def _named(self, source: SourceRecord, draft: Page) -> tuple[Page, Page | None]:
        """The draft with its id, and the page that has that id now or had it before a rename."""
        names = (source.name, *sorted(self._earlier_names[source.name]))
        # The same words under another heading are about something else.
        for section in ((), (draft.details,)):
            keys = (digest((source.scope, name, folded(draft.title), *section)) for name in names)
            ids = [f"{slug(draft.title, 48)}-{key[:8]}" for key in keys]
            pages = filter(None, map(self._base.get, ids))
            present = next((page for page in pages if page.source == source.name), None)
            is_taken = present is None and self._base.get(ids[0])  # It went with a renamed file.
            if not is_taken and not (present and _is_elsewhere(draft, present)):
                break
        return structs.replace(draft, id=ids[0]), present

    def _reworded(self, source: SourceRecord, page: Page) -> Page | None:
        """A model words a fact a little differently each time. One fact is still one page."""
        paths = self._by_quote[source.name, page.quote or ""]
        beside = filter(None, map(self._by_source[source.name].get, sorted(paths, key=str)))
        same = (old for old in beside if old.type == "claim" and _say_the_same(page, old))
        return next((old for old in same if self._owns(source, old)), None)

    def _follow_rename(self, source: SourceRecord) -> None:
        """A new file with the text of one that is gone takes over its pages, as they are."""
        for old in self._by_digest.get((source.scope, source.digest), ()):
            is_gone = is_file_name(old.name) and not (self._sources.root / old.name).exists()
            if is_gone and old.name != source.name:
                for page in self.of(old):
                    if page.source_digest != source.digest:  # Its proof is in an older copy.
                        continue
                    del self._by_source[old.name][page.path]
                    extra = {_FIRST_SOURCE: old.name} | page.extra
                    self._save(page, source=source.name, extra=extra)
                    self.changes.relocated.append(page.id)

    def _is_current(self, claim: Page, source: SourceRecord, text: str) -> bool:
        standing = standing_text(text, source.name)
        is_unchanged = claim.source_digest == source.digest and not _is_gone(claim)
        return is_unchanged and (standing == text or (claim.quote or "") in standing)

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
        held = Outline.of(text, source.name).within(span.start, span.end)
        if held and claim.details.startswith(SECTION) and "\n" not in claim.details:
            claim = structs.replace(claim, body=_body(claim.title, held[-1].topic))
        self._save(claim, quote=span.text, locator=locator, source_digest=source.digest)

    def _save(self, page: Page, **changes: Any) -> Page:
        return self._list(self._base.save(structs.replace(page, **changes)))

    def _list(self, page: Page) -> Page:
        name = page.source or ""
        self._by_source[name][page.path] = page
        self._by_quote[name, page.quote or ""].add(page.path)
        if _FIRST_SOURCE in page.extra:
            self._earlier_names[name].add(str(page.extra[_FIRST_SOURCE]))
        return page


def draft_of(source: SourceRecord, statement: str, topic: str, **proof: Any) -> Page:
    return Page(
        id="",
        type="claim",
        scope=source.scope,
        source=source.name,
        source_digest=source.digest,
        origins=source.origins,
        body=_body(statement, topic),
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


def _body(statement: str, topic: str) -> str:
    return body_of(statement, f"{SECTION}{topic}" if topic else "")


def _is_anothers(old: Page, new: Page) -> bool:
    """Whether another model wrote it, which may be one that has not passed."""
    return bool(old.extracted_by and (old.extracted_by != new.extracted_by or not old.vetted))


def _is_gone(claim: Page) -> bool:
    return claim.status == "stale" and claim.body.endswith(_GONE)


def _is_retired(claim: Page) -> bool:
    return claim.status != "active" and not _is_gone(claim)


def _revived(claim: Page) -> Page:
    return structs.replace(claim, status="active", body=claim.body.removesuffix(_GONE))


def _share_lines(one: Page, other: Page) -> bool:
    a, b = Locator.parse(one.locator or ""), Locator.parse(other.locator or "")
    return bool(a and b and a.first <= b.last and b.first <= a.last)


def _is_elsewhere(new: Page, old: Page) -> bool:
    return old.status == "active" and new.details != old.details and not _share_lines(new, old)


def _say_the_same(new: Page, old: Page) -> bool:
    one, other = (set(stemmed(words(page.title))) - {"a", "an", "the"} for page in (new, old))
    return one == other and _share_lines(new, old) and not _is_gone(old)


def _rests_on_the_same(new: Page, old: Page) -> bool:
    """So neither another file name nor other words bring back what a person has ruled on."""
    if new.scope != old.scope:
        return False
    quote, headings = wording(old.quote or ""), (_heading(new), _heading(old))
    is_within = bool(quote) and f" {quote} " in f" {wording(new.quote or '')} "
    is_beside = is_within and (headings[0] == headings[1] or not all(headings))
    return is_beside or wording(new.title) == wording(old.title)


def _heading(claim: Page) -> str:
    """Not the document's title, which may be its file's name."""
    above, _, heading = section_of(claim).rpartition(" > ")
    return heading if above else ""
