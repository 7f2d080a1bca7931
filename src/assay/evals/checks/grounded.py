"""The `grounded` check: each sentence of the answer follows from a text."""

from typing import Any, ClassVar, Self

from assay.core.encoding import count_of
from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check, quoted
from assay.evals.checks.judge import session_of
from assay.evals.checks.passages import passages_in
from assay.evals.folder import Folder
from assay.judge.calibration.roles import GROUNDING
from assay.judge.grounded import grounded
from assay.ledger.records import CheckResult
from assay.runtime.session import Session


class Grounded(Check, frozen=True, tag="grounded"):
    fails_on_empty_parts: ClassVar[bool] = True

    source: str
    version: str = GROUNDING.version

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        """A list, such as the passages that were retrieved, is read as its paragraphs."""
        parts = [
            folder.text(part, place) for part in (value if isinstance(value, list) else [value])
        ]
        source = "\n\n".join(passage.text for passage in passages_in(parts))
        if not source.strip():
            raise place.error(
                '`grounded` takes the text that the answer must follow from, like "{{ context }}", '
                "a list of texts or of records with a `text`, or {file: PATH}. It may not be empty."
            )
        return cls(source)

    def expected(self) -> str:
        return f"each sentence to follow from {quoted(self.source)}"

    async def prepare(self, session: Session) -> None:
        model = GROUNDING.model(session)
        if not any(tape.replays for tape in session.tapes.values()):
            await model.probe()  # Now, so that no answer is made before the download is agreed to.

    async def grade(self, answer: Answer) -> CheckResult:
        found = await grounded(session_of(answer), answer.text, self.source)
        if not found.verdict:
            return self.undecided(found.detail, found.cause or Cause.CHECK_ERROR)
        if not found.sentences:
            return self.verdict(False, "it has no sentence")
        reason = ""
        if stray := found.those("fail"):
            reason = f"{count_of(len(stray), 'sentence')} did not: {', '.join(map(quoted, stray))}"
        share = len(found.those("pass")) / len(found.sentences)
        return self.verdict(found.verdict == "pass", reason, share)
