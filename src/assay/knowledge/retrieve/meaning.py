"""The pages that are near a task in meaning. benchmarks/relevance.py measures these constants."""

import math
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from assay.knowledge.retrieve.matches import PageMatch
from assay.knowledge.store.index import Index
from assay.knowledge.store.indexing import EMBEDDED_CHARACTERS
from assay.knowledge.store.vectors import vectors_of

# A page's likeness is its cosine with the task, and a little for the share of the words it holds.
_WORDS = 0.15
# Among more pages, some page is near any task by chance, so the bar rises with their number.
_BAR, _BAR_PER_LOG = 0.215, 0.017
_LEAST_PAGES = 20
_WEAK = 0.105  # This far below the bar, a page is still possibly relevant.
_CLEAR = 0.25  # This far above it, there is little doubt.
_SCORE = 50  # Puts a likeness above shared words, and below a trigger.

_MOST_IN_SCOPE, _MOST_OTHERS = 100, 30
_LONG_TASK = 200  # Characters. A longer one may have several subjects.
_MOST_PARTS = 24


def by_meaning(
    index: Index, task: str, compare: Callable[[], dict[int, PageMatch]], scopes: Collection[str]
) -> dict[int, PageMatch]:
    """`compare` gives each page that shares any word with the task."""
    assert index.embedder
    parts = _parts(task)
    with ThreadPoolExecutor(1) as beside:  # The model runs outside Python's lock.
        embedding = beside.submit(vectors_of, [*map(_as_question, parts)], index.embedder)
        by_words, vectors = compare(), index.vectors
        is_ours = np.isin(vectors.numbers, index.active_in(scopes))
    shares = np.zeros(vectors.numbers.max(initial=0) + 1)
    for number, match in by_words.items():
        if number < len(shares):
            shares[number] = match.share
    asked, shares = embedding.result(), shares[vectors.numbers]
    likeness = vectors.nearness(asked) + _WORDS * shares
    bar = _BAR + _BAR_PER_LOG * math.log(max(int(is_ours.sum()), _LEAST_PAGES) * len(parts))
    is_near = likeness >= bar - _WEAK
    for group, most in ((is_ours, _MOST_IN_SCOPE), (~is_ours, _MOST_OTHERS)):
        if len(ranked := np.sort(likeness[group & is_near])) > most:
            is_near &= ~group | (likeness >= ranked[-most])  # Ties stay, so no order decides.
    # Likeness says which pages are relevant. But all pages of a project share its subject, so
    # the relevant ones trade scores, to stand in the order of what sets them apart.
    scores = likeness.copy()
    if (rivals := is_near & is_ours & (likeness >= bar)).sum() > 1:
        apart = vectors.whitened_nearness(asked, rivals, is_ours) + _WORDS / 2 * shares[rivals]
        apart = apart.round(6)  # Processors differ in the last digits.
        scores[rivals] = np.sort(likeness[rivals])[np.searchsorted(np.sort(apart), apart)]

    strong = {n: match for n, match in by_words.items() if not match.is_weak}
    wanted = is_near | np.isin(vectors.numbers, list(strong))
    pairs = np.column_stack([likeness, scores])[wanted].tolist()
    likenesses = dict(zip(vectors.numbers[wanted].tolist(), pairs, strict=True))
    # The model has not read all of a long page or task, so there the words have their say.
    unread = strong.keys() if len(task) > EMBEDDED_CHARACTERS else index.long_among(strong)
    matches = {number: match for number, match in strong.items() if number not in likenesses}
    for number, (value, score) in likenesses.items():
        shared = by_words.get(number)
        has_every_word = number in strong and strong[number].share == 1
        if has_every_word or number in unread:
            value, score = max(value, bar), max(score, bar)
        if value >= bar - _WEAK:
            reason = f"it is {'near the task' if value >= bar else 'a little like the task'}"
            matches[number] = PageMatch(
                round(_SCORE * score, 4),
                f"{reason} in meaning{f', and {shared.reason}' if shared else ''}",
                share=shared.share if shared else 0,
                is_weak=value < bar,
                is_clear=value >= bar + _CLEAR,
                competes=not has_every_word,
            )
    return matches


def _as_question(task: str) -> str:
    """The model learnt from questions and answers. With a full stop, any two texts look alike."""
    return f"How should I {task.strip().rstrip('.?!')}?"


def _parts(task: str) -> list[str]:
    """The task, and for a long one its sentences too."""
    whole = task[:EMBEDDED_CHARACTERS]
    if len(task) <= _LONG_TASK:
        return [whole]
    from assay.core.sentences import sentences

    opening = task[: _MOST_PARTS * _LONG_TASK]
    parts = [opening[start:end].strip()[:EMBEDDED_CHARACTERS] for start, end in sentences(opening)]
    return [*dict.fromkeys([whole, *(part for part in parts if part.count(" ") > 1)])][:_MOST_PARTS]
