"""Which pages bear on a task, how much, and why."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise

from msgspec import Struct, structs

from assay.core.errors import InputError
from assay.core.pages.record import ALWAYS
from assay.knowledge.retrieve.matches import PageMatch
from assay.knowledge.store.index import Column, Index
from assay.knowledge.store.indexing import EMBEDDED_CHARACTERS, trigger_stems
from assay.knowledge.text.words import (
    content_words,
    names_in,
    seems_english,
    stemmed,
    stems,
    weight,
    words,
)

MAX_TASK_CHARACTERS = 1_000_000

# A word counts in full in a title or trigger, and for less the longer the text around it.
_PLACES: dict[Column, float] = {"head": 1.0, "body": 0.6, "long_body": 0.35}
_PHRASE = 0.5  # For two words that stand side by side in the task and in the page.
# The least of (evidence in the page) x (share of the task that it covers), for a page to be
# relevant, and possibly so. One word of a title reaches the second if it is a fifth of the task.
_RELEVANT, _POSSIBLE = 0.55, 0.2
_COMMON = 0.6  # Of its weight, what a word keeps if much of the base holds it.
_OWN_NAME = 0.3
_NAMED = 100.0  # A trigger or symbol outranks shared words.
_MOST_NAMESAKES = 10
_WORDS_IN_A_REASON = 6
_MANY_STEMS = 1000  # From here, listing the stems of the base is quicker than asking for each.


class _Sign(Struct, frozen=True, gc=False):
    """One way in which a page can resemble the task."""

    word: str | None  # None for a phrase.
    evidence: float
    coverage: float
    score: float


def checked_task(task: str) -> str:
    if not task.strip():
        raise InputError("The task is empty. Say what the agent is about to do.")
    if len(task) > MAX_TASK_CHARACTERS:
        raise InputError(f"The task is longer than {MAX_TASK_CHARACTERS:,} characters. Shorten it.")
    return task.encode(errors="replace").decode()


def meaning_model(index: Index, task: str) -> str | None:
    """The embedding model that takes part. It knows English, and finds all foreign text alike."""
    if not (embedder := index.embedder):
        return None
    found = words(task[:EMBEDDED_CHARACTERS])
    return embedder.identity if found and seems_english(found, embedder.knows) else None


def find_matches(
    index: Index,
    task: str,
    project: str | None = None,
    scopes: Collection[str] | None = None,
    *,
    loosely: bool = False,
) -> dict[int, PageMatch]:
    """The pages that are or may be relevant, by number, whatever their scope and status.

    Those of `scopes` are what the task is compared with: by default, all. `loosely` is for a
    search, in which any shared word will do.
    """
    by_words = cache(lambda: _Comparison(index, task, project).matches())
    if meaning_model(index, task):
        from assay.knowledge.retrieve.meaning import by_meaning

        matches = by_meaning(index, task, by_words, index.scopes if scopes is None else scopes)
    else:
        matches = {n: each for n, each in by_words().items() if each.competes or not each.is_weak}
    if loosely:
        matches = by_words() | matches
    for named in (_by_symbol(index, task), _by_trigger(index, task)):
        for number, match in named:
            if not (other := matches.get(number)) or other.is_weak:
                matches[number] = match
            elif match.is_universal:
                matches[number] = structs.replace(other, triggered=True, competes=False)
            else:
                matches[number] = PageMatch(
                    other.score + match.score,
                    other.reason if other.triggered and not other.is_universal else match.reason,
                    other.triggered or match.triggered,
                    symbols=other.symbols + match.symbols,
                )
    return matches


def _by_trigger(index: Index, task: str) -> Iterator[tuple[int, PageMatch]]:
    held = {ALWAYS, *stemmed(words(task))}
    for keyed in index.pages_by_key("trigger", held):
        if keyed.written == ALWAYS:
            match = PageMatch(0, "it applies to every task", triggered=True, is_universal=True)
        elif held.issuperset(trigger_stems(keyed.written)):
            match = PageMatch(_NAMED, f'its trigger "{keyed.written}" matches', triggered=True)
        else:
            continue
        yield from ((number, match) for number in keyed.numbers)


def _by_symbol(index: Index, task: str) -> Iterator[tuple[int, PageMatch]]:
    names = names_in(task)
    keyed_pages = list(index.pages_by_key("symbol", names))
    bearers = Counter(keyed.key for keyed in keyed_pages for _ in keyed.numbers)
    for keyed in keyed_pages:
        reason = f"the task names {names[keyed.key]}"
        if bearers[keyed.key] > _MOST_NAMESAKES:  # `main.py` singles out none of many.
            match = PageMatch(_NAMED / bearers[keyed.key] / _MOST_NAMESAKES, reason)
        else:
            # Of two files with one name, the one whose folder the task gives too comes first.
            match = PageMatch(_NAMED + len(keyed.key), reason, symbols=(keyed.written,))
        yield from ((number, match) for number in keyed.numbers)


class _Comparison:
    """Gives each page a bit for each sign that it shows, and judges each set of bits once."""

    def __init__(self, index: Index, task: str, project: str | None) -> None:
        self._index = index
        self._signs: list[_Sign] = []
        self._shown: defaultdict[int, int] = defaultdict(int)
        written = content_words(task)
        in_order = stemmed(written)
        own_name = stems(project or "")
        capitals = set() if task.isupper() else set(re.findall(r"\b[A-Z]{2,4}\b", task))
        spellings: dict[str, str] = {}
        for stem, word in zip(in_order, written, strict=True):
            spellings.setdefault(stem, word)
        known, mass = set(), 0.0
        indexed = index.vocabulary() if len(spellings) > _MANY_STEMS else spellings
        for stem, word in spellings.items():
            # Naming the project says little, and does not make a task any broader.
            is_acronym = len(word) > 1 and word.upper() in capitals
            worth = _OWN_NAME if stem in own_name else 1.0 if is_acronym else weight(word)
            pages, worth = self._look_up(stem, word, worth) if stem in indexed else (0, worth)
            mass += worth
            if pages:
                known.add(stem)
        for pair in dict.fromkeys(pairwise(in_order)):
            if known.issuperset(pair):
                self._add(_Sign(None, _PHRASE, 0, 1), index.holding(" ".join(pair)))
        self._whole, self._words = mass, len(spellings)
        # A long task has many subjects, and no page covers much of it.
        self._mass = min(mass, 6 + 2 * math.sqrt(mass))

    def _look_up(self, stem: str, word: str, worth: float) -> tuple[int, float]:
        holders = {column: self._index.holding(stem, column) for column in _PLACES}
        in_head = set(holders["head"])
        for column in ("body", "long_body"):
            holders[column] = [number for number in holders[column] if number not in in_head]
        pages, total = sum(map(len, holders.values())), len(self._index)
        if pages >= max(3, 0.7 * total) or pages >= max(25, 0.1 * total):
            worth *= _COMMON
        rarity = math.log(2 + total / (pages or 1))
        for column, numbers in holders.items():
            evidence = worth * _PLACES[column]
            self._add(_Sign(word, evidence, worth, evidence * rarity), numbers)
        return pages, worth

    def _add(self, sign: _Sign, numbers: list[int]) -> None:
        if not numbers:
            return
        bit, shown = 1 << len(self._signs), self._shown
        self._signs.append(sign)
        for number in numbers:
            shown[number] |= bit

    def matches(self) -> dict[int, PageMatch]:
        """Of each page that shares a word. A weak match that does not compete is too weak."""
        judged = {bits: self._judge(bits) for bits in set(self._shown.values())}
        return {number: judged[bits] for number, bits in self._shown.items()}

    def _judge(self, bits: int) -> PageMatch:
        shared = []
        evidence = coverage = score = 0.0
        while bits:
            lowest = bits & -bits
            bits ^= lowest
            sign = self._signs[lowest.bit_length() - 1]
            evidence += sign.evidence
            coverage += sign.coverage
            score += sign.score
            if sign.word:
                shared.append(sign)
        strength, is_whole = evidence * coverage / self._mass, len(shared) == self._words
        is_weak = not is_whole and (len(shared) < 2 or strength < _RELEVANT)
        shared.sort(key=lambda sign: -sign.coverage)
        listed = ", ".join([sign.word or "" for sign in shared[:_WORDS_IN_A_REASON]])
        return PageMatch(
            round(score, 6),
            f"it shares with the task: {listed}",
            share=1 if is_whole else coverage / self._whole,
            is_weak=is_weak,
            competes=is_weak and strength >= _POSSIBLE,
        )
