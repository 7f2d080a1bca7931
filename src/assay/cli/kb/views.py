"""What the `kb` commands print."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from assay.core.encoding import count_of, shorten
from assay.core.views.blocks import Block, Section, Table, Verbatim, dim

if TYPE_CHECKING:
    from assay.knowledge.ingest.capture import Capture
    from assay.knowledge.ingest.running import Ingested
    from assay.knowledge.promote.mining import MiningResult
    from assay.knowledge.promote.synthesis import SummaryPage
    from assay.knowledge.retrieve.answering import CitedAnswer
    from assay.knowledge.retrieve.lookup import Hit
    from assay.knowledge.retrieve.receipts import Receipt, Verification


def captured(capture: "Capture") -> Iterator[Block]:
    for entry in capture.captured:
        if entry.state != "unchanged":
            yield f"{entry.state:<8} {entry.digest[:12]}  {entry.source}"
    yield from _totals(capture)


def _totals(capture: "Capture") -> Iterator[Block]:
    states = Counter(entry.state for entry in capture.captured)
    yield f"Sources: {', '.join(f'{count:,} {state}' for state, count in states.items())}."
    changes = capture.claims.changes
    for page_id in changes.stale:
        yield f"Now stale: {page_id}"
    if changes.relocated or changes.stale or changes.revived:
        yield (
            f"Pages: {len(changes.relocated):,} relocated, {len(changes.stale):,} stale, "
            f"{len(changes.revived):,} active again."
        )


def ingested(done: "Ingested") -> Iterator[Block]:
    for page in done.claims.values():
        if page.id in done.new:
            yield dim(f"{page.source} {page.locator} "), page.title
    yield from _totals(done.capture)
    quotes, rejected = done.quotes, sum(len(reading.rejected) for reading in done.readings)
    claims = count_of(len(done.claims), "claim")
    if not done.readings:
        yield f"{claims}, {len(done.new):,} new."
        return
    hint = " (--json gives the reasons)" if rejected else ""
    yield (
        f"{claims}, {len(done.new):,} new; {rejected:,} rejected{hint}. "
        f"Of {count_of(quotes.proposed, 'quote')} proposed, {quotes.verbatim:,} verbatim and "
        f"{quotes.repaired:,} repaired."
    )
    if rescued := sum(reading.rescued for reading in done.readings):
        yield f"{count_of(rescued, 'sentence')} kept verbatim, for want of a statement that passed."
    unvetted = [page for page in done.claims.values() if page.vetted is False]
    authors = sorted({page.extracted_by.model for page in unvetted if page.extracted_by})
    if authors:
        command = f"assay eval golden --model {shlex.quote(authors[0])}"
        yield f"{len(unvetted):,} are unvetted, until their model passes `{command}`."


def answered(answer: "CitedAnswer") -> Iterator[Block]:
    yield Verbatim(" ".join(filter(None, (answer.answer, answer.reason))))
    if answer.closest:
        yield "The closest pages say:"
    for citation in answer.citations or answer.closest:
        where = " ".join(filter(None, (citation.source or citation.path, citation.locator)))
        yield dim(f'  [{citation.id}] {where}: "{" ".join(citation.quote.split())}"')


def summed_up(summary: "SummaryPage") -> Iterator[Block]:
    yield from (f"- {point.text}" for point in summary.points)
    yield f"Wrote {summary.path}, which cites {count_of(len(summary.cites), 'claim')}."
    if summary.uncited:
        yield f"No verified point covers: {', '.join(summary.uncited)}"


def mined(found: "MiningResult") -> Iterator[Block]:
    for lesson in found.dossiers:
        yield f"{lesson.kind}: {lesson.lesson}"
        evidence = f"{len(lesson.supporting)} for, {len(lesson.opposing)} against"
        yield f"  {evidence}; from {', '.join(lesson.projects)}"
        yield dim(f"  assay kb promote {lesson.id}")
    if found.unvetted:
        yield (
            f"Left out {count_of(found.unvetted, 'unvetted page')}. Ingest their sources with a "
            "model that has passed `assay eval golden`."
        )
    if not found.groups:
        yield "No subject recurs in two or more projects."
        return
    yield (
        f"{count_of(len(found.dossiers), 'new dossier')} from {count_of(found.groups, 'group')} of "
        f"pages; {found.already_mined:,} had one, and {found.no_lesson:,} shared no lesson."
    )


def searched(hits: Iterable["Hit"], project: str | None) -> Iterator[Block]:
    rows = [[hit.priority, hit.id, hit.label, hit.title] for hit in hits]
    advice = "" if project else " --project searches a project too."
    yield Table(("tier", "id", "type", "title"), rows, f"No page matches.{advice}")


def receipts(stored: Iterable["Receipt"]) -> Iterator[Block]:
    rows = [[r.id, r.created[:19], str(len(r.pages)), shorten(r.task, 60)] for r in stored]
    none_yet = "There is no receipt yet. `assay kb context --receipt` stores one."
    yield Table(("receipt", "created (UTC)", "pages", "task"), rows, none_yet)


def verified(result: "Verification", created: str) -> Iterator[Block]:
    if not result.intact:
        yield f"Receipt {result.receipt} was altered, and proves nothing."
        return
    title = f"Receipt {result.receipt} is intact. Of the pages delivered at {created}:"
    pages = [f"{page.state:<9}  {page.id}" for page in result.pages]
    yield Section(title, pages or ["there were none"])
