"""Bases for evaluations to work on, which leave the user's pages, index and receipts alone."""

from collections.abc import Iterable
from pathlib import Path

from assay.core.config import KNOWLEDGE_FOLDER, Config
from assay.core.encoding import to_json
from assay.core.pages.record import Page
from assay.knowledge.store.base import KnowledgeBase, Stamps


class ScratchConfig(Config, frozen=True, kw_only=True):
    """Keeps the index and receipts out of `root`, and out of the user's state folder."""

    state: Path

    @property
    def state_dir(self) -> Path:
        """Whatever ASSAY_HOME says."""
        return self.state


class MemoryBase(KnowledgeBase):
    """Pages that nobody edits and that end with an evaluation, so they need no files.

    Its index, and any sources that it captures, go in `scratch`.
    """

    has_files = False

    def __init__(
        self, scratch: Path, root: Path | None = None, like: KnowledgeBase | None = None
    ) -> None:
        """Sources are named from `root`, which is only read. The projects are those of `like`."""
        projects = like.config.projects if like else {}
        config = ScratchConfig(root or scratch, projects=projects, state=scratch / "state")
        super().__init__(config, scratch / KNOWLEDGE_FOLDER)
        self.folder.mkdir(parents=True)

    def hold(self, pages: Iterable[Page]) -> None:
        """These and no others. Only those that differ from before are indexed again."""
        self.reload()
        for page in pages:
            self.save(page)

    def read(self, path: str) -> Page | None:
        return self._view.by_path.get(path)

    def stamps(self) -> Stamps:
        return {path: (0, 0, hash(to_json(page))) for path, page in self._view.by_path.items()}

    def _write(self, page: Page, path: str) -> Page:
        return page

    def _is_taken(self, path: str) -> bool:
        return path in self._view.by_path


def require_if_named(base: KnowledgeBase) -> None:
    """A mistyped --kb must not pass on the strength of the shipped fixtures."""
    if base.folder != base.config.root / KNOWLEDGE_FOLDER:
        base.require_folder()


def with_state_in(state: Path, base: KnowledgeBase) -> KnowledgeBase:
    """The same pages, whose index and receipts go to `state`."""
    config = ScratchConfig(base.config.root, projects=base.config.projects, state=state)
    return KnowledgeBase(config, base.folder)
