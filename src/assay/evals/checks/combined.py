"""Checks made of other checks."""

from collections.abc import Callable
from typing import Any, Self

from msgspec import structs

from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check
from assay.evals.checks.text import NotContains, NotRegex, all_printed
from assay.ledger.records import CheckResult, EarlierTurn, Usage

ReadPart = Callable[[Any, Place], Check]


class Combined(Check, frozen=True):
    checks: tuple[Check, ...]

    @classmethod
    def of(cls, value: Any, place: Place, read: ReadPart) -> Self:
        if not isinstance(value, list) or not value:
            raise place.error("This takes a list of checks.")
        return cls(tuple(read(item, place / i) for i, item in enumerate(value)))

    def parts(self) -> tuple[Check, ...]:
        return self.checks

    async def _first_that(self, outcome: str, answer: Answer) -> CheckResult | None:
        """The first result with the outcome that settles it; else the first that was undecided."""
        undecided = None
        for check in self.checks:
            result = await check.grade(answer)
            if result.outcome == outcome:
                return result
            undecided = undecided or (result if result.outcome == "error" else None)
        return undecided

    def _like(self, result: CheckResult) -> CheckResult:
        reason = result.reason if result.cause else f"decided by: {result.expected}"
        return structs.replace(result, check=self.kind, expected=self.expected(), reason=reason)


class AllOf(Combined, frozen=True, tag="all_of"):
    def expected(self) -> str:
        return f"all of: {'; '.join(check.expected() for check in self.checks)}"

    async def grade(self, answer: Answer) -> CheckResult:
        result = await self._first_that("fail", answer)
        return self._like(result) if result else self.verdict(True)


class AnyOf(Combined, frozen=True, tag="any_of"):
    def expected(self) -> str:
        return f"any of: {'; '.join(check.expected() for check in self.checks)}"

    async def grade(self, answer: Answer) -> CheckResult:
        result = await self._first_that("pass", answer)
        return self._like(result) if result else self.verdict(False)


class Not(Combined, frozen=True, tag="not"):
    @classmethod
    def of(cls, value: Any, place: Place, read: ReadPart) -> Self:
        return cls((read(value, place),))

    def expected(self) -> str:
        return f"not {self.checks[0].expected()}"

    async def grade(self, answer: Answer) -> CheckResult:
        result = await self.checks[0].grade(answer)
        if result.outcome == "fail":
            stays_here = not any(part.needs_judge for part in self.with_parts())
            if (printed := all_printed(answer, with_keys=stays_here)) != answer.text:
                result = await self.checks[0].grade(structs.replace(answer, text=printed))
                result.reason = result.reason if result.cause else ""  # It could quote a key.
        if result.cause:  # No verdict has no opposite.
            return self._like(result)
        return self.verdict(result.outcome == "fail", result.reason)


class OnTurn(Check, frozen=True, tag="turn"):
    """A check that is written under one of `turns`."""

    number: int
    check: Check

    def parts(self) -> tuple[Check, ...]:
        return (self.check,)

    def expected(self) -> str:
        return f"in turn {self.number}, {self.check.expected()}"

    async def grade(self, answer: Answer) -> CheckResult:
        sample, earlier = answer.sample, answer.sample.earlier_turns
        seconds = sample.usage.answering_seconds - sum(turn.seconds for turn in earlier)
        turn = (*earlier, EarlierTurn(answer.text, answer.tool_calls, seconds))[self.number - 1]
        sample = structs.replace(sample, usage=Usage(seconds=turn.seconds))
        answer = structs.replace(answer, text=turn.text, tool_calls=turn.tool_calls, sample=sample)
        return structs.replace(await self.check.grade(answer), expected=self.expected())


_FINDERS = frozenset(
    {"contains", "icontains", "contains_any", "markers", "regex", "starts_with", "tool_called"}
)


def is_ban(check: Check) -> bool:
    """Whether it only says that some text or call must not occur."""
    if isinstance(check, Not):
        return all(
            part.kind in _FINDERS or part.kind == "any_of" for part in check.with_parts()[1:]
        )
    return isinstance(check, NotContains | NotRegex)
