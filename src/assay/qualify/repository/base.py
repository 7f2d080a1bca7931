"""A knowledge base about a repository that lasts for one evaluation, and its model."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.pages.captures import SourceRecord, text_digest
from assay.core.pages.reading import parse_page
from assay.core.pages.record import Extractor, Page, scope_of
from assay.evals.results.metrics import Metric
from assay.knowledge.ingest.claims import Claims, draft_of
from assay.knowledge.ingest.extraction.findings import ProvenClaim, QuoteCounts
from assay.knowledge.ingest.routing import RoutedModel
from assay.knowledge.ingest.running import read_afresh
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.knowledge.store.page_writing import render_page
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.passages import Passage, split_passages
from assay.qualify.bases import MemoryBase
from assay.qualify.repository.docs import Document, manual_of
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.register import Register
from assay.runtime.session import Session

if TYPE_CHECKING:
    from assay.knowledge.ingest.symbols import CodePages

_CUT = Extractor(model="cut from the source")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How much of a repository is read, and by which model."""

    max_chars: int  # Of its documents.
    model_chars: int  # Of what the model reads.
    llm: bool
    model: str | None


class RepositoryBase:
    """Sources are named from `tree`, which is only read. All that is written goes in `scratch`."""

    def __init__(self, tree: Path, scratch: Path, project: str, observer: Observer) -> None:
        self.base = MemoryBase(scratch, tree)
        self._project, self._observer = project, observer
        self._sources = Sources(self.base)

    def cut(self, document: Document) -> None:
        self._capture(document)
        for page in passage_pages(document, self._project):
            self.base.save(page)

    def keep_claims(self, document: Document, claims: Iterable[ProvenClaim], by: Extractor) -> None:
        source, kept = self._capture(document), Claims(self.base, self._sources)
        for claim in claims:
            proof = {"quote": claim.quote, "locator": str(claim.locator), "extracted_by": by}
            kept.add(source, draft_of(source, claim.statement, claim.topic, **proof))

    def index_code(self) -> None:
        """Call it only if `why_no_symbols` gives no reason."""
        for page in code_pages(self._project).of(self.base.config.root):
            self.base.save(page)

    def pages(self, kind: str) -> list[Page]:
        return [page for page in self.base if page.type == kind]

    def selected(self, tasks: Iterable[str]) -> list[list[Page]]:
        """The pages of each task's manifest, in their order. A gap has none."""
        audience = Audience(project=self._project)
        with open_index(self.base, self._observer) as index:
            manifests = (manifest_from(index, task, audience) for task in tasks)
            return [[] if manifest.gap else manifest.pages for manifest in manifests]

    def misplaced(self, claims: Iterable[Page]) -> list[str]:
        """Why a claim's quote, as read back from its page, is not at its locator."""
        read_back = (parse_page(render_page(page), Path(page.path or "")) for page in claims)
        flaws = ((page, self._sources.flaw_in(page)) for page in read_back)
        return [f"{page.title}: {flaw}" for page, flaw in flaws if flaw]

    def _capture(self, document: Document) -> SourceRecord:
        return self._sources.keep(scope_of(self._project), document.name, document.text, set())


def passage_pages(document: Document, project: str) -> list[Page]:
    """A page for each passage, with its headings as the title and its text as the quote."""
    versions, pages = (text_digest(document.text),), []
    source = SourceRecord(name=document.name, scope=scope_of(project), versions=versions)
    for passage in document.passages:
        locator = passage.lines_in(document.text)
        title = passage.topic or document.name
        proof = {"quote": passage.text.strip(), "locator": str(locator), "extracted_by": _CUT}
        page_id = f"passage-{digest((document.name, passage.start))[:12]}"
        pages.append(structs.replace(draft_of(source, title, "", **proof), id=page_id))
    return pages


def code_pages(project: str) -> "CodePages":
    """Call it only if `why_no_symbols` gives no reason."""
    from assay.knowledge.ingest.symbols import CodePages

    return CodePages(project)


def why_no_symbols() -> str | None:
    try:
        import assay.knowledge.ingest.definitions  # noqa: F401
    except InputError as error:
        return f"off: {error}"
    return None


async def allow_interrupt() -> None:
    """Bases are built in the event loop: a thread would still be writing while they are removed."""
    await asyncio.sleep(0.001)


def switched_off(layer: str, why: str) -> Metric:
    return Metric(name=layer, value=None, note=why)


def confinement_of(base: KnowledgeBase, origin: Path | None, trees: Iterable[Path]) -> Confinement:
    """One private file makes all of a repository private, with its history.

    `trees` are copies of it. An assay.toml above it or within it holds as the user's does.
    """
    private = Register(base.config, base.folder)
    # A search of a folder passes over its knowledge, whose pages a slice may take for documents.
    documents = [origin / name for name in manual_of(origin)] if origin and origin.is_dir() else []
    of_origin = private.of([*documents, origin] if origin else [])
    return of_origin if private.is_empty else of_origin | private.of(trees)


def role_for(confinement: Confinement) -> str:
    return "local" if confinement.local_only else "compiler"


def opening_of(document: Document, characters: int) -> Document:
    """Its first passages, as many as fit and at least one. It stops at one that is held out."""
    start, kept = document.passages[0].start, list[Passage]()
    for passage in split_passages(document.text):
        is_over = kept and passage.end - start > characters
        if is_over or passage not in document.passages:
            break
        kept.append(passage)
    return structs.replace(document, passages=tuple(kept))


@dataclass(frozen=True)
class Reader:
    reference: str
    confinement: Confinement

    async def read_into(
        self, into: RepositoryBase, opening: Document, session: Session
    ) -> QuoteCounts:
        routed = await RoutedModel.reach(session, session.model(self.reference), self.confinement)
        text = opening.text[: opening.passages[-1].end]
        findings = await read_afresh(routed, opening.name, text)
        into.keep_claims(opening, findings.own, Extractor(model=self.reference))
        return findings.quotes
