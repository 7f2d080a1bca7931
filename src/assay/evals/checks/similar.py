"""The `similar` check: nearness in meaning, by embeddings."""

import re
from typing import Annotated, Any, Self

from msgspec import Meta, Struct

from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check, quoted, read_phrase
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult
from assay.runtime.denials import denies
from assay.runtime.session import Session

_LAST_LATIN = "\u024f"


class _Written(Struct, forbid_unknown_fields=True):
    text: Any
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.75


class Similar(Check, frozen=True, tag="similar"):
    text: str
    threshold: float

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        written = place.read(value if isinstance(value, dict) else {"text": value}, _Written)
        text = read_phrase(folder.text(written.text, place), place)
        letters = [*filter(str.isalpha, text)]
        if sum(letter > _LAST_LATIN for letter in letters) * 2 > len(letters):
            raise place.error(
                "The embedding model reads English, and can hardly tell texts in this script "
                "apart. Use a `judge` check."
            )
        return cls(text, written.threshold)

    def expected(self) -> str:
        return f"to mean about {quoted(self.text)}, with a similarity of {self.threshold:g}"

    async def prepare(self, session: Session) -> None:
        await session.embedder()

    async def grade(self, answer: Answer) -> CheckResult:
        embedder = await answer.session.embedder()
        ours, theirs = embedder.embed([self.text, answer.text])
        similarity = round(float(ours @ theirs), 4)
        if similarity >= self.threshold and denies(self.text) != denies(answer.text):
            # The "no" of "No problem, ..." stands in a clause that is about something else.
            clauses = [*filter(str.strip, re.split(r"[.,;!?\n]", answer.text))] or [answer.text]
            nearest = clauses[int((embedder.embed(clauses) @ ours).argmax())]
            if denies(self.text) != denies(nearest):
                return self.undecided(
                    f"It has {similarity:.2f}, but only one of the two texts has a negation, "
                    "which embeddings miss. Use a `judge` check."
                )
        return self.verdict(similarity >= self.threshold, f"it has {similarity:.2f}", similarity)
