"""Bases for evaluations to work on, which leave the user's pages, index and receipts alone."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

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


def with_state_in(state: Path, root: Path, folder: Path, projects: dict[str, Any]) -> KnowledgeBase:
    """The pages in `folder`, whose index and receipts go to `state`."""
    return KnowledgeBase(ScratchConfig(root, projects=projects, state=state), folder)


def scratch_base(
    scratch: Path, pages: Iterable[Page], copied: KnowledgeBase | None = None
) -> KnowledgeBase:
    """A new base of `pages`, with the pages and projects of `copied`."""
    projects = copied.config.projects if copied else {}
    base = with_state_in(scratch / "state", scratch, scratch / KNOWLEDGE_FOLDER, projects)
    (added := base.folder / "evaluation").mkdir(parents=True)
    for number, page in enumerate(pages):
        (added / f"{number}.md").write_bytes(render_page(page).encode())
    for path, entry in copied.files() if copied else ():
        (base.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(entry, base.folder / path)
    return base
