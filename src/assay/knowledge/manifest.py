"""The context manifest: what an agent is told before it starts on a task.

No model takes part. The same pages, task, audience and date give the same bytes.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct, structs

from assay.errors import likely_meant
from assay.knowledge import wording
from assay.knowledge.base import KnowledgeBase, Problem
from assay.knowledge.index import Card, Index, open_index
from assay.knowledge.pages import Page, folded, scope_of
from assay.knowledge.privacy import Secrecy
from assay.knowledge.relevance import Match, checked_task, find_matches
from assay.knowledge.standing import Audience, Standing, Tier

MAX_PAGES = 20

# How near each page is to the task in meaning, from 0 to 1.
Reranker = Callable[[str, Sequence[Page]], Sequence[float]]

_BINDING = ("decision", "constraint", "commitment")
_RULES = (*_BINDING, "anti-pattern", "pattern")
_PROHIBITIONS = ("anti-pattern", "constraint")
_RERANKED = 60


class Budget(Struct, frozen=True):
    pages: int = MAX_PAGES
    tokens: int | None = None  # Of the whole text, by `wording.estimate_tokens`.


class Selected(Struct, frozen=True):
    id: str
    tier: Tier
    reason: str
    type: str
    title: str
    path: str | None


class Excluded(Struct, frozen=True, gc=False):
    id: str
    reason: str


class Manifest(Struct, frozen=True, kw_only=True):
    task: str
    project: str | None
    selected: list[Selected]
    excluded: list[Excluded]
    gap: bool  # Nothing relevant is known.
    text: str
    problems: list[Problem]  # Files that could not be considered.
    warnings: list[str]
    pages: list[Page]  # Those of `selected`, in its order.
    secrecy: Secrecy  # Of the project and those pages. It goes with any request that holds `text`.

    def document(self) -> dict[str, object]:
        """What `--json` prints."""
        shown = {k: v for k, v in structs.asdict(self).items() if k not in ("pages", "secrecy")}
        tokens = wording.estimate_tokens(self.text)
        return shown | {"tokens": tokens, "local_only": self.secrecy.local_only}


class _Candidate(Struct, frozen=True, gc=False):
    card: Card
    tier: Tier
    match: Match

    def rank(self) -> tuple[Tier, int, float, int, str]:
        card = self.card
        kind = 0 if self.tier != "P1" or card.type in _BINDING else 1 if card.type in _RULES else 2
        return self.tier, kind, -self.match.score, card.size, card.key


def build_manifest(
    base: KnowledgeBase, task: str, project: str | None = None, budget: Budget | None = None
) -> Manifest:
    """One manifest. For several, or for more choices, use `open_index` and `manifest_from`."""
    with open_index(base) as index:
        return manifest_from(index, task, Audience(project=project), budget)


def manifest_from(
    index: Index,
    task: str,
    audience: Audience,
    budget: Budget | None = None,
    reranker: Reranker | None = None,
) -> Manifest:
    task = checked_task(task)
    standing = Standing(index, audience)
    candidates, excluded = _sift(index, standing, find_matches(index, task, audience.project))
    candidates.sort(key=_Candidate.rank)
    if reranker:
        candidates = _reranked(index, task, candidates, reranker)
    problems = index.problems()
    own_secrecy = standing.privacy.of_projects([audience.project])
    frame = wording.Frame(
        project=audience.project and folded(audience.project),
        gap=all(candidate.match.standing for candidate in candidates),
        unreadable=len(problems),
        withheld=audience.outlet in own_secrecy.barred,
    )
    chosen, over_budget = _fit(index, candidates, budget or Budget(), frame)
    pages = [entry.page for _, entry in chosen]
    return Manifest(
        task=task,
        project=frame.project,
        selected=[_selected(candidate, entry.page) for candidate, entry in chosen],
        excluded=excluded + over_budget,
        gap=frame.gap,
        text=frame.around([entry for _, entry in chosen], left_out=len(over_budget)),
        # The name of a file that cannot be read may itself be private.
        problems=[] if standing.withholds else problems,
        warnings=[] if standing.withholds else _warnings(index, standing, audience.project),
        pages=pages,
        secrecy=own_secrecy | standing.privacy.of_pages(pages, index.all_with),
    )


def _sift(
    index: Index, standing: Standing, matches: dict[int, Match]
) -> tuple[list[_Candidate], list[Excluded]]:
    """The relevant pages that are in force, and the reasons against the others."""
    candidates: dict[int, _Candidate] = {}
    barred: dict[int, Excluded] = {}
    inherited = set()
    # In a set order, so that an heir of two pages always takes its reason from the same one.
    waiting = [(card, matches[card.number]) for card in index.cards(matches)]
    waiting.sort(key=lambda pair: (-pair[1].score, pair[0].key))
    for card, match in waiting:
        is_withheld = standing.is_withheld(card)
        if bar := standing.bar(card):
            reason = bar.reason
            # What replaces a relevant page is relevant, in whatever words it is written.
            for heir in () if is_withheld else bar.heirs:
                if (card.number, heir.number) not in inherited:
                    inherited.add((card.number, heir.number))
                    why = f"it takes the place of {card.id}"
                    waiting.append((heir, structs.replace(match, reason=why, triggered=True)))
        elif card.type == "commitment" and card.has_triggers and not match.triggered:
            reason = "a commitment none of whose triggers matches"
        else:
            present = candidates.get(card.number)
            if not is_withheld and (not present or present.match.score < match.score):
                candidates[card.number] = _Candidate(card, standing.tier(card), match)
            continue
        if not is_withheld and not (match.standing and card.scope not in standing.tiers):
            barred[card.number] = Excluded(card.id, reason)
    excluded = [entry for number, entry in barred.items() if number not in candidates]
    return list(candidates.values()), sorted(excluded, key=lambda entry: (entry.id, entry.reason))


def _reranked(
    index: Index, task: str, candidates: list[_Candidate], reranker: Reranker
) -> list[_Candidate]:
    """Meaning reorders the best pages within their tiers. It makes no page relevant."""
    best = candidates[:_RERANKED]
    if len(best) < 2:
        return candidates
    nearness = reranker(task, [index.page(candidate.card) for candidate in best])
    highest = max(candidate.match.score for candidate in best) or 1
    rescored = [
        structs.replace(
            c, match=structs.replace(c.match, score=c.match.score / highest / 2 + round(near, 3))
        )
        for c, near in zip(best, nearness, strict=True)
    ]
    return sorted(rescored, key=_Candidate.rank) + candidates[_RERANKED:]


def _in_order_of_admission(candidates: list[_Candidate], pages: int) -> list[_Candidate]:
    """By rank, except that a project's many facts cannot crowd out every general prohibition."""
    rules = sum(c.tier == "P1" and c.card.type in _RULES for c in candidates)
    rest = candidates[rules:]
    if not rest or rest[0].tier != "P1":
        return candidates
    reserved = [c for c in rest if c.card.type in _PROHIBITIONS][: pages // 4]
    numbers = {c.card.number for c in reserved}
    return [*candidates[:rules], *reserved, *(c for c in rest if c.card.number not in numbers)]


def _fit(
    index: Index, candidates: list[_Candidate], budget: Budget, frame: wording.Frame
) -> tuple[list[tuple[_Candidate, wording.Entry]], list[Excluded]]:
    """A page is delivered whole or not at all: half of a rule can say the opposite."""
    chosen: dict[int, wording.Entry] = {}
    left_out = []
    too_many = f"over the budget of {budget.pages} pages"
    for candidate in _in_order_of_admission(candidates, budget.pages):
        card = candidate.card
        if len(chosen) >= budget.pages:
            left_out.append(Excluded(card.id, too_many))
            continue
        entry = wording.entry_for(index, index.page(card), candidate.tier, candidate.match.symbols)
        if budget.tokens is not None:
            text = frame.around([*chosen.values(), entry], len(candidates) - len(chosen) - 1)
            if wording.estimate_tokens(text) > budget.tokens:
                left_out.append(Excluded(card.id, f"over the budget of {budget.tokens:,} tokens"))
                continue
        chosen[card.number] = entry
    return [(c, chosen[c.card.number]) for c in candidates if c.card.number in chosen], left_out


def _selected(candidate: _Candidate, page: Page) -> Selected:
    reason = f"{page.type} of {page.scope}; {candidate.match.reason}"
    return Selected(page.id, candidate.tier, reason, page.type, page.title, page.path)


def _warnings(index: Index, standing: Standing, project: str | None) -> list[str]:
    if not len(index):
        return ["The knowledge base has no pages. Check --kb, or add one with `assay kb add`."]
    known = {*index.scopes, *map(scope_of, standing.privacy.projects)}
    if not project or scope_of(project) in known:
        return []
    names = sorted(s.removeprefix("project:") for s in known if s.startswith("project:"))
    advice = f" {likely_meant(project, names)}" if names else ""
    return [f"No page or table in assay.toml is for the project {project!r}.{advice}"]
