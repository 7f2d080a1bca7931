"""Plausible pages on other subjects, in a fixture's scopes and with its words."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import msgspec
from msgspec import Struct

from assay.core.files.yaml_reader import read_yaml
from assay.core.pages.record import (
    GLOBAL,
    Page,
    PageType,
    Status,
    body_of,
    folded,
    scope_of,
    slug,
)
from assay.knowledge.text.words import content_words, stems
from assay.qualify.behavior.fixtures import DATA, BehaviorFixture

_STATUSES: tuple[Status, ...] = ("active",) * 8 + ("stale", "retracted")
_ELSEWHERE = ("project:storefront", "project:warehouse", "domain:marketing")


class _Phrases(Struct):
    subjects: list[str]
    titles: dict[PageType, list[str]]
    details: list[str]
    asides: list[str]  # Each has a place for a word of the fixture's.


@cache
def _phrases() -> _Phrases:
    return msgspec.convert(read_yaml(DATA / "distractors.yaml"), _Phrases)


def distractors_for(
    fixture: BehaviorFixture, count: int, domains: Sequence[str] = ()
) -> list[Page]:
    """The same fixture and count give the same pages. `domains` are its project's."""
    if not count:
        return []
    audience = fixture.audience
    scopes = [GLOBAL, scope_of(audience.project), scope_of(audience.project)]
    scopes += [f"domain:{folded(d).removeprefix('domain:')}" for d in (*domains, *audience.domains)]
    return list(_pages(fixture, count, [*scopes, *scopes, *_ELSEWHERE]))


def _pages(fixture: BehaviorFixture, count: int, scopes: list[str]) -> Iterator[Page]:
    phrases, draw = _phrases(), Random(fixture.task)
    # A page that truly speaks of the task's subject would fill the gap, and be right to.
    taboo = set(stems(fixture.task)) if fixture.expect.gap else set()

    def usable(texts: list[str]) -> list[str]:
        return [text for text in texts if taboo.isdisjoint(stems(text))] or [""]

    subjects, details, asides = map(usable, (phrases.subjects, phrases.details, phrases.asides))
    titles = [(kind, title) for kind, texts in phrases.titles.items() for title in usable(texts)]
    told = " ".join([fixture.task, *(page.title for page in fixture.pages or ())])
    borrowed = usable(content_words(told))
    for number in range(count):
        (kind, title), subject = draw.choice(titles), draw.choice(subjects)
        lines = [draw.choice(details), draw.choice(asides)]
        blanks = {"subject": subject, "number": draw.randint(2, 90), "word": draw.choice(borrowed)}
        has_trigger = subject and (kind == "commitment" or draw.random() < 0.1)
        yield Page(
            id=f"distractor-{number + 1}-{slug(subject)}",
            type=kind,
            scope=draw.choice(scopes),
            status=draw.choice(_STATUSES),
            triggers=(subject,) if has_trigger else (),
            body=body_of(title, " ".join(lines)).format_map(blanks),
        )
