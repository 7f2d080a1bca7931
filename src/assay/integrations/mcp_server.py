"""The knowledge base as an MCP server. Whoever asks is taken to be a remote model."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec import to_builtins

from assay.api.arguments import project_name
from assay.api.knowledge.base import Knowledge
from assay.core.config import CONFIG_NAME, KNOWLEDGE_FOLDER, load_config
from assay.core.errors import AssayError, InputError
from assay.core.observer import Observer
from assay.core.pages.record import PageType, RuleType, folded
from assay.core.version import VERSION

_INSTRUCTIONS = (
    "This is the team's recorded knowledge: decisions, constraints, bans and facts with their "
    "sources. Call `context` with your task before you start on it, and follow what it returns. "
    "If you learn something that the next agent should know, `propose` it."
)
_EXCLUSIONS_SENT = 20
_LISTED_KEYS = ("id", "type", "scope", "title", "vetted")
_PAGE_KEYS = ("id", "type", "scope", "body", "source", "locator", "quote", "cites", "vetted")


def make_server(folder: Path | None, project: str | None) -> MCPServer:
    tools = _Tools(folder, project)
    server = MCPServer("assay", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    for tool in (
        tools.context,
        tools.search,
        tools.page,
        tools.receipt,
        tools.pages,
        tools.propose,
    ):
        only_reads = tool not in (tools.context, tools.propose)  # `context` can store a receipt.
        hints = ToolAnnotations(
            read_only_hint=only_reads, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(_errors_for_the_agent()(tool), annotations=hints)
    return server


@contextmanager
def _errors_for_the_agent() -> Iterator[None]:
    try:
        yield
    except AssayError as error:
        raise ToolError(str(error)) from None


class _Tools:
    """The docstrings are what the agent reads."""

    def __init__(self, folder: Path | None, project: str | None) -> None:
        self._project = project_name(project)
        config = load_config()
        # An editor starts its servers in any folder, where no assay.toml may be found.
        is_lost = folder and not (config.root / CONFIG_NAME).is_file()
        home = load_config(folder) if is_lost else config
        root = home.root if (home.root / CONFIG_NAME).is_file() else config.root
        self._knowledge = Knowledge(root, folder or root / KNOWLEDGE_FOLDER, Observer(), "mcp")
        self._knowledge.search("?")  # A mistake shows now, not in a chat. No word needs no model.
        Thread(target=self._warm_up).start()

    def _warm_up(self) -> None:
        """Embedding many new pages takes longer than a client waits for a server to start."""
        with suppress(AssayError, RuntimeError):  # The second, if the server ends first.
            self._knowledge.search("start")

    def _allowed(self, project: str | None) -> str | None:
        if self._project and project and folded(project) != folded(self._project):
            raise InputError(f"This server is for the project {self._project!r} alone.")
        return self._project or project or None

    def context(
        self,
        task: str,
        project: str | None = None,
        max_tokens: int | None = None,
        receipt: bool = False,
    ) -> dict[str, Any]:
        """Get the rules and facts that bear on a task. Call it before you start.

        Describe the task in a sentence or two, naming the files and symbols that it touches.
        Follow `text`. If `gap` is true, nothing is known for sure: ask a person, do not guess.
        `receipt` stores proof of what you were told, and returns its id.
        """
        found = self._knowledge.context(
            task, project=self._allowed(project), max_tokens=max_tokens, receipt=receipt
        )
        return {
            "text": found.text,
            "gap": found.gap,
            "embedding_model": found.embedding_model,
            "contradictions": found.contradictions,
            "selected": to_builtins(found.selected),
            "excluded": to_builtins(found.excluded[:_EXCLUSIONS_SENT]),
            "excluded_in_all": len(found.excluded),
            "warnings": found.warnings + [problem.message for problem in found.problems],
            "receipt": found.receipt,
        }

    def search(self, query: str, project: str | None = None, limit: int = 10) -> dict[str, Any]:
        """List the pages in force that are like `query` in words or meaning (up to 100)."""
        most = min(max(limit, 1), 100)
        hits = self._knowledge.search(query, project=self._allowed(project), limit=most)
        return {"pages": to_builtins(hits)}

    def page(self, id: str, project: str | None = None) -> dict[str, Any]:
        """Read a whole page by its id. One that is no longer in force is refused, with why."""
        page = self._knowledge.page(id, project=self._allowed(project))
        return {key: to_builtins(getattr(page, key)) for key in _PAGE_KEYS}

    def pages(
        self,
        project: str | None = None,
        type: PageType | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """List the pages in force, rules first (up to 200). Go on from `next_offset`, if any."""
        pages = self._knowledge.pages(project=self._allowed(project), type=type)
        start = max(offset, 0)
        end = start + min(max(limit, 1), 200)
        return {
            "pages": [{key: getattr(p, key) for key in _LISTED_KEYS} for p in pages[start:end]],
            "total": len(pages),
            "next_offset": end if end < len(pages) else None,
        }

    def propose(
        self,
        lesson: str,
        reason: str = "",
        type: RuleType = "pattern",
        project: str | None = None,
    ) -> dict[str, Any]:
        """Propose a lesson for people to review. It binds nobody until a person accepts it.

        State `lesson` as one rule in a sentence, and in `reason` what happened that taught it.
        """
        page = self._knowledge.propose(
            lesson, reason=reason, type=type, project=self._allowed(project)
        )
        # The same for a lesson that is already there, whose page may be private.
        return {"id": page.id, "next": "A person decides on it, with `assay kb review`."}

    def receipt(self, id: str) -> dict[str, Any]:
        """Check a receipt from `context`: is it intact, and have its pages changed since?"""
        self._allowed(self._knowledge.receipt(id).project)
        verification: dict[str, Any] = to_builtins(self._knowledge.verify_receipt(id))
        return verification
