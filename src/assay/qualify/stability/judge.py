"""Asking a qualified judge whether two wordings state the same fact."""

from assay.core.errors import CallError
from assay.judge.critic import critique
from assay.qualify.stability.agreement import Agreement, Wordings
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.session import Session

CRITERION = "Sentences A and B state the same fact, in whatever words."


async def same_facts(
    session: Session, judge: str, found: Agreement, confinement: Confinement
) -> set[Wordings]:
    """The near misses that differ in wording alone. Raises CallError where there is no verdict."""
    same = set()
    for one, other in dict.fromkeys(m.wordings for m in found.differences if m.is_near_miss):
        said = await critique(
            session,
            session.model(judge, "judge"),
            f"A: {one}\nB: {other}",
            [CRITERION],
            confinement=confinement,
        )
        if said.cause:
            raise CallError(said.cause, said.detail)
        if said.verdict == "pass":
            same.add((one, other))
    return same
