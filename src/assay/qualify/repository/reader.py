"""The model that reads a repository's text, and how much of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from msgspec import structs

from assay.core.config import load_config
from assay.core.pages.record import Extractor
from assay.knowledge.ingest.extraction.task import QuoteCounts
from assay.knowledge.ingest.routing import RoutedModel
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.text.passages import Passage, split_passages
from assay.qualify.reading import read_afresh
from assay.qualify.repository.base import RepositoryBase
from assay.qualify.repository.docs import Document, manual_of
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.privacy.owners import Owners
from assay.runtime.session import Session


def confinement_of(base: KnowledgeBase, origin: Path | None, trees: Iterable[Path]) -> Confinement:
    """One private file makes all of a repository private, with its history.

    `trees` are copies of it. An assay.toml above it or within it holds as the user's does.
    """
    folder = origin if origin and origin.is_dir() else None
    documents = [folder / name for name in manual_of(folder)] if folder else []
    near = {file.parent for file in documents} | ({origin} if origin else set())
    homes = {home.root: home for home in map(load_config, near) if home.projects}
    everyone = [Owners(each.config, each) for each in (base, *map(KnowledgeBase, homes.values()))]
    private = [owners for owners in everyone if owners.privacy.has_private_projects]
    confinement = UNCONFINED
    for tree in chain([folder] if folder else [], trees) if private else ():
        for owners in private:
            # `within` passes over a knowledge folder, whose pages a slice may take for documents.
            for file in (*owners.within(tree), *(documents if tree == folder else ())):
                confinement |= owners.of_file(file)
    return confinement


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
        worker = await RoutedModel.reach(session, session.model(self.reference), self.confinement)
        text = opening.text[: opening.passages[-1].end]
        findings = await read_afresh(worker, opening.name, text)
        into.keep_claims(opening, findings.claims, Extractor(model=self.reference))
        return findings.quotes
