"""Manifests for suites and agents."""

from pathlib import Path

from assay.core.config import Config
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import snapshot_of
from assay.models.retrieval.obtaining import offer_retrieval_model
from assay.runtime.briefing import Briefer, Briefing


def open_briefer(
    config: Config, folder: Path | None, project: str | None, observer: Observer, *, yes: bool
) -> Briefer:
    """Every task is briefed from the pages as they stand now.

    Nobody reads a warning here, so whatever would leave a manifest incomplete is an error.
    """
    base = KnowledgeBase(config, folder)
    base.require_folder()
    offer_retrieval_model(observer, yes=yes)
    index = snapshot_of(base, observer)
    if problems := index.problems():
        raise InputError(
            f"The knowledge in {base.folder} has mistakes, so a manifest would be incomplete. "
            f"`assay kb lint` lists all. The first: {problems[0].message}"
        )

    def brief(task: str) -> Briefing:
        manifest = manifest_from(index, task, Audience(project=project))
        if manifest.warnings:
            raise InputError(manifest.warnings[0])
        return Briefing(manifest.text, manifest.confinement)

    return brief
