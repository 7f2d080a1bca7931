"""Checks that count things in an answer."""

import re
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct

from assay.core.encoding import count_of
from assay.core.equivalence import comparable, plain
from assay.core.files.place import Place
from assay.core.files.scalars import as_seconds, as_text
from assay.evals.checks.base import Answer, Check, quoted
from assay.evals.checks.text import all_printed, read_wording
from assay.evals.checks.words import (
    BULLET,
    count_sentences,
    count_whole,
    count_words,
    says_something,
)
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult


class _WordLimit(Check, frozen=True):
    limit: int

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not (limit := as_text(value).strip()).isdecimal() or len(limit) > 18:
            raise place.error(f"Expected a whole number of words, not {limit!r}.")
        if cls is MinWords and not int(limit):
            raise place.error("Every answer has at least 0 words. Give a higher number.")
        return cls(int(limit))


class MinWords(_WordLimit, frozen=True, tag="min_words"):
    def expected(self) -> str:
        return f"at least {count_of(self.limit, 'word')}"

    async def grade(self, answer: Answer) -> CheckResult:
        words = count_words(answer.text)
        return self.verdict(words >= self.limit, count_of(words, "word"))


class MaxWords(_WordLimit, frozen=True, tag="max_words"):
    def expected(self) -> str:
        return f"at most {count_of(self.limit, 'word')}"

    async def grade(self, answer: Answer) -> CheckResult:
        words = count_words(answer.text)
        return self.verdict(words <= self.limit, count_of(words, "word"))


class Range(Struct, frozen=True, forbid_unknown_fields=True):
    min: Annotated[int, Meta(ge=0)] = 0
    max: Annotated[int, Meta(ge=0)] | None = None

    @classmethod
    def read(cls, value: Any, place: Place) -> Self:
        """`3` for exactly three, or `{min: 2, max: 4}`."""
        bounds = place.read(value if isinstance(value, dict) else {"min": value, "max": value}, cls)
        if bounds.max is None and not bounds.min:
            raise place.error("Give a number, or `min`, `max` or both.")
        if bounds.max is not None and bounds.min > bounds.max:
            raise place.error("`min` is above `max`, so no answer could pass.")
        return bounds

    def holds(self, count: int) -> bool:
        return self.min <= count and (self.max is None or count <= self.max)

    def of(self, noun: str) -> str:
        if self.max is None:
            return f"at least {count_of(self.min, noun)}"
        if self.min == self.max:
            return count_of(self.max, noun)
        return f"{f'{self.min} to' if self.min else 'at most'} {count_of(self.max, noun)}"


class _Count(Check, frozen=True):
    noun: ClassVar[str]
    bounds: Range

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        return cls(Range.read(value, place))

    def expected(self) -> str:
        return self.bounds.of(self.noun)

    async def grade(self, answer: Answer) -> CheckResult:
        count = self.count(answer.text)
        return self.verdict(self.bounds.holds(count), count_of(count, self.noun))

    def count(self, text: str) -> int:
        raise NotImplementedError


class Sentences(_Count, frozen=True, tag="sentences"):
    noun = "sentence"

    def count(self, text: str) -> int:
        return count_sentences(text)


class Paragraphs(_Count, frozen=True, tag="paragraphs"):
    noun = "paragraph"

    def count(self, text: str) -> int:
        return sum(map(says_something, re.split(r"\n[ \t\r]*\n", plain(text))))


class Bullets(_Count, frozen=True, tag="bullets"):
    noun = "bullet"

    def count(self, text: str) -> int:
        return len(BULLET.findall(plain(text)))


class Occurrences(_Count, frozen=True, tag="occurrences"):
    """Of a whole word or phrase, in any letter case."""

    noun = "occurrence"
    word: str

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not isinstance(value, dict) or "word" not in value:
            raise place.error("Write it like {word: pump, min: 1, max: 3}, or with `count`.")
        bounds = {key: item for key, item in value.items() if key != "word"}
        exact = bounds["count"] if bounds.keys() == {"count"} else bounds
        return cls(Range.read(exact, place), read_wording(value["word"], place / "word"))

    def expected(self) -> str:
        return f"{self.bounds.of(self.noun)} of {quoted(self.word)}"

    async def grade(self, answer: Answer) -> CheckResult:
        count = self.count(answer.text)
        if self.bounds.holds(count) and (printed := all_printed(answer)) != answer.text:
            count = self.count(printed)
        return self.verdict(self.bounds.holds(count), count_of(count, self.noun))

    def count(self, text: str) -> int:
        word, text = comparable(self.word, text)
        return count_whole(word.casefold(), text.casefold())


class MaxSeconds(Check, frozen=True, tag="max_seconds"):
    """The time of the call, less that of loading the model."""

    limit: float

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        with place.blamed_for(ValueError):
            return cls(as_seconds(value))

    def expected(self) -> str:
        return f"to take at most {self.limit:g} s"

    async def grade(self, answer: Answer) -> CheckResult:
        seconds = answer.sample.usage.answering_seconds
        return self.verdict(seconds <= self.limit, f"it took {seconds:.3g} s")
