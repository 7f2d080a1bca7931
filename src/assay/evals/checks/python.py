"""The `python` check: the user's own function decides."""

from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct, field

from assay.core.encoding import shorten, to_json_text
from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult
from assay.runtime.workers.source import Function


class _Written(Struct, forbid_unknown_fields=True):
    function: Any
    min_score: float = 0.5
    timeout: Annotated[float, Meta(gt=0)] = 30


class _Grade(Struct, forbid_unknown_fields=True):
    passed: bool | None = field(default=None, name="pass")
    score: float | None = None
    reason: str = ""


def _as_grade(value: object) -> _Grade | None:
    match value:
        case bool():
            return _Grade(value)
        case int() | float():
            return _Grade(score=float(value))
        case [bool() | int() | float() as verdict, str() as reason]:
            grade = _as_grade(verdict)
            return grade and msgspec.structs.replace(grade, reason=reason)
    try:
        grade = msgspec.convert(value, _Grade)
    except msgspec.ValidationError:
        return None
    return None if grade.passed is None and grade.score is None else grade


class Python(Check, frozen=True, tag="python"):
    reads_variables = True
    function: Function
    min_score: float
    timeout: float

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        written = place.read(value if isinstance(value, dict) else {"function": value}, _Written)
        return cls(folder.function(written.function, place), written.min_score, written.timeout)

    def expected(self) -> str:
        return f"{self.function} to accept it"

    async def grade(self, answer: Answer) -> CheckResult:
        arguments = [answer.text, answer.job.variables | answer.sample.parts]
        returned = await answer.session.check_workers.call(self.function, arguments, self.timeout)
        if returned.assertion:
            return self.verdict(False, answer.session.without_keys(returned.assertion))
        if returned.crash:
            crash = answer.session.without_keys(returned.crash)
            cause = Cause.UNREACHABLE if returned.outage else Cause.CHECK_ERROR
            return self.undecided(f"{self.function} gave no verdict: {crash}.", cause)
        if (grade := _as_grade(returned.value)) is None:
            return self.undecided(
                f"{self.function} returned {shorten(to_json_text(returned.value), 60)}. Return "
                "True, False, a score, or a dict with `pass`, `score` and `reason`."
            )
        if grade.passed is not None or grade.score is None:
            return self.verdict(bool(grade.passed), grade.reason, grade.score)
        reason = grade.reason or f"it scored {grade.score:g} and needs {self.min_score:g}"
        return self.verdict(grade.score >= self.min_score, reason, grade.score)
