"""The record of one page of knowledge. `reading` reads it, and `page_writing` writes it.

Every manifest imports this module, so it stays free of YAML.
"""

import re
import unicodedata
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from assay.core.encoding import digest

PageType = Literal[
    "claim", "pattern", "anti-pattern", "decision", "constraint", "commitment", "dossier", "entity"
]
RuleType = Literal["decision", "constraint", "anti-pattern", "pattern"]
Status = Literal["active", "stale", "superseded", "retracted", "done", "proposed"]

SOURCES_FOLDER = "sources"
GLOBAL = "global"
ALWAYS = "*"  # The trigger that every task matches.

_HEADING = re.compile(r"#{1,6}\s+(.*?)(?:\s#+)?")
_UNDERLINE = re.compile(r"\A=+[ \t]*(?:\n|\Z)")


class Extractor(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What wrote a page, when a model did."""

    model: str
    digest: str | None = None  # Of its weights, if the server gives one.
    prompt: str | None = None  # The prompt's version.
    fingerprint: str | None = None  # Of identity, prompt and settings together.
    golden: str | None = None  # Its fingerprint at extraction, if this page took another prompt.

    @property
    def evaluated_as(self) -> str | None:
        return self.golden or self.fingerprint


class Page(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Change one with `msgspec.structs.replace`, and store it with `KnowledgeBase.save`."""

    id: str
    type: PageType
    scope: str  # `project:NAME`, `domain:NAME` or `global`; see `scope_of`.
    status: Status = "active"
    triggers: tuple[str, ...] = ()  # Phrases that bring the page up when a task holds them.
    review_by: str | None = None  # YYYY-MM-DD. From the day after, the page is overdue.
    supersedes: tuple[str, ...] = ()  # Ids of the pages that it replaces.
    overrides: tuple[str, ...] = ()  # Ids of general pages that it beats within its scope.

    # A claim's proof. Its statement is the title.
    source: str | None = None
    locator: str | None = None  # As `L12-L15`.
    quote: str | None = None
    source_digest: str | None = None
    extracted_by: Extractor | None = None
    vetted: bool | None = None  # False is labelled "unvetted" in a manifest.

    cites: tuple[str, ...] = ()  # Ids of the pages that it derives from.
    origins: tuple[str, ...] = ()  # Projects whose text it holds, whatever its scope.
    symbols: tuple[str, ...] = ()  # Names and paths in code by which a task finds it.

    body: str = ""  # The Markdown under the front matter, heading included; see `body_of`.
    extra: dict[str, Any] = {}  # The keys that a person added, which Assay keeps and ignores.
    path: str | None = None  # Within the knowledge folder, with `/`. None until it is saved.

    @property
    def title(self) -> str:
        """The first line of the body, without a heading's marks."""
        line = self.body.strip().partition("\n")[0].strip()
        return heading[1] if (heading := _HEADING.fullmatch(line)) else line

    @property
    def details(self) -> str:
        """The body after its title."""
        return _UNDERLINE.sub("", self.body.strip().partition("\n")[2]).strip("\n")

    @property
    def lacks_proof(self) -> bool:
        return self.type == "claim" and not (
            self.source or self.quote or self.locator or self.cites
        )

    @property
    def project(self) -> str | None:
        kind, _, name = self.scope.partition(":")
        return name if kind == "project" else None


def body_of(title: str, details: str = "") -> str:
    return f"# {' '.join(title.split())}\n\n{details.strip()}".strip()


def folded(name: str) -> str:
    """The form in which ids and the names of projects and domains are compared."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def scope_of(project: str | None) -> str:
    return f"project:{folded(project)}" if project else GLOBAL


def may_override(scope: str, other: str) -> bool:
    """Whether a page of `scope` is at least as particular as one of `other`."""
    kinds = (GLOBAL, "domain", "project")
    return kinds.index(scope.partition(":")[0]) >= kinds.index(other.partition(":")[0])


def is_overdue(review_by: str | None, today: str) -> bool:
    return review_by is not None and review_by < today


def capture_folder(scope: str, source: str) -> Path:
    """Where a scope keeps its copies of a source, within the knowledge folder."""
    unique = digest((scope, source))[:8]
    return Path(SOURCES_FOLDER, slug(scope), f"{slug(Path(source).name, 40)}-{unique}")


def slug(text: str, limit: int = 60) -> str:
    """Words joined by hyphens, of at most `limit` bytes, fit for an id and a file name."""
    joined = "-".join(re.findall(r"[^\W_]+", folded(text))).encode()
    if len(joined) > limit:
        joined = joined[: limit + 1].rsplit(b"-", 1)[0][:limit]
    return joined.decode(errors="ignore") or "page"
