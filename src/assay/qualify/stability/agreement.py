"""How far two extractions from the same sources agree, in their words and to a judge."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec import Struct

from assay.core.errors import CallError
from assay.judge.critic import critique
from assay.knowledge.text.numbers import in_figures, quantities_in
from assay.knowledge.text.support import content_stems
from assay.runtime.denials import denies
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.session import Session

Statements = Mapping[str, Sequence[str]]  # By source.
Wordings = tuple[str, str]

# Below this two claims are about different things. Above it, there is little to excuse.
_NEAR_MISS = (0.2, 0.8)

CRITERION = "Sentences A and B state the same fact, in whatever words."


class ClaimMatch(Struct, frozen=True):
    """A claim, and the likest one that the other extraction has from the same source."""

    source: str
    statement: str
    nearest: str | None
    overlap: float

    @property
    def wordings(self) -> Wordings:
        """The same from either side."""
        one, other = sorted((self.statement, self.nearest or ""))
        return one, other

    @property
    def is_near_miss(self) -> bool:
        """Another number or a negation makes another fact, whatever a judge would say."""
        one, other = self.wordings
        may_be_same = denies(one) == denies(other) and quantities_in(one) == quantities_in(other)
        return may_be_same and _NEAR_MISS[0] <= self.overlap < _NEAR_MISS[1]


@dataclass(frozen=True)
class Agreement:
    forth: list[ClaimMatch]
    back: list[ClaimMatch]
    exact: tuple[int, int]  # The statements that both have, and that either has.

    def fuzzy(self, same_facts: Collection[Wordings] = ()) -> float | None:
        """The mean best overlap, in both directions. None if neither has a claim."""
        if not (self.forth or self.back):
            return None
        return fmean(
            fmean([1 if m.wordings in same_facts else m.overlap for m in matches] or [0])
            for matches in (self.forth, self.back)
        )

    @property
    def differences(self) -> list[ClaimMatch]:
        """Each pair once, the least alike first."""
        pairs = {(m.source, m.wordings): m for m in (*self.back, *self.forth) if m.overlap < 1}
        return sorted(pairs.values(), key=lambda m: (m.overlap, m.source, m.wordings))


def agreement(one: Statements, other: Statements) -> Agreement:
    ours, theirs = _distinct(one), _distinct(other)
    exact = len(ours.keys() & theirs.keys()), len(ours.keys() | theirs.keys())
    return Agreement(_matches(ours, other), _matches(theirs, one), exact)


def word_overlap(one: str, other: str) -> float:
    """The words that both have, of those that either has. A denial counts as one word."""
    ours, theirs = (
        content_stems(in_figures(text)) | ({"not"} if denies(text) else set())
        for text in (one, other)
    )
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _distinct(statements: Statements) -> dict[tuple[str, str], str]:
    """Letter case, spacing and a closing full stop make no other statement."""
    return {
        (source, " ".join(statement.casefold().split()).rstrip(".")): statement
        for source, found in statements.items()
        for statement in found
    }


def _matches(claims: Mapping[tuple[str, str], str], other: Statements) -> list[ClaimMatch]:
    def best(source: str, statement: str) -> ClaimMatch:
        overlaps = {each: word_overlap(statement, each) for each in sorted(other.get(source, ()))}
        nearest = max(overlaps, key=overlaps.__getitem__, default="")
        overlap = overlaps.get(nearest, 0.0)
        return ClaimMatch(source, statement, nearest if overlap else None, overlap)

    return [best(source, statement) for (source, _), statement in claims.items()]


async def same_facts(
    session: Session, judge: str, found: Agreement, confinement: Confinement
) -> set[Wordings]:
    """The near misses that differ in wording alone. Raises CallError where there is no verdict."""
    same = set()
    for one, other in dict.fromkeys(m.wordings for m in found.differences if m.is_near_miss):
        said = await critique(
            session.confined(confinement),
            session.model(judge, "judge"),
            f"A: {one}\nB: {other}",
            [CRITERION],
        )
        if said.cause:
            raise CallError(said.cause, said.detail)
        if said.verdict == "pass":
            same.add((one, other))
    return same
