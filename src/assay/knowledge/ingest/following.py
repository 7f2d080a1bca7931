"""Where a page's quote stands in a new version of its source, if that still says the same."""

from collections import defaultdict
from functools import lru_cache

from rapidfuzz import fuzz

from assay.core.pages.record import Page
from assay.knowledge.text.numbers import numbers_in
from assay.knowledge.text.outline import Outline, Sentence
from assay.knowledge.text.support import content_stems, wording
from assay.runtime.quotes.finding import Locator, Span, find_quote

_NEARBY = 200

_Meaning = tuple[bool, str]


def place_of(page: Page, before: str, now: str) -> Span | None:
    """`before` is the text that the page's locator counts in.

    A quote can outlive its meaning, as when "Do not" is put in front of it or of its list. So its
    whole sentence, with that sentence's context, must have kept its words.
    """
    old, new = (Outline.of(text, page.source or "") for text in (before, now))
    if not (was := _span_of(page, before)):
        return find_quote(page.quote or "", new.text)
    if not (standing := old.text[was.start : was.end].strip()):
        return None
    if not (held := old.within(was.start, was.end)):  # It is in the front matter.
        return find_quote(standing, new.text)
    meanings = [*map(_meaning, held)]
    runs = (new.sentences[at : at + len(held)] for at in _by_meaning(new).get(meanings[0], ()))
    around = _surroundings(old, held)
    # The same words under another heading were about something else, and still are.
    taken = {old.sentences[at].topic for at in _by_meaning(old)[meanings[0]]} - {held[0].topic}
    run = max(
        (run for run in runs if [*map(_meaning, run)] == meanings and run[0].topic not in taken),
        key=lambda run: fuzz.ratio(around, _surroundings(new, run)),
        default=None,
    )
    if run is None or _has_lost_its_subject(page, held[-1], run[-1]):
        return None
    start, end = run[0].start, run[-1].end
    if was.start > held[0].start or was.end < held[-1].end:
        part = find_quote(standing, new.text[start:end])
        start, end = (start + part.start, start + part.end) if part else (start, end)
    return Span(start=start, end=end, text=now[start:end], exact=True)


def _has_lost_its_subject(page: Page, was: Sentence, now: Sentence) -> bool:
    """Whether its statement took words from a heading that no longer stands above it."""
    if was.topic == now.topic:
        return False
    borrowed = (_terms(page.title) & _terms(was.topic)) - _terms(was.statement)
    return bool(borrowed - _terms(now.topic))


def _terms(text: str) -> frozenset[str]:
    return content_stems(text) | numbers_in(text)


def _span_of(page: Page, text: str) -> Span | None:
    quote, at = (page.quote or "").strip(), Locator.parse(page.locator or "")
    start = text.find(quote, at.start_in(text)) if at else -1
    if start < 0:
        return find_quote(quote, text)
    return Span(start=start, end=start + len(quote), text=quote, exact=True)


def _meaning(sentence: Sentence) -> _Meaning:
    return sentence.may_be_fact, wording(sentence.statement)


@lru_cache(maxsize=2)
def _by_meaning(outline: Outline) -> dict[_Meaning, list[int]]:
    """One pass over a text serves all its claims."""
    found = defaultdict(list)
    for number, sentence in enumerate(outline.sentences):
        found[_meaning(sentence)].append(number)
    return found


def _surroundings(outline: Outline, run: list[Sentence]) -> str:
    near = outline.text[max(run[0].start - _NEARBY, 0) : run[-1].end + _NEARBY]
    return f"{run[0].topic} {near}"
