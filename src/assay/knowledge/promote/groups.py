"""Finding pages of different projects that speak of the same thing. No model takes part."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from assay.core.pages.record import Page
from assay.knowledge.text.words import content_words, stemmed, weight

MAX_GROUP = 10

_ALIKE = 0.4  # The cosine at which two projects may have learned the same lesson.
_RELATED = 0.25  # Such pages are weighed too, since evidence against is worded otherwise.
_TOO_COMMON = 300  # A word in more pages than this finds no pair, though it counts in one.

_Vector = dict[str, float]


def recurring(pages: Sequence[Page]) -> list[list[Page]]:
    """Groups that span projects, each around one page, the widest first."""
    vectors = [_vector(page) for page in pages]
    holders: dict[str, set[int]] = defaultdict(set)
    for number, vector in enumerate(vectors):
        for stem in vector:
            holders[stem].add(number)
    neighbours = [_neighbours(number, vectors, holders) for number in range(len(pages))]

    def reach(number: int, taken: set[int]) -> set[str]:
        alike = (n for near, n in neighbours[number] if near >= _ALIKE and n not in taken)
        return {pages[n].scope for n in (number, *alike) if pages[n].project}

    groups = []
    taken: set[int] = set()
    for number in sorted(range(len(pages)), key=lambda n: (-len(reach(n, set())), pages[n].id)):
        if number in taken or len(reach(number, taken)) < 2:
            continue
        near = [number, *(n for _, n in neighbours[number])]
        groups.append([pages[n] for n in _fair_share(near, pages)])
        taken.update([number], (n for nearness, n in neighbours[number] if nearness >= _ALIKE))
    return groups


def _vector(page: Page) -> _Vector:
    # A project's own name is what two tellings of one lesson do not share.
    own_name = content_words(page.project or "")
    found = [word for word in content_words(page.title) if word not in own_name]
    vector = dict(zip(stemmed(found), map(weight, found), strict=True))
    length = math.hypot(*vector.values())
    return {stem: value / length for stem, value in vector.items()}


def _neighbours(
    number: int, vectors: list[_Vector], holders: dict[str, set[int]]
) -> list[tuple[float, int]]:
    """The pages that share two words with this one and are near enough, the nearest first."""
    own = vectors[number]
    with_one: set[int] = set()
    with_two: set[int] = set()
    for pages in sorted((holders[stem] for stem in own), key=len):
        with_two |= with_one & pages
        if len(pages) <= _TOO_COMMON:
            with_one |= pages
    found = []
    for other in with_two - {number}:
        shared = own.keys() & vectors[other].keys()
        nearness = math.fsum(own[stem] * vectors[other][stem] for stem in shared)
        if nearness >= _RELATED:
            found.append((nearness, other))
    return sorted(found, key=lambda pair: (-pair[0], pair[1]))


def _fair_share(numbers: list[int], pages: Sequence[Page]) -> list[int]:
    """Each project's nearest page before any project's second."""
    seen: Counter[str] = Counter()
    turns = {}
    for number in numbers:
        turns[number] = seen[pages[number].scope]
        seen[pages[number].scope] += 1
    return sorted(numbers, key=turns.__getitem__)[:MAX_GROUP]
