"""Checks that count things in an answer."""

from typing import Any, Self

from assay.encoding import count_of
from assay.files.place import Place
from assay.files.scalars import as_text
from assay.ledger.records import CheckResult
from assay.suites.checks.base import Answer, Check
from assay.suites.folder import Folder


class _WordLimit(Check, frozen=True):
    limit: int

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not (limit := as_text(value).strip()).isdecimal():
            raise place.error(f"Expected a whole number of words, not {limit!r}.")
        return cls(int(limit))


class MinWords(_WordLimit, frozen=True, tag="min_words"):
    def expected(self) -> str:
        return f"at least {count_of(self.limit, 'word')}"

    async def grade(self, answer: Answer) -> CheckResult:
        words = len(answer.text.split())
        return self.verdict(words >= self.limit, count_of(words, "word"))


class MaxWords(_WordLimit, frozen=True, tag="max_words"):
    def expected(self) -> str:
        return f"at most {count_of(self.limit, 'word')}"

    async def grade(self, answer: Answer) -> CheckResult:
        words = len(answer.text.split())
        return self.verdict(words <= self.limit, count_of(words, "word"))
