"""What every check is."""

from typing import Any, ClassVar, Self

from msgspec import Struct

from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.folder import Folder
from assay.evals.rendered import RenderedCase
from assay.ledger.records import CheckResult, SampleRecord, ToolCall
from assay.models.schemas import parsed_if_json
from assay.runtime.session import Session
from assay.runtime.workers.source import Function


class Answer(Struct, gc=False):
    """What a check may look at. `text` is the final answer alone, without the reasoning."""

    text: str
    tool_calls: tuple[ToolCall, ...]
    sample: SampleRecord
    job: RenderedCase
    session: Session


class Check(Struct, frozen=True):
    """Subclass it with `tag="name"`. Its fields are its whole meaning: they are fingerprinted."""

    reads_variables: ClassVar[bool] = False  # Else `answer.job.variables` may be empty.
    fails_on_empty_parts: ClassVar[bool] = False  # Else an empty part leaves it undecided.
    needs_judge: ClassVar[bool] = False  # Graded last, with `answer.job.judge`.
    hard: ClassVar[bool] = False  # Graded even when there is no answer, and never excused.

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
    def part_needed(self) -> str | None:
        """The part of the answer that it reads by name, which the target must then give."""
        return None

    async def prepare(self, session: Session) -> None:
        """Slow set-up, or a question for the user. One check of each kind gets it, at the start."""

    def require_fit_for_recipe(self, place: Place) -> None:
        """Refuse what a program might do, but no recipe can."""

    def parts(self) -> tuple["Check", ...]:
        """The checks that this one is made of."""
        return ()

    def with_parts(self) -> list["Check"]:
        return [self, *(check for part in self.parts() for check in part.with_parts())]

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def verdict(self, passed: bool, reason: str = "", score: float | None = None) -> CheckResult:
        return CheckResult(self.kind, "pass" if passed else "fail", self.expected(), reason, score)

    def undecided(self, reason: str, cause: Cause = Cause.CHECK_ERROR) -> CheckResult:
        return CheckResult(self.kind, "error", self.expected(), reason, cause=cause)


def name_and_value(item: Any, place: Place) -> tuple[str, Any]:
    """One check as it is written: `name: value`, or a bare name."""
    if isinstance(item, str):
        return item, ""
    if isinstance(item, Function):
        return "python", item
    if not isinstance(item, dict) or len(item) != 1:
        raise place.error("Write each check on its own, like `- contains: refund`.")
    [(name, value)] = item.items()
    return name, value


def read_phrase(value: Any, place: Place) -> str:
    if isinstance(value, list | dict):
        raise place.error(
            "This check takes one text. Put it in quotes, or use `markers` or `contains_any` "
            "for a list."
        )
    if value is None or not (phrase := as_text(value)):
        raise place.error(
            "The value is empty or null, so this check would say nothing of the answer."
        )
    return phrase


def read_phrases(value: Any, place: Place) -> tuple[str, ...]:
    if isinstance(value, str) and value.lstrip().startswith("["):  # A list in a CSV's cell.
        value = parsed_if_json(value)
    if not isinstance(value, list) or not value:
        raise place.error("This check takes a list of texts, like [refund, replace].")
    return tuple(read_phrase(item, place / index) for index, item in enumerate(value))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 200 else f'"{text[:199]}…"'
