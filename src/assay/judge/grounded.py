"""A verdict on a whole answer, from a model that has passed calibration."""

from msgspec import Struct

from assay.core.errors import Cause
from assay.judge.calibration.roles import GROUNDING
from assay.judge.grounding.entailment import follows
from assay.judge.grounding.passages import Source, statements
from assay.judge.opinion import Opinion, Verdict
from assay.judge.trust import trust_in
from assay.runtime.session import Session


class Grounding(Struct, frozen=True):
    verdict: Verdict | None
    sentences: dict[str, Opinion] = {}  # A passed one's `quote` is the passage it follows from.
    cause: Cause | None = None  # Why there is no verdict.
    detail: str = ""

    def those(self, verdict: Verdict | None) -> list[str]:
        return [text for text, opinion in self.sentences.items() if opinion.verdict == verdict]


async def grounded(
    session: Session, answer: str, source: str, reference: str | None = None
) -> Grounding:
    """Passes if each sentence of `answer` follows from `source`. One that does not fails it.

    The model is `reference`, or the one in the role `grounding`, or the default. Raises InputError
    if it must be downloaded and the user does not agree.
    """
    model = GROUNDING.model(session, reference)
    if (trust := await trust_in(session, model, [source], GROUNDING)).cause:
        return Grounding(None, cause=trust.cause, detail=trust.detail)
    indexed, found = Source.of(source), dict[str, Opinion]()
    for sentence in dict.fromkeys(statements(answer)):
        found[sentence] = opinion = await follows(session, model, sentence, indexed)
        if opinion.would_recur:
            break
    if not found or any(opinion.verdict == "fail" for opinion in found.values()):
        return Grounding("fail", found)
    if undecided := [opinion for opinion in found.values() if opinion.cause]:
        return Grounding(None, found, undecided[-1].cause, undecided[-1].detail)
    return Grounding("pass", found)
