"""Writing rules as pages with the status `proposed`, which no agent is told."""

from collections import defaultdict

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.pages.captures import SourceRecord
from assay.core.pages.record import Page, RuleType, body_of, folded, slug
from assay.knowledge.ingest.capture import Capture
from assay.knowledge.ingest.claims import draft_of
from assay.knowledge.rules.cues import rules_in
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.text.outline import Outline
from assay.runtime.quotes.finding import Locator

PROPOSED_BY = "proposed_by"  # A key in the front matter.
MAX_LESSONS_WAITING = 100
_LONGEST = {"title": 300, "reason": 2000}
_PROOF = ("source", "source_digest", "locator", "quote", "origins")


def propose_rules(capture: Capture, *, add_new: bool = True) -> list[Page]:
    """The new proposals of the stored sources. One that its source no longer makes is deleted."""
    base, new = capture.base, []
    waiting: dict[str | None, list[Page]] = defaultdict(list)
    for page in base:
        if page.status == "proposed" and page.source_digest and page.scope == capture.scope:
            waiting[page.source].append(page)
    read = {document.name: document.text for document in capture.documents}
    drafts: dict[str, Page] = {}
    for name, text in read.items():
        source = capture.sources.get(capture.scope, name)
        if source and (add_new or name in waiting):
            for draft in _drafts(capture, source, text):
                drafts.setdefault(draft.id, draft)
    for entry in capture.captured:
        for page in waiting[entry.source]:
            if found := drafts.get(page.id):
                base.save(structs.replace(page, **{key: getattr(found, key) for key in _PROOF}))
            else:
                base.delete(page)
    for draft in drafts.values() if add_new else ():
        if not base.get(draft.id):
            new.append(base.save(draft))
    return new


def _drafts(capture: Capture, source: SourceRecord, text: str) -> list[Page]:
    outline, drafts = Outline.of(text, source.name), []
    for kind, sentence in rules_in(outline, source.name):
        start, end = sentence.quote_start, sentence.end
        locator = capture.sources.locator(source, Locator.of(text, start, end))
        page = draft_of(
            source, sentence.statement, sentence.topic, quote=text[start:end], locator=locator
        )
        page_id = _id_of(source.scope, page.title)
        drafts.append(structs.replace(page, id=page_id, type=kind, status="proposed"))
    return drafts


def propose_lesson(
    base: KnowledgeBase, kind: RuleType, title: str, reason: str, scope: str, by: str
) -> Page:
    """The page of this lesson. If it was proposed before, that one stands, whatever its status."""
    for name, text in (("title", title), ("reason", reason)):
        if len(text) > _LONGEST[name]:
            raise InputError(f"The {name} is over the limit of {_LONGEST[name]:,} characters.")
        # A reviewer must see all that will bind.
        if not "".join(text.split()).isprintable():
            raise InputError(f"The {name} holds control or invisible characters. Remove them.")
    if not title.strip():
        raise InputError("The title is empty. State the lesson in one line.")
    page = Page(
        id=_id_of(scope, title),
        type=kind,
        scope=scope,
        status="proposed",
        body=body_of(title, reason),
        extra={PROPOSED_BY: by},
    )
    if present := base.get(page.id):
        return present
    if sum(p.status == "proposed" and PROPOSED_BY in p.extra for p in base) >= MAX_LESSONS_WAITING:
        raise InputError(
            f"{MAX_LESSONS_WAITING} lessons already wait. Ask a person to run `assay kb review`."
        )
    return base.save(page)


def _id_of(scope: str, title: str) -> str:
    """Not of the source, so that a rule which was turned down stays so under a new file name."""
    return f"{slug(title, 32)}-{digest(('rule', scope, folded(' '.join(title.split()))))[:6]}"
