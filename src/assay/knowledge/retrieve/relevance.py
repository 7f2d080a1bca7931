"""Which pages bear on a task, how much, and why."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from assay.core.errors import InputError
from assay.core.pages.record import ALWAYS
from assay.knowledge.store.index import Column, Index
from assay.knowledge.store.indexing import trigger_stems
from assay.knowledge.text.words import (
    EVERYDAY,
    GENERIC,
    content_words,
    names_in,
    stemmed,
    stems,
    weight,
    words,
)

MAX_TASK_CHARACTERS = 1_000_000

# A word counts in full in a title or trigger, and for less the longer the text around it.
_PLACES: dict[Column, float] = {"head": 1.0, "body": 0.6, "long_body": 0.35}
_PHRASE = 0.5  # For two words that stand side by side in the task and in the page.
# The least of (evidence in the page) x (share of the task that it covers). One specific word in
# a title reaches it if that word is a fifth of the task.
_RELEVANT = 0.2
_NAMED = 100.0  # A trigger or symbol outranks shared words.
_MOST_NAMESAKES = 10
_WORDS_IN_A_REASON = 6
_MANY_STEMS = 1000  # From here, listing the stems of the base is quicker than asking for each.


class PageMatch(Struct, frozen=True, gc=False):
    score: float
    reason: str
    triggered: bool = False
    is_universal: bool = False  # It applies to every task, so it shows no knowledge of this one.
    symbols: tuple[str, ...] = ()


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


def find_matches(
    index: Index, task: str, project: str | None = None, *, loosely: bool = False
) -> dict[int, PageMatch]:
    """The relevant pages by number, whatever their scope and status.

    `loosely` is for a search, in which any shared word will do.
    """
    matches = _Comparison(index, task, project).matches(loosely)
    for named in (_by_symbol(index, task), _by_trigger(index, task)):
        for number, match in named:
            if not (other := matches.get(number)):
                matches[number] = match
            elif match.is_universal:
                matches[number] = PageMatch(other.score, other.reason, True, other.is_universal)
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
        self._telling = 0  # The signs that are more than a generic word.
        written = content_words(task)
        in_order = stemmed(written)
        own_name = stems(project or "")
        spellings: dict[str, str] = {}
        for stem, word in zip(in_order, written, strict=True):
            spellings.setdefault(stem, word)
        known, mass = set(), 0.0
        indexed = index.vocabulary() if len(spellings) > _MANY_STEMS else spellings
        for stem, word in spellings.items():
            worth = min(weight(word), EVERYDAY) if stem in own_name else weight(word)
            pages, worth = self._look_up(stem, word, worth) if stem in indexed else (0, worth)
            # Naming the project does not make a task any broader.
            mass += min(worth, GENERIC) if stem in own_name else worth
            if pages:
                known.add(stem)
        for pair in dict.fromkeys(pairwise(in_order)):
            if known.issuperset(pair):
                self._add(_Sign(None, _PHRASE, 0, 1), index.holding(" ".join(pair)), telling=True)
        # A long task has many subjects, and no page covers much of it.
        self._mass = min(mass, 6 + 2 * math.sqrt(mass))

    def _look_up(self, stem: str, word: str, worth: float) -> tuple[int, float]:
        holders = {column: self._index.holding(stem, column) for column in _PLACES}
        in_head = set(holders["head"])
        for column in ("body", "long_body"):
            holders[column] = [number for number in holders[column] if number not in in_head]
        pages, total = sum(map(len, holders.values())), len(self._index)
        is_common_here = pages >= max(3, 0.7 * total) or pages >= max(25, 0.1 * total)
        if is_common_here and worth > GENERIC:
            worth *= EVERYDAY
        rarity = math.log(2 + total / (pages or 1))
        for column, numbers in holders.items():
            evidence = worth * _PLACES[column]
            sign = _Sign(word, evidence, worth, evidence * rarity)
            self._add(sign, numbers, telling=worth > GENERIC)
        return pages, worth

    def _add(self, sign: _Sign, numbers: list[int], *, telling: bool) -> None:
        if not numbers:
            return
        bit, shown = 1 << len(self._signs), self._shown
        self._signs.append(sign)
        self._telling |= bit if telling else 0
        for number in numbers:
            shown[number] |= bit

    def matches(self, loosely: bool) -> dict[int, PageMatch]:
        judged = {
            bits: match
            for bits in set(self._shown.values())
            if (loosely or bits & self._telling) and (match := self._judge(bits, loosely))
        }
        return {number: judged[bits] for number, bits in self._shown.items() if bits in judged}

    def _judge(self, bits: int, loosely: bool) -> PageMatch | None:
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
        if not loosely and evidence * coverage < _RELEVANT * self._mass:
            return None
        shared.sort(key=lambda sign: -sign.coverage)
        listed = ", ".join([sign.word or "" for sign in shared[:_WORDS_IN_A_REASON]])
        return PageMatch(round(score, 6), f"it shares with the task: {listed}")
