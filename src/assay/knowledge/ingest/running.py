"""`kb ingest`: capture files, have a model read them, and keep the claims that are proven."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import msgspec
from msgspec import Struct

from assay.core.encoding import digest
from assay.core.errors import CallError, ExitCode, worst_of
from assay.core.pages.captures import SourceRecord
from assay.core.pages.record import Extractor, Page
from assay.knowledge.ingest.capture import Capture, SourceFile
from assay.knowledge.ingest.claims import draft_of
from assay.knowledge.ingest.extraction import prompt
from assay.knowledge.ingest.extraction.findings import (
    Extracted,
    Findings,
    ProvenClaim,
    QuoteCounts,
    RejectedClaim,
    quoted,
)
from assay.knowledge.ingest.extraction.task import Extraction, Reply
from assay.knowledge.ingest.routing import RoutedModel, Router
from assay.knowledge.ingest.vetting import GoldenGate, shaping_settings
from assay.knowledge.store.verdicts import PASSED_GOLDEN
from assay.knowledge.text.outline import Outline
from assay.ledger.facts import Facts
from assay.solve import Report, run_job
from assay.solve.checkpoint import RESULT_FILE

# By the extractor's fingerprint and the passage. They are checked afresh at each use.
PASSAGE_REPLIES = Facts("passage replies", list[Reply])

_NAMES_SHOWN = 3
_NO_SENTENCE = "it has no sentence that states a fact"


class SourceReading(Struct, kw_only=True):
    """How one source was read."""

    source: str
    extracted_by: Extractor
    settings: dict[str, Any]
    passages: int
    claims: int
    rescued: int  # Sentences kept as they stand, since the model's claims did not cover them.
    quotes: QuoteCounts
    rejected: list[RejectedClaim]
    passed_over: list[str]
    calls: int
    generated_tokens: int


@dataclass
class Ingested:
    capture: Capture
    claims: dict[str, Page] = field(default_factory=dict)
    new: set[str] = field(default_factory=set)
    readings: list[SourceReading] = field(default_factory=list)
    problems: list[tuple[ExitCode, str]] = field(default_factory=list)
    without_claims: list[str] = field(default_factory=list)  # Sources that the user did not name.

    @property
    def exit_code(self) -> ExitCode:
        return worst_of(code for code, _ in self.problems)

    @property
    def quotes(self) -> QuoteCounts:
        return sum((reading.quotes for reading in self.readings), QuoteCounts())

    def keep(self, source: SourceRecord, claims: Iterable[ProvenClaim], **author: Any) -> int:
        """Write their pages, and count them."""
        ids = set()
        for found in claims:
            proof = {"quote": found.quote, "locator": str(found.locator)}
            draft = draft_of(source, found.statement, found.topic, **proof, **author)
            page, is_new = self.capture.claims.add(source, draft)
            ids.add(page.id)
            self.claims[page.id] = page
            if is_new:
                self.new.add(page.id)
        return len(ids)

    def note_no_claims(self, document: SourceFile, why: str) -> None:
        if document.was_named:
            self.problems.append((ExitCode.FAILED, f"{document.name} gave no claims: {why}."))
        else:  # A folder may well hold an index or a stub among its documents.
            self.without_claims.append(document.name)

    def finished(self) -> Self:
        if names := self.without_claims:
            more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
            shown = ", ".join(names[:_NAMES_SHOWN])
            self.problems.append((ExitCode.PASSED, f"{shown}{more} gave no claims."))
        if self.capture.documents and not self.claims and not self.exit_code:
            self.problems.append((ExitCode.FAILED, "No file gave a claim."))
        return self

    def document(self) -> dict[str, Any]:
        keys = ("id", "quote", "source", "locator", "status", "path", "extracted_by", "vetted")
        return {
            "claims": [
                {"statement": page.title, "new": page.id in self.new}
                | {key: getattr(page, key) for key in keys}
                for page in self.claims.values()
            ],
            "quotes": self.quotes,
            "calls": sum(reading.calls for reading in self.readings),
            "problems": [message for _, message in self.problems],
            "without_claims": self.without_claims,
            "readings": self.readings,
            **self.capture.document(),
        }


async def ingest(capture: Capture, router: Router, *, fresh: bool = False) -> Ingested:
    """With `fresh`, passages that this model has read before are read again."""
    # Every text is routed first, so that a refusal leaves nothing half done.
    gate = GoldenGate(router.session.config)
    routes = [
        await router.route("extract", [capture.project], router.privacy.of_projects(d.private_to))
        for d in capture.documents
    ]
    run = _Run(Ingested(capture), router, gate, fresh)
    for document, source, routed in zip(capture.documents, capture.store(), routes, strict=True):
        if not await run.read(document, source, routed):
            break
    return run.done.finished()


def ingest_verbatim(capture: Capture) -> Ingested:
    """Each sentence that may state a fact is a claim, in the source's own words."""
    done = Ingested(capture)
    for document, source in zip(capture.documents, capture.store(), strict=True):
        outline = Outline.of(document.text, source.name)
        if not done.keep(source, [quoted(outline, sentence) for sentence in outline.facts]):
            done.note_no_claims(document, _NO_SENTENCE)
    return done.finished()


@dataclass
class _Run:
    done: Ingested
    router: Router
    gate: GoldenGate
    fresh: bool

    async def read(self, document: SourceFile, source: SourceRecord, routed: RoutedModel) -> bool:
        """False if the server failed, and the other sources would fare no better."""
        session = self.router.session
        by = routed.signature(prompt.VERSION, prompt.PROMPT)
        task = Extraction(source.name, document.text, routed.confinement)
        report = await self._work(task, source, routed, by)
        is_vetted = self.gate.has_passed(by.fingerprint)
        findings = await _findings(task, report, routed, is_vetted=is_vetted)
        settings = msgspec.to_builtins(shaping_settings(routed.model.spec))
        reading = SourceReading(
            source=source.name,
            extracted_by=by,
            settings=settings,
            passages=len(task.passages),
            claims=self.done.keep(
                source,
                findings.claims,
                extracted_by=by,
                vetted=is_vetted,
                extra={"extraction_settings": settings, PASSED_GOLDEN: is_vetted},
            ),
            rescued=len(findings.rescued),
            quotes=findings.quotes,
            rejected=findings.rejected,
            passed_over=findings.passed_over,
            calls=report.this_run.calls,
            generated_tokens=report.this_run.generated_tokens,
        )
        self.done.readings.append(reading)
        summary = f"{source.name}: {reading.claims} claims of {findings.quotes.proposed} proposed"
        session.journal.note("extraction", summary=summary, **msgspec.structs.asdict(reading))
        self._note_problems(document, task, report, reading)
        return report.status != "error"

    async def _work(
        self, task: Extraction, source: SourceRecord, routed: RoutedModel, by: Extractor
    ) -> Report:
        session = self.router.session
        ledger, is_live = session.journal.ledger, session.models.taping is None
        # A tape must hold every call, and what it replays must not pass for a live reading.
        if is_live and not self.fresh:
            stored = (
                (key, PASSAGE_REPLIES.get(ledger, (by.fingerprint, key))) for key in task.passages
            )
            task.known = {key: replies for key, replies in stored if replies}
        job = digest((source.scope, source.name, source.digest, by.fingerprint, self.fresh))
        folder = session.config.state_dir / "ingest" / job
        with ExitStack() as stack:
            if not is_live:
                folder = Path(stack.enter_context(TemporaryDirectory()))
            report = await run_job(session, task, routed.model, folder, task.options)
        if is_live and report.status != "error":
            # A source that gave nothing is asked for again next time.
            if any(report.state.values()):
                with ledger.transaction():
                    for key in task.passages.keys() & report.state.keys():
                        PASSAGE_REPLIES.put(
                            ledger, (by.fingerprint, key), task.replies(key, report.state)
                        )
            # First, since a result that outlived its checkpoint would bar the folder.
            (folder / RESULT_FILE).unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
        return report

    def _note_problems(
        self, document: SourceFile, task: Extraction, report: Report, reading: SourceReading
    ) -> None:
        name, problems = document.name, self.done.problems
        if report.status == "error":
            detail = f"{name} was not read to its end ({report.cause}): {report.detail}"
            problems.append((report.exit_code, f"{detail} Run the command again to resume."))
        for stuck in report.stuck:
            detail = f"{name} {task.lines_of(stuck.step)} was not read ({stuck.cause})"
            problems.append((ExitCode.FAILED, f"{detail}: {stuck.reason}"))
        if report.status == "complete" and not reading.claims:
            why = "the model took it all for small talk" if task.passages else _NO_SENTENCE
            self.done.note_no_claims(document, why)


async def _findings(
    task: Extraction, report: Report, routed: RoutedModel, *, is_vetted: bool
) -> Extracted:
    """A passage that the model failed on is kept verbatim. One that it has not seen yet waits."""
    findings = Findings(task.outline, routed.checker, is_vetted)
    stuck = {step.step for step in report.stuck}
    with routed.session.observer.progress(f"Checking {task.name}", len(task.passages)) as advance:
        for key, places in task.passages.items():
            if (replies := task.replies(key, report.state)) or key in stuck:
                for passage in places:
                    await findings.add(passage, chain.from_iterable(replies))
            advance(1)
    findings.found.unread = [step.cause for step in report.stuck if step.cause]
    return findings.found


async def read_afresh(
    routed: RoutedModel, name: str, text: str, seed: int | None = None
) -> Extracted:
    """The claims that a vetted model would give. Raises CallError if the server fails.

    Without a `seed`, the calls are the very ones that an ingest would make.
    """
    task = Extraction(name, text, routed.confinement, seed)
    with TemporaryDirectory() as folder:
        report = await run_job(routed.session, task, routed.model, Path(folder), task.options)
    if report.status == "error" and report.cause:
        raise CallError(report.cause, report.detail)
    return await _findings(task, report, routed, is_vetted=True)
