"""Searching a whole base for contradictions, with the entailment model if it is here."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from assay.core.encoding import count_of
from assay.core.observer import Observer
from assay.core.pages.record import Page, folded
from assay.judge.grounding.entailment import DEFAULT_MODEL
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.contradictions.pairs import (
    Contradictions,
    are_comparable,
    statement_of,
    terms_of,
)
from assay.knowledge.store.evidence import in_force
from assay.knowledge.store.index import open_index
from assay.models import folders
from assay.models.references import resolve
from assay.models.retrieval.obtaining import is_wanted

Pair = tuple[Page, Page]

_NEAR = 0.55  # The least cosine of two pages on one subject.
_NEIGHBOURS = 2
_MOST_ALIKE = 12  # More pages of one form are a list, such as a changelog.
_MOST_JUDGED = 300  # In one run.
_SURE = 0.9


def find_contradictions(base: KnowledgeBase, observer: Observer, *, yes: bool) -> list[Pair]:
    pages = {page.id: page for page in in_force(base)}
    names = dict.fromkeys([*_alike_in_words(pages), *_alike_in_meaning(base, observer)])
    pairs = [(pages[one], pages[other]) for one, other in names if {one, other} <= pages.keys()]
    pairs = [pair for pair in pairs if are_comparable(*pair) and not _is_settled(*pair)]
    known = Contradictions(base)
    _judge([p for p in pairs if known.key(*p) not in known.verdicts], known, base, observer, yes)
    return [pair for pair in pairs if known.between(*pair)]


def _is_settled(one: Page, other: Page) -> bool:
    return folded(one.id) in map(folded, other.overrides) or folded(other.id) in map(
        folded, one.overrides
    )


def _alike_in_words(pages: dict[str, Page]) -> Iterator[tuple[str, str]]:
    """Those whose terms are the same, once each has dropped one at most."""
    groups = defaultdict(list)
    for name, page in sorted(pages.items()):
        terms = frozenset(terms_of(statement_of(page)))
        for shared in filter(None, (terms, *(terms - {term} for term in sorted(terms)))):
            groups[shared].append(name)
    for names in groups.values():
        yield from combinations(names, 2) if len(names) <= _MOST_ALIKE else ()


def _alike_in_meaning(base: KnowledgeBase, observer: Observer) -> list[tuple[str, str]]:
    with open_index(base, observer) as index:
        if not index.embedder:
            return []
        pairs = list(index.vectors.neighbours(_NEAR, _NEIGHBOURS))
        ids = {header.number: header.id for header in index.headers({n for p in pairs for n in p})}
    return sorted((min(ids[one], ids[other]), max(ids[one], ids[other])) for one, other in pairs)


def _judge(
    pairs: list[Pair], known: Contradictions, base: KnowledgeBase, observer: Observer, yes: bool
) -> None:
    if not (pairs and is_wanted()):
        return
    spec = resolve(DEFAULT_MODEL, base.config)
    record = folders.obtain(spec, yes=True, observer=observer) if yes else folders.prepared(spec)
    if not record:
        observer.notice(
            "Only contradictions in nearly the same words were looked for. Add --yes once, to "
            f"download {spec.name} and find others too."
        )
        return
    from assay.models.entailment.deberta import Deberta

    network = Deberta(Path(record.path))

    def contradicts(one: Page, other: Page) -> bool:
        tokens = network.tokens(statement_of(one)[:600], statement_of(other)[:600])
        return network.classify(tokens)["contradiction"] >= _SURE

    try:
        with observer.progress("Comparing pages", len(pairs[:_MOST_JUDGED])) as advance:
            for one, other in pairs[:_MOST_JUDGED]:
                known.verdicts[known.key(one, other)] = (
                    not _differ_in_subject(one, other)
                    and contradicts(one, other)
                    and contradicts(other, one)
                )
                advance(1)
    finally:
        known.save()
    if left := pairs[_MOST_JUDGED:]:
        observer.notice(f"Run it again to compare {count_of(len(left), 'more pair')} of pages.")


def _differ_in_subject(one: Page, other: Page) -> bool:
    """The model takes any two statements to be about one thing: access and refresh tokens, say."""
    first, second = terms_of(statement_of(one)), terms_of(statement_of(other))
    return len(first) > 1 and first[:1] != second[:1] and first[1:2] == second[1:2]
