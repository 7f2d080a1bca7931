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
from assay.models.retrieval.obtaining import is_wanted, retrieval_embedder

Pair = tuple[Page, Page]

_NEAR = 0.55  # The least cosine of two pages on one subject.
_NEIGHBOURS = 2
_MOST_ALIKE = 12  # More pages of one form are a list, such as a changelog.
_MOST_TO_EMBED = 100  # Lint runs in CI, and must not take minutes.
_SURE = 0.9


def find_contradictions(
    base: KnowledgeBase, observer: Observer, *, yes: bool, most: int
) -> list[Pair]:
    """The model is given `most` new pairs: rules before claims, and of those the likest first."""
    pages = {page.id: page for page in in_force(base)}
    names = dict.fromkeys([*_alike_in_words(pages), *_alike_in_meaning(base, observer)])
    pairs = [(pages[one], pages[other]) for one, other in names if {one, other} <= pages.keys()]
    pairs = [pair for pair in pairs if are_comparable(*pair) and not _is_settled(*pair)]
    known = Contradictions(base)
    new = [pair for pair in pairs if known.key(*pair) not in known.verdicts]
    new.sort(key=lambda pair: sum(page.type == "claim" for page in pair))
    if _judge(new[:most], known, base, observer, yes) and (left := len(new[most:])):
        observer.notice(
            f"{count_of(left, 'more pair')} of like pages could only be compared by their words. "
            "Run it again to go on, or raise --pairs."
        )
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
    if not retrieval_embedder():
        return []
    with open_index(base, observer) as index:
        if (new := index.count_unembedded()) > _MOST_TO_EMBED:
            observer.notice(
                f"Pages were not compared by meaning, since {new:,} are not yet embedded. "
                "Run `assay kb reindex` first."
            )
            return []
        near = list(index.vectors.neighbours(_NEAR, _NEIGHBOURS))
        ids = {h.number: h.id for h in index.headers({n for pair in near for n in pair[1:]})}
    ranked = sorted((-cosine, sorted((ids[one], ids[other]))) for cosine, one, other in near)
    return [(one, other) for _, (one, other) in ranked]


def _judge(
    pairs: list[Pair], known: Contradictions, base: KnowledgeBase, observer: Observer, yes: bool
) -> bool:
    """False if no model took part."""
    if not (pairs and is_wanted()):
        return False
    spec = resolve(DEFAULT_MODEL, base.config)
    record = folders.obtain(spec, yes=True, observer=observer) if yes else folders.prepared(spec)
    if not record:
        observer.notice(
            "Only contradictions in nearly the same words were looked for. Add --yes once, to "
            f"download {spec.name} and find others too."
        )
        return False
    from assay.models.entailment.deberta import Deberta

    network = Deberta(Path(record.path))

    def contradicts(one: Page, other: Page) -> bool:
        tokens = network.tokens(statement_of(one)[:600], statement_of(other)[:600])
        return network.classify(tokens)["contradiction"] >= _SURE

    try:
        with observer.progress("Comparing pages", len(pairs)) as advance:
            for one, other in pairs:
                known.verdicts[known.key(one, other)] = (
                    not _differ_in_subject(one, other)
                    and contradicts(one, other)
                    and contradicts(other, one)
                )
                advance(1)
    finally:
        known.save()
    return True


def _differ_in_subject(one: Page, other: Page) -> bool:
    """The model takes any two statements to be about one thing: access and refresh tokens, say."""
    first, second = terms_of(statement_of(one)), terms_of(statement_of(other))
    return len(first) > 1 and first[:1] != second[:1] and first[1:2] == second[1:2]
