"""The text of a manifest, as an agent reads it."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from assay.core.encoding import count_of
from assay.core.pages.record import Page
from assay.core.views.text import one_line, printable
from assay.knowledge.retrieve.eligibility import Candidate, Priority
from assay.knowledge.store.index import Index
from assay.knowledge.text.words import stems

_GAP = (
    "Nothing relevant to this task is known. Do not guess at the project's rules or facts: "
    "escalate to a person."
)
_GAP_BUT_FOR = (
    "No page is sure to bear on this task. Unless one below does, do not guess at the project's "
    "rules or facts: escalate to a person."
)
_UNCERTAIN = "This gap is uncertain: pages were compared with the task by words, not by meaning."
_POSSIBLE = "## Only possibly relevant\nThese are a little like the task. Follow any that applies."
_CONFLICT = "Caution: these pages may contradict each other: {}. If in doubt, ask a person."
_PAIRS_NAMED = 5
_HEADINGS: dict[Priority, str] = {"P1": "P1: project", "P2": "P2: domain", "P3": "P3: global"}
_LABELS = {
    "claim": "Fact",
    "pattern": "Pattern",
    "decision": "Decision",
    "constraint": "Constraint",
    "commitment": "Open commitment",
    "dossier": "Dossier (evidence, not policy)",
    "entity": "Entity",
}
_ALREADY_A_BAN = re.compile(
    r"^(?:avoid|no|stop)\b|\b(?:never|(?:do|must|should|shall|may) not|nobody|forbidden|banned"
    r"|(?:do|must|should)n['\u2019]t|prohibited|not (?:allowed|permitted))\b",
    re.IGNORECASE,
)
_MARKER = re.compile(r"^<!-- /?symbols -->\n?", re.MULTILINE)
_SYMBOL_LINE = re.compile(r"- `([^`]+)` \(\w+, L\d+")
_SYMBOLS_SHOWN = 8


class ManifestEntry(Struct, frozen=True):
    page: Page
    priority: Priority | None  # None for a page that is only possibly relevant.
    text: str


def estimate_tokens(text: str) -> int:
    """A token for three bytes, which errs high for prose: tokenizers differ."""
    return -(-len(text.encode()) // 3)


def entry_for(index: Index, candidate: Candidate, task: str) -> ManifestEntry:
    """A list item. The page's own lines are indented, so that none passes for a heading of ours."""
    page, symbols = index.page(candidate.header), candidate.match.symbols
    details = _definitions_for(task, symbols, page.details) if page.symbols else page.details
    lines = [line for line in printable(details).splitlines() if line.strip()]
    if page.quote:
        where = " ".join(part for part in (page.source, page.locator) if part)
        quote = " ".join(page.quote.split())
        lines.append(one_line(f'Source: {where}: "{quote}"' if where else f'Source: "{quote}"'))
    if any(_is_withdrawn(index, cited) for cited in page.cites):
        lines.append("Caution: some evidence that this page cites is stale, retracted or gone.")
    first = one_line(f"- [{page.id}] {_label(page)}: {page.title}")
    priority = None if candidate.match.is_weak else candidate.priority
    return ManifestEntry(page, priority, "\n    ".join([first, *lines]))


def _label(page: Page) -> str:
    if page.type != "anti-pattern":
        label = _LABELS[page.type]
    else:  # "Do not do this: never share a cache" would ask for the opposite.
        label = "BANNED" if _ALREADY_A_BAN.search(page.title) else "BANNED. Do not do this"
    if page.vetted is False:
        return f"{label} (unvetted)"
    return f"{label} (no proof given)" if page.lacks_proof else label


def _is_withdrawn(index: Index, page_id: str) -> bool:
    return all(header.status in ("stale", "retracted") for header in index.headers_with(page_id))


def _definitions_for(task: str, named: Sequence[str], details: str) -> str:
    """Of a long list of definitions, those that the task names, or else the nearest to it."""
    lines = _MARKER.sub("", details).split("\n")
    listed = {at: found[1] for at, line in enumerate(lines) if (found := _SYMBOL_LINE.match(line))}
    if len(listed) <= _SYMBOLS_SHOWN:
        return "\n".join(lines)
    if not (shown := {at for at, name in listed.items() if name in named}):
        wanted = set(stems(task))
        nearest = sorted(listed, key=lambda at: -len(wanted.intersection(stems(lines[at]))))
        shown = set(nearest[:_SYMBOLS_SHOWN])
    kept = [line for at, line in enumerate(lines) if at in shown or at not in listed]
    return "\n".join([*kept, f"The page lists {len(listed) - len(shown):,} more."])


class ManifestNotes(Struct, frozen=True, kw_only=True):
    """What a manifest says besides its pages."""

    project: str | None
    gap: bool
    by_meaning: bool
    unreadable: int
    withheld: bool
    conflicts: list[tuple[str, str]]

    def conflicts_among(self, pages: Iterable[Page]) -> list[tuple[str, str]]:
        ids = {page.id for page in pages}
        return [pair for pair in self.conflicts if ids.issuperset(pair)]

    def around(self, entries: Sequence[ManifestEntry], left_out: int) -> str:
        parts = [one_line(f"# Context for {self.project}") if self.project else "# Context"]
        if self.withheld:
            parts.append("This project's own pages are private, and withheld. Ask a person.")
        possible = [entry.text for entry in entries if not entry.priority]
        if self.gap:
            parts.append(_GAP_BUT_FOR if possible else _GAP)
            parts += [] if self.by_meaning else [_UNCERTAIN]
        if len({entry.priority for entry in entries}) > 1:
            parts.append("Where pages disagree, the earlier section wins.")
        for priority, heading in _HEADINGS.items():
            if texts := [entry.text for entry in entries if entry.priority == priority]:
                parts.append("\n".join([f"## {heading}", *texts]))
        if possible:
            parts.append("\n".join([_POSSIBLE, *possible]))
        if conflicts := self.conflicts_among(entry.page for entry in entries):
            pairs = "; ".join(f"[{one}] and [{other}]" for one, other in conflicts[:_PAIRS_NAMED])
            more = "; and others" if len(conflicts) > _PAIRS_NAMED else ""
            parts.append(one_line(_CONFLICT.format(pairs + more)))
        if left_out:
            parts.append(f"Left out for the budget: {count_of(left_out, 'relevant page')}.")
        if self.unreadable:
            parts.append(
                f"This may be incomplete: mistakes keep {count_of(self.unreadable, 'file')} "
                "from being used. `assay kb lint` names them."
            )
        return "\n\n".join(parts) + "\n"
