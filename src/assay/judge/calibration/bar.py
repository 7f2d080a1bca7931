"""The bar that a judge must clear, and the score that is held against it."""

from fractions import Fraction
from functools import cache
from itertools import count

from msgspec import Struct

from assay.judge.opinion import Verdict

FALSE_PASS_LIMIT = Fraction(15, 100)  # The true rate must be under this...
CONFIDENCE = Fraction(95, 100)  # ...with this confidence.
FALSE_FAIL_LIMIT = Fraction(20, 100)  # The observed rate may be this at most.

BAR = (
    f"false passes under {float(FALSE_PASS_LIMIT):.0%} at {float(CONFIDENCE):.0%} confidence, "
    f"and at most {float(FALSE_FAIL_LIMIT):.0%} false fails"
)


@cache
def false_passes_allowed(bad: int) -> int:
    """The most that an exact one-sided binomial test lets through; -1 if even none is too many."""
    slips, holds = FALSE_PASS_LIMIT.numerator, (1 - FALSE_PASS_LIMIT).numerator
    # In whole numbers: of all the ways that a judge at the limit could do, those this good.
    too_likely = (1 - CONFIDENCE) * (slips + holds) ** bad
    ways = so_far = holds**bad
    wrong = 0
    while so_far <= too_likely:
        ways = ways * (bad - wrong) * slips // ((wrong + 1) * holds)
        so_far += ways
        wrong += 1
    return wrong - 1


def false_fails_allowed(good: int) -> int:
    return int(good * FALSE_FAIL_LIMIT)


FEWEST_BAD = next(bad for bad in count() if false_passes_allowed(bad) >= 0)
FEWEST_GOOD = next(good for good in count() if false_fails_allowed(good) > 0)


class LabelScore(Struct):
    """How a judge did on the bad drafts, or on the good ones."""

    total: int
    allowed: int
    graded: int = 0
    wrong: int = 0
    no_verdict: int = 0  # Held against the judge too, or it could dodge whatever is hard.

    @property
    def agreed(self) -> int:
        return self.graded - self.wrong - self.no_verdict

    @property
    def is_lost(self) -> bool:
        return self.wrong + self.no_verdict > self.allowed

    @property
    def is_won(self) -> bool:
        """Even if every draft that is left goes wrong."""
        return self.wrong + self.no_verdict + self.total - self.graded <= self.allowed


class Score(Struct):
    bad: LabelScore
    good: LabelScore

    @classmethod
    def blank(cls, bad: int, good: int) -> "Score":
        return cls(
            LabelScore(bad, max(0, false_passes_allowed(bad))),
            LabelScore(good, false_fails_allowed(good)),
        )

    def count(self, label: Verdict, said: Verdict | None) -> None:
        side = self.good if label == "pass" else self.bad
        side.graded += 1
        side.no_verdict += said is None
        side.wrong += said not in (None, label)

    @property
    def has_too_few(self) -> bool:
        """Even for a faultless judge to clear the bar."""
        return self.bad.total < FEWEST_BAD or self.good.total < FEWEST_GOOD

    @property
    def qualified(self) -> bool | None:
        """None until the drafts that are left can no longer change it, or if they are too few."""
        if self.has_too_few:
            return None
        if self.bad.is_lost or self.good.is_lost:
            return False
        return True if self.bad.is_won and self.good.is_won else None

    def __str__(self) -> str:
        bad, good = self.bad, self.good
        text = (
            f"passed {bad.wrong} of {bad.graded} bad drafts, "
            f"failed {good.wrong} of {good.graded} good ones"
        )
        silent = bad.no_verdict + good.no_verdict
        return f"{text}, gave no usable verdict on {silent}" if silent else text
