"""The knowledge base as an MCP server. Whoever asks is taken to be a remote model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec import to_builtins

from assay.core.config import CONFIG_NAME, load_config
from assay.core.errors import AssayError, InputError
from assay.core.pages.record import folded
from assay.core.version import VERSION
from assay.knowledge.retrieve import lookup, receipts
from assay.knowledge.retrieve.budget import Budget
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.retrieve.standing import Audience, Standing
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import Index, open_index

_INSTRUCTIONS = (
    "This is the team's recorded knowledge: decisions, constraints, bans and facts with their "
    "sources. Call `context` with your task before you start on it, and follow what it returns."
)
_EXCLUSIONS_SENT = 20
_PAGE_KEYS = ("id", "type", "scope", "body", "source", "locator", "quote", "cites", "vetted")


def make_server(folder: Path | None, project: str | None) -> MCPServer:
    tools = _Tools(folder, project)
    server = MCPServer("assay", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    for tool in (tools.context, tools.search, tools.page, tools.receipt):
        only_reads = tool != tools.context  # Which can store a receipt.
        hints = ToolAnnotations(
            read_only_hint=only_reads, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(tool, annotations=hints)
    return server


class _Tools:
    """The docstrings are what the agent reads."""

    def __init__(self, folder: Path | None, project: str | None) -> None:
        self._project = project
        config = load_config()
        # An editor starts its servers in any folder, where no assay.toml may be found.
        is_lost = folder and not (config.root / CONFIG_NAME).is_file()
        home = load_config(folder) if is_lost else config
        self._root = home.root if (home.root / CONFIG_NAME).is_file() else config.root
        self._folder = folder
        with self._index(as_tool=False) as index:  # A mistake shows at the start, not in a chat.
            Standing(index, self._audience(None))

    @contextmanager
    def _index(self, *, as_tool: bool = True) -> Iterator[Index]:
        """Read afresh for each call, so that an edit to a page or to privacy holds at once."""
        try:
            base = KnowledgeBase(load_config(self._root), self._folder)
            base.require_folder()
            with open_index(base) as index:
                yield index
        except AssayError as error:
            raise (ToolError(str(error)) if as_tool else error) from None

    def _audience(self, project: str | None) -> Audience:
        if self._project and project and folded(project) != folded(self._project):
            raise InputError(f"This server is for the project {self._project!r} alone.")
        return Audience(project=self._project or project or None, outlet="mcp")

    def context(
        self,
        task: str,
        project: str | None = None,
        max_tokens: int | None = None,
        receipt: bool = False,
    ) -> dict[str, Any]:
        """Get the rules and facts that bear on a task. Call it before you start.

        Describe the task in a sentence or two, naming the files and symbols that it touches.
        Follow `text`. If `gap` is true, nothing is known: ask a person instead of guessing.
        `receipt` stores proof of what you were told, and returns its id.
        """
        with self._index() as index:
            if max_tokens is not None and max_tokens < 1:
                raise InputError("max_tokens must be at least 1.")
            budget = Budget(tokens=max_tokens)
            manifest = manifest_from(index, task, self._audience(project), budget)
            return {
                "text": manifest.text,
                "gap": manifest.gap,
                "selected": to_builtins(manifest.selected),
                "excluded": to_builtins(manifest.excluded[:_EXCLUSIONS_SENT]),
                "excluded_in_all": len(manifest.excluded),
                "warnings": manifest.warnings + [p.message for p in manifest.problems],
                "receipt": receipts.store_receipt(index.base, manifest).id if receipt else None,
            }

    def search(self, query: str, project: str | None = None, limit: int = 10) -> dict[str, Any]:
        """List the pages in force that hold any word of `query`, the best first (up to 100)."""
        with self._index() as index:
            hits = lookup.search(index, query, self._audience(project), min(max(limit, 1), 100))
            return {"pages": to_builtins(hits)}

    def page(self, id: str, project: str | None = None) -> dict[str, Any]:
        """Read a whole page by its id. One that is no longer in force is refused, with why."""
        with self._index() as index:
            page = lookup.page_in_force(index, id, self._audience(project))
            return {key: to_builtins(getattr(page, key)) for key in _PAGE_KEYS}

    def receipt(self, id: str) -> dict[str, Any]:
        """Check a receipt from `context`: is it intact, and have its pages changed since?"""
        with self._index() as index:
            path = receipts.find_receipt(index.base.config, id)
            stored = receipts.read_receipt(path)
            # The command line stores receipts too, and those may list private pages.
            standing = Standing(index, self._audience(stored.project))
            found = [index.cards_with(page.id) for page in stored.pages]
            is_withheld = any(standing.is_withheld(card) for cards in found for card in cards)
            if is_withheld or (standing.withholds and not all(found)):  # One that is gone may be.
                raise InputError(
                    "This receipt may list private pages. Use `assay kb receipt verify`."
                )
            verification: dict[str, Any] = to_builtins(receipts.verify_receipt(stored, path, index))
            return verification
