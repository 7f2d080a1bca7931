"""The checks by a judge: `judge` for criteria, and `better_than` for two answers."""

from typing import Any, ClassVar, Self

from msgspec import Struct

from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.evals.checks.base import Answer, Check, quoted
from assay.evals.folder import Folder, is_file_reference
from assay.judge import comparison
from assay.judge.calibration.roles import JUDGE
from assay.judge.critic import Critique, critique
from assay.judge.opinion import Opinion
from assay.judge.prompt import PROMPT_VERSION
from assay.ledger.records import CheckResult
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.session import Session


class _Written(Struct, forbid_unknown_fields=True):
    criteria: Any
    task: Any = None


class Judge(Check, frozen=True, tag="judge"):
    needs_judge: ClassVar[bool] = True

    criteria: tuple[str, ...]
    task: str | None = None
    prompt_version: str = PROMPT_VERSION  # So that --changed reuses no verdict of another prompt.

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not isinstance(value, dict) or is_file_reference(value):
            return cls(_read_criteria(value, place, folder))
        written = place.read(value, _Written)
        criteria = _read_criteria(written.criteria, place / "criteria", folder)
        return cls(criteria, _read_task(written.task, place, folder))

    def expected(self) -> str:
        return f"the judge to agree: {', '.join(map(quoted, self.criteria))}"

    async def grade(self, answer: Answer) -> CheckResult:
        session = session_of(answer)
        judge = JUDGE.model(session, answer.job.judge)
        result = await critique(session, judge, answer.text, self.criteria, task=self.task)
        return _result_of(self, result)


class _WrittenComparison(Struct, forbid_unknown_fields=True):
    answer: Any
    task: Any = None


class BetterThan(Check, frozen=True, tag="better_than"):
    needs_judge: ClassVar[bool] = True

    other: str
    task: str | None = None
    prompt_version: str = comparison.VERSION

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        is_bare = not isinstance(value, dict) or is_file_reference(value)
        written = _WrittenComparison(value) if is_bare else place.read(value, _WrittenComparison)
        other = folder.text(written.answer, place)
        if other is None or not as_text(other).strip():
            raise place.error(
                '`better_than` takes the answer to beat, like {answer: "{{ old }}", task: '
                '"{{ question }}"}. It may not be empty.'
            )
        return cls(as_text(other), _read_task(written.task, place, folder))

    def expected(self) -> str:
        return f"the judge to prefer it to {quoted(self.other)}"

    async def grade(self, answer: Answer) -> CheckResult:
        session = session_of(answer)
        judge = JUDGE.model(session, answer.job.judge)
        said = await comparison.better_than(session, judge, answer.text, self.other, self.task)
        return _result_of(self, said)


def _result_of(check: Check, said: Critique | Opinion) -> CheckResult:
    if not said.verdict:
        return check.undecided(said.detail, said.cause or Cause.CHECK_ERROR)
    result = check.verdict(said.verdict == "pass", " ".join(said.issues))
    result.confidence = said.confidence
    return result


def session_of(answer: Answer) -> Session:
    """Its calls join the sample's trace and tape, and are as private as the case."""
    session = answer.session.for_sample(answer.job.key, answer.sample)
    return session.confined(Confinement.of(answer.job.request))


def _read_task(value: Any, place: Place, folder: Folder) -> str | None:
    task = folder.text(value, place / "task")
    return None if task is None else as_text(task)


def _read_criteria(value: Any, place: Place, folder: Folder) -> tuple[str, ...]:
    if isinstance(value, list) and value:
        return tuple(_read_criterion(item, place / i, folder) for i, item in enumerate(value))
    return (_read_criterion(value, place, folder),)


def _read_criterion(value: Any, place: Place, folder: Folder) -> str:
    text = folder.text(value, place)
    if text is None or isinstance(text, list | dict) or not as_text(text).strip():
        raise place.error(
            "`judge` takes a criterion, like `judge: Offers a refund`, or a list of them. "
            "Put one that holds a colon in quotes."
        )
    return as_text(text).strip()
