"""Finding what is wrong in a knowledge base."""

import datetime
import difflib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.pages.captures import text_or_none
from assay.core.pages.folder import FileProblem
from assay.core.pages.reading import read_page
from assay.core.pages.record import Page, folded, is_overdue, may_override
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.indexing import trigger_stems
from assay.knowledge.store.sources import Sources
from assay.knowledge.text.notes import aliases_in
from assay.runtime.privacy.projects import Privacy
from assay.runtime.quotes.finding import Locator

Severity = Literal["error", "warning"]

_WITHDRAWN = ("stale", "retracted", "superseded")
_CODE_OR_QUOTE = re.compile(r"^ *(`{3,}|~{3,})(?s:.*?)(?:^ *\1|\Z)|`[^`\n]*`|^ *>.*", re.MULTILINE)
_LINK = re.compile(r"(?<![\w\\\]])\[[^\[\]\n]*\]\( *(?:<([^>\n]+)>|([^()\s]+))[^()\n]*\)")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|#")


class LintFinding(Struct, frozen=True, order=True):
    path: str
    severity: Severity
    kind: str
    id: str | None
    message: str  # Starts with the path.


class _Fault(Struct, frozen=True):
    kind: str
    text: str
    severity: Severity = "error"


def lint(base: KnowledgeBase) -> list[LintFinding]:
    return sorted(set(_Linter(base).findings()))


def lint_contradictions(
    base: KnowledgeBase, observer: Observer, *, yes: bool, pairs: int
) -> list[LintFinding]:
    from assay.knowledge.store.contradictions.search import find_contradictions

    return [
        LintFinding(
            one.path or "",
            "warning",
            "contradiction",
            one.id,
            f"{one.path}: {one.title!r} may contradict {other.path}: {other.title!r}. If it does, "
            "correct one, or have one name the other in `supersedes` or `overrides`.",
        )
        for one, other in find_contradictions(base, observer, yes=yes, most=pairs)
    ]


class _Linter:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        self._today = datetime.date.today().isoformat()
        self._privacy = Privacy(base.config)
        self._sources = Sources(base)
        self._current: dict[str, str | None] = {}
        self._replaced = {
            folded(other)
            for page in base
            for other in page.supersedes
            if page.status not in ("retracted", "proposed")
            and all(o.scope == page.scope for o in base.all_with(other))
        }
        projects = self._privacy.projects.values()
        self._domains = {f"domain:{folded(d)}" for project in projects for d in project.domains}

    def findings(self) -> Iterator[LintFinding]:
        for kind, problems in (("page", self._base.problems), ("source", self._sources.problems())):
            yield from (LintFinding(p.path, "error", kind, None, p.message) for p in problems)
        yield from self._strays()
        for page in self._base:
            path = page.path or ""
            if len(sharing := self._base.all_with(page.id)) > 1 and sharing[0] is page:
                for repeat in FileProblem.of_repeats(sharing):
                    yield LintFinding(repeat.path, "error", "repeated-id", page.id, repeat.message)
            for fault in self._faults(page):
                yield LintFinding(
                    path, fault.severity, fault.kind, page.id, f"{path}: {fault.text}"
                )

    def _strays(self) -> Iterator[LintFinding]:
        """Pages that are never read: an editor added .txt, say."""
        pages = {page.path for page in self._base} | {found.path for found in self._base.problems}
        for path, entry in self._base.files():
            if path not in pages and not (text_or_none(Path(entry)) or "").strip():
                yield LintFinding(path, "warning", "page", None, f"{path}: This note is empty.")
        folder = self._base.folder
        misnamed = (file for suffix in ("txt", "mdx") for file in folder.rglob(f"*.{suffix}"))
        for file in (file for file in misnamed if not file.is_relative_to(self._sources.folder)):
            path = file.relative_to(folder).as_posix()
            if file.is_file() and "/." not in f"/{path}":
                with suppress(InputError):  # Then it is no page.
                    text = f"{path}: This page is not read. Name it .md."
                    yield LintFinding(path, "error", "page", read_page(file).id, text)

    def _faults(self, page: Page) -> Iterator[_Fault]:
        yield from self._references(page)
        # A retired page is history: its quote may well be gone, and its review past.
        if page.status != "active" or (folded(page.id) in self._replaced):
            return
        if is_overdue(page.review_by, self._today):
            yield _Fault(
                "overdue",
                f"Its review is overdue since {page.review_by}, so it is not delivered. "
                "Review it, and move `review_by`.",
            )
        yield from self._proof(page)
        yield from self._links(page)
        yield from self._reach(page)

    def _references(self, page: Page) -> Iterator[_Fault]:
        for key in ("supersedes", "overrides", "cites"):
            for name in getattr(page, key):
                if not (other := self._base.get(name)):
                    yield _Fault("link", f"`{key}` names {name!r}, and no page has that id.")
                elif key == "overrides" and not may_override(page.scope, other.scope):
                    text = f"A page of {page.scope} cannot override {name!r}, of {other.scope}."
                    yield _Fault("link", text)
                elif key == "cites" and page.status == "active" and other.status in _WITHDRAWN:
                    yield _Fault("link", f"It cites {name!r}, which is {other.status}.", "warning")
        if self._replaces_itself(page):
            yield _Fault("link", "`supersedes` or `overrides` leads in a circle back to this page.")

    def _replaces_itself(self, page: Page) -> bool:
        seen: set[str] = set()
        waiting = [page]
        while waiting:
            current = waiting.pop()
            if current.status != "retracted":
                ahead = set(map(folded, current.supersedes + current.overrides)) - seen
                seen |= ahead
                waiting += filter(None, map(self._base.get, ahead))
        return folded(page.id) in seen

    def _proof(self, page: Page) -> Iterator[_Fault]:
        if page.lacks_proof:
            yield _Fault("proof", "This claim has no `source`, `locator` and `quote`.", "warning")
        if not (page.quote or page.locator or (page.source and page.type == "claim")):
            return
        try:
            flaw = self._sources.flaw_in(page)
        except InputError:
            return  # A damaged record of a source, which has a finding of its own.
        if flaw:
            yield _Fault("proof", flaw)
        elif page.source and page.source_digest:
            if page.source not in self._current:
                self._current[page.source] = self._sources.current(page.source)
            now = self._current[page.source]
            locator = Locator.parse(page.locator or "")
            if now is not None and locator and not locator.holds(page.quote or "", now):
                # Under another scope, a capture would leave this claim as it is.
                flag = f" --project {page.project}" if page.project else ""
                yield _Fault(
                    "proof",
                    f"{page.source} has changed, and the quote is no longer at {locator}. "
                    f"Run `assay kb capture{flag}` on it, to relocate the claim or mark it stale.",
                )

    def _links(self, page: Page) -> Iterator[_Fault]:
        # What was copied from a source links from there, not from here.
        if page.extracted_by or page.source_digest:
            return
        prose = _CODE_OR_QUOTE.sub("", page.body)
        folder = (self._base.folder / (page.path or "")).parent
        for bracketed, bare in _LINK.findall(prose):
            target = bracketed or bare
            file = unquote(re.split("[#?]", target)[0])
            start = self._base.config.root if file.startswith("/") else folder
            if _ELSEWHERE.match(target) or self._base.get(file):
                continue
            if not os.path.exists(start / file.lstrip("/")):  # noqa: PTH110 (any name is safe here)
                yield _Fault("link", f"The link to {target} leads to no file.")
        for name in _WIKI_LINK.findall(prose):
            if folded(name).rstrip("\\") not in self._link_targets:  # A table escapes the `|`.
                yield _Fault("link", f"The link [[{name}]] names no page's id, file or alias.")

    @cached_property
    def _link_targets(self) -> set[str]:
        """Ids and aliases, and each file by any end of its path, as Obsidian finds it."""
        names = [name for page in self._base for name in (page.id, *aliases_in(page.extra))]
        for file in self._base.folder.rglob("*"):
            parts = file.relative_to(self._base.folder).parts
            for end in ("/".join(parts[at:]) for at in range(len(parts))):
                names += (end, end.removesuffix(".md"))
        return set(map(folded, names))

    def _reach(self, page: Page) -> Iterator[_Fault]:
        """Reasons why a valid page may never reach the agent that it was written for."""
        is_in_a_domain = page.scope.startswith("domain:") and page.type != "dossier"
        if is_in_a_domain and page.scope not in self._domains:
            text = f"No project in assay.toml lists {page.scope[7:]!r} among its `domains`."
            yield _Fault("scope", text, "warning")
        if page.project and self._privacy.projects and page.project not in self._privacy.projects:
            for meant in difflib.get_close_matches(page.project, self._privacy.projects, 1, 0.8):
                text = f"assay.toml has no project {page.project!r}. Did you mean {meant!r}?"
                yield _Fault(
                    "scope", text, "error" if self._privacy.is_private(meant) else "warning"
                )
        if page.type == "commitment" and not page.triggers:
            text = "This commitment has no `triggers`, so only its own words bring it up."
            yield _Fault("trigger", text, "warning")
        for trigger in page.triggers:
            if not trigger_stems(trigger):
                yield _Fault("trigger", f"The trigger {trigger!r} has no word, and never matches.")
