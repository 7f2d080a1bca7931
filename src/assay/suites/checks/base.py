"""What every check is."""

from typing import Any, ClassVar, Self

from msgspec import Struct

from assay.errors import Cause
from assay.files.place import Place
from assay.files.scalars import as_text
from assay.ledger.records import CheckResult, SampleRecord
from assay.suites.bench import Bench
from assay.suites.folder import Folder


class Answer(Struct, gc=False):
    """What a check may look at. `text` is the final answer alone, without the reasoning."""

    text: str
    sample: SampleRecord
    variables: dict[str, Any]
    judge: str | None
    bench: Bench


class Check(Struct, frozen=True):
    """Subclass it with `tag="name"`. Its fields are its whole meaning: they are fingerprinted."""

    reads_variables: ClassVar[bool] = False
    needs_judge: ClassVar[bool] = False

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        """Build the check from its rendered value, or raise `place.error(...)`."""
        raise NotImplementedError

    def expected(self) -> str:
        """What would pass, in words that follow "expected"."""
        raise NotImplementedError

    async def grade(self, answer: Answer) -> CheckResult:
        raise NotImplementedError

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def verdict(self, passed: bool, reason: str = "", score: float | None = None) -> CheckResult:
        return CheckResult(self.kind, "pass" if passed else "fail", self.expected(), reason, score)

    def undecided(self, reason: str, cause: Cause = Cause.CHECK_ERROR) -> CheckResult:
        return CheckResult(self.kind, "error", self.expected(), reason, cause=cause)


def read_phrase(value: Any, place: Place) -> str:
    if isinstance(value, list | dict):
        raise place.error(
            "This check takes one text. Put it in quotes, or use `markers` or `contains_any` "
            "for a list."
        )
    if not (phrase := as_text(value)):
        raise place.error("The value is empty, so this check would say nothing of the answer.")
    return phrase


def read_phrases(value: Any, place: Place) -> tuple[str, ...]:
    if not isinstance(value, list) or not value:
        raise place.error("This check takes a list of texts, like [refund, replace].")
    return tuple(read_phrase(item, place / index) for index, item in enumerate(value))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 200 else f'"{text[:199]}…"'
