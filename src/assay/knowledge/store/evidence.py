"""Pages as evidence for something that a model derives from them."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from assay.core.encoding import count_of
from assay.core.observer import Observer
from assay.core.pages.record import Page, folded, is_overdue
from assay.core.views import markdown
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.support import content_stems
from assay.knowledge.text.withdrawn import standing_text
from assay.models.schemas import closed_object
from assay.runtime.denials import denies

TEXT: dict[str, Any] = {"type": "string"}
SECTION = "Section: "
_LONGEST_DETAILS = 600


def in_force(base: KnowledgeBase) -> list[Page]:
    today = date.today().isoformat()
    active = [page for page in base if page.status == "active"]
    replaced = {folded(old) for page in active for old in page.supersedes}
    return [
        p for p in active if folded(p.id) not in replaced and not is_overdue(p.review_by, today)
    ]


def with_sound_proof(base: KnowledgeBase, pages: Iterable[Page], observer: Observer) -> list[Page]:
    """Without the claims whose quote is not where they say. One with none is a person's word."""
    sources = Sources(base)
    sound: list[Page] = []
    broken: list[Page] = []
    for page in pages:
        is_broken = page.type == "claim" and page.quote and sources.flaw_in(page)
        (broken if is_broken else sound).append(page)
    if broken:
        observer.notice(
            f"Left out for a broken proof: {count_of(len(broken), 'claim')}, such as "
            f"{broken[0].id}. `assay kb lint` says why."
        )
    return sound


def gist(page: Page, longest: int | None = _LONGEST_DETAILS) -> str:
    """What a page asserts, on one line."""
    details = "" if page.quote else " ".join(page.details.split())[:longest]
    is_bare_ban = page.type == "anti-pattern" and not denies(page.title)
    title = f"Never do this - {page.title}" if is_bare_ban else page.title
    return f"{title.rstrip('.')}. {details}" if details else title


def section_of(page: Page) -> str:
    """The headings above a claim. "The limit is 5 MB" may hold under these alone."""
    line = page.details.partition("\n")[0]
    return line.removeprefix(SECTION) if page.quote and line.startswith(SECTION) else ""


def own_words(pages: Sequence[Page], longest: int | None = None) -> dict[str, str]:
    """By id, what each asserts, after those of its headings that tell it from the others."""
    headings = [section_of(page).split(" > ") for page in pages]
    shared = set(headings[0]).intersection(*headings) if pages else set()
    said = {}
    for page, above in zip(pages, headings, strict=True):
        own = [h for h in above if h and h not in shared and not page.title.startswith(f"{h}:")]
        said[page.id] = ": ".join([*own, gist(page, longest)])
    return said


def wording_of(pages: Iterable[Page]) -> str:
    """All that the pages say, to hold a statement against."""
    sections: dict[str, list[str]] = {"": []}
    for page in pages:
        parts = sections.setdefault(section_of(page).replace(" > ", ": "), [])
        parts.append(said := gist(page, None))
        # Without the words that introduce it, an item of a list can say the opposite.
        if content_stems(page.quote or "") - content_stems(said):
            parts.append(standing_text(page.quote or "", page.source or ""))
    return "\n\n".join(
        part
        for section, parts in sections.items()
        for part in dict.fromkeys([f"# {section}", *parts] if section else parts)
    )


def listed(pages: Sequence[Page]) -> str:
    said = own_words(pages, _LONGEST_DETAILS)
    return "\n".join(f"[{page.id}] {said[page.id]}" for page in pages)


def id_among(pages: Sequence[Page]) -> dict[str, Any]:
    return TEXT | {"enum": [page.id for page in pages]}


def list_of(items: dict[str, Any], most: int) -> dict[str, Any]:
    """The bound ends the reply of a model that repeats itself."""
    return {"type": "array", "items": items, "maxItems": most}


def record_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return closed_object(properties)


def cited_line(page: Page) -> str:
    """A Markdown list item by which a person can check the page."""
    where = f", {page.source} {page.locator}" if page.source and page.locator else ""
    line = f"- {markdown.escape(page.title)} (`{page.id}`, {markdown.escape(page.scope + where)})"
    return f"{line}\n  > {markdown.escape(' '.join(page.quote.split()))}" if page.quote else line


def projects_of(pages: Iterable[Page]) -> tuple[str, ...]:
    return tuple(sorted({name for page in pages for name in (page.project, *page.origins) if name}))
