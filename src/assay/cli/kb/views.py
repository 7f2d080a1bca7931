"""What the commands of `kb_models` print."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from assay.core.encoding import count_of
from assay.core.views.text import dim, one_line, printable

if TYPE_CHECKING:
    from assay.knowledge.ingest.capture import Capture
    from assay.knowledge.ingest.running import Ingested
    from assay.knowledge.promote.mining import Mined
    from assay.knowledge.promote.synthesis import Summary
    from assay.knowledge.retrieve.answering import Answer


def captured(capture: "Capture") -> Iterator[str]:
    for entry in capture.captured:
        if entry.state != "unchanged":
            yield one_line(f"{entry.state:<8} {entry.digest[:12]}  {entry.source}")
    yield from _totals(capture)


def _totals(capture: "Capture") -> Iterator[str]:
    states = Counter(entry.state for entry in capture.captured)
    yield f"Sources: {', '.join(f'{count:,} {state}' for state, count in states.items())}."
    changes = capture.claims.changes
    for page_id in changes.stale:
        yield one_line(f"Now stale: {page_id}")
    if changes.relocated or changes.stale or changes.revived:
        yield (
            f"Pages: {len(changes.relocated):,} relocated, {len(changes.stale):,} stale, "
            f"{len(changes.revived):,} active again."
        )


def ingested(done: "Ingested") -> Iterator[str]:
    for page in done.claims.values():
        if page.id in done.new:
            yield f"{dim(one_line(f'{page.source} {page.locator}'))}  {one_line(page.title)}"
    yield from _totals(done.capture)
    quotes, rejected = done.quotes, sum(len(reading.rejected) for reading in done.readings)
    claims = count_of(len(done.claims), "claim")
    hint = " (--json gives the reasons)" if rejected else ""
    yield (
        f"{claims}, {len(done.new):,} new; {rejected:,} rejected{hint}. "
        f"Of {count_of(quotes.proposed, 'quote')} proposed, {quotes.verbatim:,} verbatim and "
        f"{quotes.repaired:,} repaired."
    )
    unvetted = [page for page in done.claims.values() if page.vetted is False]
    authors = sorted({page.extracted_by.model for page in unvetted if page.extracted_by})
    if authors:
        command = f"assay eval golden --model {shlex.quote(authors[0])}"
        yield one_line(f"{len(unvetted):,} are unvetted, until their model passes `{command}`.")


def answered(answer: "Answer") -> Iterator[str]:
    yield printable(" ".join(filter(None, (answer.answer, answer.reason))))
    for citation in answer.citations:
        where = " ".join(filter(None, (citation.source or citation.path, citation.locator)))
        yield dim(one_line(f'  [{citation.id}] {where}: "{" ".join(citation.quote.split())}"'))


def summed_up(summary: "Summary") -> Iterator[str]:
    yield from (one_line(f"- {point.text}") for point in summary.points)
    yield one_line(f"Wrote {summary.path}, which cites {count_of(len(summary.cites), 'claim')}.")
    if summary.uncited:
        yield one_line(f"No verified point covers: {', '.join(summary.uncited)}")


def mined(found: "Mined") -> Iterator[str]:
    for lesson in found.dossiers:
        yield one_line(f"{lesson.kind}: {lesson.lesson}")
        evidence = f"{len(lesson.supporting)} for, {len(lesson.opposing)} against"
        yield one_line(f"  {evidence}; from {', '.join(lesson.projects)}")
        yield dim(one_line(f"  assay kb promote {lesson.id}"))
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
