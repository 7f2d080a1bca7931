"""Adding a page that a person dictates."""

from pathlib import Path

from msgspec import structs

from assay.core.errors import InputError, likely_meant
from assay.core.observer import Observer
from assay.core.pages.reading import parse_page
from assay.core.pages.record import GLOBAL, Page, may_override
from assay.knowledge.ingest.capture import Capture
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.page_writing import render_page
from assay.knowledge.text.outline import Outline, likeliest
from assay.runtime.quotes.finding import Locator, find_quotes


def add_page(base: KnowledgeBase, page: Page, source: Path | None, observer: Observer) -> Page:
    """Write a new page. Its quote, if it has one, is found in `source`, which is captured."""
    page = _checked(page)
    if present := base.get(page.id):
        raise InputError(
            f"The id {page.id!r} is taken by {present.path}. Edit that file, or give another --id."
        )
    for name in (*page.supersedes, *page.overrides, *page.cites):
        if not (other := base.get(name)):
            advice = likely_meant(name, [known.id for known in base])
            raise InputError(f"No page has the id {name!r}. {advice}")
        if name in page.overrides and not may_override(page.scope, other.scope):
            raise InputError(f"A page of {page.scope} cannot override {name!r}, of {other.scope}.")
    if source and page.quote:
        page = _with_proof(base, page, source, observer)
    elif source or page.quote or (page.type == "claim" and not page.cites):
        raise InputError("A claim needs proof: give --source FILE and --quote TEXT together.")
    saved = base.save(page)
    for old in filter(None, map(base.get, page.supersedes)):
        # A general page stays in force for the projects that this one is not for.
        if saved.scope in (old.scope, GLOBAL) and old.status == saved.status == "active":
            base.save(structs.replace(old, status="superseded"))
    return saved


def _checked(page: Page) -> Page:
    try:
        text = render_page(page).encode().decode()
        return parse_page(text, Path("page"))
    except UnicodeError:
        raise InputError("The page holds bytes that are not UTF-8 text.") from None
    except InputError as error:
        raise InputError(str(error).partition(": ")[2]) from None  # There is no file to blame.


def _with_proof(base: KnowledgeBase, page: Page, path: Path, observer: Observer) -> Page:
    capture = Capture(base, [path], page.project, observer)
    [document] = capture.documents
    if not (spans := list(find_quotes(page.quote or "", document.text))):
        raise InputError(f"The quote is not in {path}. Copy it from there as it stands.")
    outline = Outline.of(document.text, document.name)
    if not (spans := [span for span in spans if outline.text[span.start : span.end].strip()]):
        raise InputError(f"The quote is struck out or commented out in {path}, so it is no proof.")
    places = {s: span for span in reversed(spans) for s in outline.within(span.start, span.end)}
    span = places[likeliest(page.title, [*reversed(places)])] if places else spans[0]
    [source] = capture.store()
    return structs.replace(
        page,
        source=source.name,
        source_digest=source.digest,
        locator=capture.sources.locator(source, Locator.of(document.text, span.start, span.end)),
        quote=span.text,
        origins=source.origins,
    )
