"""The context manifest: what an agent is told before it starts on a task.

No language model takes part. The same pages, sources, task, audience, date and embedding model
give the same bytes.
"""

import re
from collections.abc import Iterator
from itertools import permutations
from pathlib import PurePosixPath

from msgspec import Struct, field, structs

from assay.core.errors import likely_meant
from assay.core.pages.folder import FileProblem
from assay.core.pages.record import Page, folded, scope_of
from assay.knowledge.retrieve import wording
from assay.knowledge.retrieve.budget import ManifestBudget, fit
from assay.knowledge.retrieve.closest import closest
from assay.knowledge.retrieve.eligibility import (
    Audience,
    Candidate,
    Eligibility,
    Excluded,
    Priority,
    displaced_by,
    split_by_eligibility,
)
from assay.knowledge.retrieve.relevance import checked_task, find_matches, meaning_model
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.contradictions.pairs import Contradictions
from assay.knowledge.store.index import Index, open_index
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.projects import Privacy

_RUNNERS_UP = 10
_MOST_RIVALS = 3  # More pages of one form are a series, such as one for each port.


class Selected(Struct, frozen=True):
    id: str
    priority: Priority = field(name="tier")
    reason: str
    type: str
    title: str
    path: str | None
    possibly: bool  # It is only a little like the task.


class Manifest(Struct, frozen=True, kw_only=True):
    task: str
    project: str | None
    selected: list[Selected]
    excluded: list[Excluded]
    contradictions: list[tuple[str, str]]  # Delivered pages that may not both be right.
    gap: bool  # Nothing is known that is sure to be relevant.
    embedding_model: str | None  # None if only words were compared, so that a gap is uncertain.
    text: str
    problems: list[FileProblem]  # Files that could not be considered.
    warnings: list[str]
    pages: list[Page]  # Those of `selected`, in its order.
    confinement: Confinement  # Of the project and those pages. It goes wherever `text` does.

    def document(self) -> dict[str, object]:
        """What `--json` prints."""
        shown = {k: v for k, v in structs.asdict(self).items() if k not in ("pages", "confinement")}
        tokens = wording.estimate_tokens(self.text)
        return shown | {"tokens": tokens, "local_only": self.confinement.local_only}


def build_manifest(
    base: KnowledgeBase, task: str, project: str | None = None, budget: ManifestBudget | None = None
) -> Manifest:
    """One manifest. For several, or for more choices, use `open_index` and `manifest_from`."""
    with open_index(base) as index:
        return manifest_from(index, task, Audience(project=project), budget)


def manifest_from(
    index: Index,
    task: str,
    audience: Audience,
    budget: ManifestBudget | None = None,
) -> Manifest:
    task, budget = checked_task(task), budget or ManifestBudget()
    eligibility, model = Eligibility(index, audience), meaning_model(index, task)
    matches = find_matches(index, task, audience.project, eligibility.priorities)
    candidates, excluded = split_by_eligibility(index, eligibility, matches)
    chosen, conflicts, outdated = _choose(index, eligibility, candidates, budget)
    problems = index.problems()
    own_confinement = eligibility.privacy.of_projects([audience.project])
    notes = wording.ManifestNotes(
        project=audience.project and folded(audience.project),
        gap=all(c.match.is_universal or c.match.is_weak for c in chosen),
        conflicts=conflicts,
        by_meaning=bool(model) or not len(index),
        unreadable=len(problems),
        withheld=audience.outlet in own_confinement.barred,
    )
    fitted, over_budget = fit(index, task, chosen, budget, notes)
    pages = [entry.page for _, entry in fitted]
    mistakes = likely_mistakes(index, eligibility.privacy, notes.project, pages)
    return Manifest(
        task=task,
        project=notes.project,
        selected=[_selected(candidate, entry.page) for candidate, entry in fitted],
        excluded=[
            *dict.fromkeys([*excluded, *outdated, *displaced_by(index, eligibility, pages)]),
            *over_budget,
        ],
        contradictions=notes.conflicts_among(pages),
        gap=notes.gap,
        embedding_model=model,
        text=notes.around([entry for _, entry in fitted], left_out=len(over_budget)),
        # The name of a file that cannot be read may itself be private.
        problems=[] if eligibility.withholds else problems,
        warnings=[] if eligibility.withholds else mistakes,
        pages=pages,
        confinement=own_confinement | eligibility.privacy.of_pages(pages, index.all_with),
    )


def _choose(
    index: Index, eligibility: Eligibility, candidates: list[Candidate], budget: ManifestBudget
) -> tuple[list[Candidate], list[tuple[str, str]], list[Excluded]]:
    """Those to deliver, by rank; the pairs that contradict; and what sources no longer say."""
    outdated: dict[int, Excluded] = {}
    checked: set[int] = set()

    def stands(candidate: Candidate) -> bool:
        header = candidate.header
        if header.number not in checked and (exclusion := eligibility.outdated(header)):
            outdated[header.number] = Excluded(header.id, exclusion.reason)
        checked.add(header.number)
        return header.number not in outdated

    standing = candidates
    while True:
        standing = [c for c in standing if c.header.number not in outdated]
        chosen = sorted(closest(standing, budget.closest), key=Candidate.rank)
        if not all([*map(stands, chosen)]):
            continue
        if (repeat := _repeated(index, chosen)) is None:
            break
        standing = [c for c in standing if c.header.number != repeat]
    # Of two pages that contradict each other, an agent must not be shown one alone.
    numbers = {c.header.number for c in chosen}
    others = sorted((c for c in standing if c.header.number not in numbers), key=Candidate.rank)
    first, known = chosen[: budget.pages], Contradictions(index.base)
    compared = [(c, index.page(c.header)) for c in (*first, *others[:_RUNNERS_UP])]
    conflicts: list[tuple[str, str]] = []
    for _, page in compared[: len(first)]:
        rivals = [(c, p) for c, p in compared if p is not page and known.between(page, p)]
        for rival, other in rivals if len(rivals) <= _MOST_RIVALS else ():
            if (other.id, page.id) not in conflicts and stands(rival):
                conflicts.append((page.id, other.id))
                chosen += [] if rival.header.number in numbers else [rival]
                numbers.add(rival.header.number)
    return sorted(chosen, key=Candidate.rank), conflicts, list(outdated.values())


def _repeated(index: Index, chosen: list[Candidate]) -> int | None:
    """A claim that only takes up a place: the next sentence's claim begins with all of it."""
    claims = [(c, index.page(c.header)) for c in chosen if c.match.competes]
    for (short, page), (long, longer) in permutations(claims, 2):
        if (
            page.type == longer.type == "claim"
            and page.source
            and (page.source, page.details) == (longer.source, longer.details)
            and longer.title.startswith(f"{page.title} ")
            and (page.quote or "") in (longer.quote or "")
            and long.match.is_weak <= short.match.is_weak
        ):
            return short.header.number
    return None


def _selected(candidate: Candidate, page: Page) -> Selected:
    reason = f"{page.type} of {page.scope}; {candidate.match.reason}"
    possibly = candidate.match.is_weak
    return Selected(page.id, candidate.priority, reason, page.type, page.title, page.path, possibly)


def likely_mistakes(
    index: Index, privacy: Privacy, project: str | None, delivered: list[Page]
) -> list[str]:
    if not len(index):
        return ["The knowledge base has no pages. Check --kb, or add one with `assay kb add`."]
    return [*_unknown_project(index, privacy, project), *_missed_replacements(index, delivered)]


def _unknown_project(index: Index, privacy: Privacy, project: str | None) -> Iterator[str]:
    known = {*index.scopes, *map(scope_of, privacy.projects)}
    if project and scope_of(project) not in known:
        names = sorted(s.removeprefix("project:") for s in known if s.startswith("project:"))
        advice = f" {likely_meant(project, names)}" if names else ""
        yield f"No page is for the project {project!r}, and assay.toml has no table for it.{advice}"


def _missed_replacements(index: Index, delivered: list[Page]) -> Iterator[str]:
    """A misspelt `supersedes` leaves the old page in force."""
    for path, kind, name in index.dangling():
        for page in delivered:
            if page.path != path and _may_mean(name, page):
                yield (
                    f"{path}: `{kind}` names {name!r}, and no page has that id. Did you mean "
                    f"{page.id!r}, which is still delivered? Correct it, or remove it."
                )


def _may_mean(name: str, page: Page) -> bool:
    from difflib import SequenceMatcher

    key = folded(page.id)
    if PurePosixPath(name).stem in (key, folded(PurePosixPath(page.path or "").stem)):
        return True
    # adr-1 and adr-2 are a series.
    same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", key)
    return same_numbers and SequenceMatcher(None, name, key).ratio() >= 0.85
