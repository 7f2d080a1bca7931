"""Bases for evaluations to work on, which leave the user's pages, index and receipts alone."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from assay.core.config import KNOWLEDGE_FOLDER, Config
from assay.core.pages.record import Page
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.page_writing import render_page


class ScratchConfig(Config, frozen=True, kw_only=True):
    """Keeps the index and receipts out of `root`, and out of the user's state folder."""

    state: Path

    @property
    def state_dir(self) -> Path:
        """Whatever ASSAY_HOME says."""
        return self.state


def require_if_named(base: KnowledgeBase) -> None:
    """A mistyped --kb must not pass on the strength of the shipped fixtures."""
    if base.folder != base.config.root / KNOWLEDGE_FOLDER:
        base.require_folder()


def with_state_in(state: Path, base: KnowledgeBase) -> KnowledgeBase:
    """The same pages, whose index and receipts go to `state`."""
    config = ScratchConfig(base.config.root, projects=base.config.projects, state=state)
    return KnowledgeBase(config, base.folder)


def scratch_base(
    scratch: Path, pages: Iterable[Page], copied: KnowledgeBase | None = None
) -> KnowledgeBase:
    """A new base of `pages`, with the pages and projects of `copied`."""
    projects = copied.config.projects if copied else {}
    base = KnowledgeBase(ScratchConfig(scratch, projects=projects, state=scratch / "state"))
    (added := base.folder / "evaluation").mkdir(parents=True)
    for number, page in enumerate(pages):
        (added / f"{number}.md").write_bytes(render_page(page).encode())
    for path, entry in copied.files() if copied else ():
        (base.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(entry, base.folder / path)
    return base
