"""Whether a case has got worse. A failure is only a reason to draw more samples."""

from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct

from assay.evals.statistics.rates import chance_of_so_few

SPOTLESS_BASELINE = 20  # Enough when all samples agree.
SHORT_BASELINE = 4  # Enough when the answers repeat exactly.
MIXED_BASELINE = 48
LONGEST_BASELINE = 60
BATCH = 4
CAP = 48  # Samples of one case in one cycle, while it is looked into.
RECOVERY_SAMPLES = 24
ALERT_LEVEL = 0.0002  # Strict, because the test is made again after each batch and failure.

_RECOVERY_LEVEL = 0.2
_IMPROVEMENT_LEVEL = 0.01
# From this many samples on, a chance above this makes more of them a waste.
_GIVE_UP_LEVELS = ((24, 0.03), (12, 0.15), (1, 0.5))
_LONGEST_DOUBT = 2 * CAP


class PassCount(Struct, frozen=True):
    """Passes among trials. A cut, empty or leaked reply is a trial that did not pass."""

    passed: int = 0
    trials: int = 0

    def __add__(self, other: "PassCount") -> "PassCount":
        return PassCount(self.passed + other.passed, self.trials + other.trials)

    def __str__(self) -> str:
        return f"{self.passed} of {self.trials}"

    @property
    def is_spotless(self) -> bool:
        return self.passed == self.trials

    def chance_against(self, other: "PassCount") -> float:
        """The chance of so few passes here, were this no worse than `other`."""
        return chance_of_so_few(self.passed, self.trials, other.passed, other.trials)


class BaselineState(Struct):
    """What is carried from cycle to cycle."""

    baseline: PassCount | None = None
    measured: PassCount = PassCount()  # The start of a baseline that an outage cut short.
    regressed: PassCount | None = None  # The evidence for the regression that is open.
    doubt: PassCount = (
        PassCount()
    )  # Samples of earlier failures that were neither cleared nor confirmed.
    streak: int = 0
    has_failed: bool = False
    trusted: bool = False  # A short baseline is held to be a spotless one of full length.

    @property
    def is_short(self) -> bool:
        return self.baseline is not None and self.baseline.trials < SPOTLESS_BASELINE

    def lengthen(self) -> None:
        """Make a short baseline the start of a full one."""
        self.baseline, self.measured = None, self.baseline or self.measured


# Draws that many samples now. Fewer trials come back if the surroundings fail.
Draw = Callable[[int], Awaitable[PassCount]]
Finding = Literal[
    "outage",
    "measuring",
    "baseline set",
    "baseline raised",
    "steady",
    "within baseline",
    "in doubt",
    "regression",
    "still regressed",
    "recovered",
]


async def assess(
    standing: BaselineState,
    seen: PassCount,
    draw: Draw,
    *,
    repeats_exactly: Callable[[], bool] = lambda: False,
    has_cause: bool = False,
) -> Finding:
    """Update `standing` with this cycle's samples, drawing more where they leave a question.

    `has_cause` says that something has changed, which would explain a fall.
    """
    if not seen.trials:
        return "outage"
    if (baseline := standing.baseline) is None:
        return await _set_baseline(standing, seen, draw, repeats_exactly)
    if standing.is_short:
        standing.trusted |= has_cause and baseline.is_spotless and not seen.is_spotless
        if standing.trusted:
            baseline = PassCount(SPOTLESS_BASELINE, SPOTLESS_BASELINE)
        elif (baseline + seen).passed not in (0, baseline.trials + seen.trials):
            return await _settle_short_baseline(standing, baseline, seen, draw)
    return await _hold_to(standing, baseline, seen, draw)


async def _hold_to(
    standing: BaselineState, baseline: PassCount, seen: PassCount, draw: Draw
) -> Finding:
    if standing.regressed:
        return await _look_for_recovery(standing, baseline, seen, draw)
    if not seen.is_spotless:
        standing.streak, standing.has_failed = 0, True
        return await _look_into_failure(standing, baseline, seen, draw)
    standing.streak += seen.trials
    if not baseline.is_spotless:
        return await _look_for_improvement(standing, baseline, draw)
    # An unbroken record sharpens the baseline for nothing. No failure ever enters it afterwards,
    # so a slow slide cannot drag it down.
    if not standing.has_failed and baseline.trials < LONGEST_BASELINE:
        standing.baseline = baseline + seen
    return "steady"


async def _set_baseline(
    standing: BaselineState, seen: PassCount, draw: Draw, repeats_exactly: Callable[[], bool]
) -> Finding:
    may_be_short = not standing.measured.trials and repeats_exactly()
    if may_be_short and seen.trials < SHORT_BASELINE:
        seen += await draw(SHORT_BASELINE - seen.trials)
    if not (may_be_short and seen.trials >= SHORT_BASELINE and repeats_exactly()):
        seen = await _measure(standing.measured + seen, draw)
        if seen.trials < SPOTLESS_BASELINE:
            standing.measured = seen
            return "measuring"
    standing.baseline, standing.measured = seen, PassCount()
    return "baseline set"


async def _settle_short_baseline(
    standing: BaselineState, baseline: PassCount, seen: PassCount, draw: Draw
) -> Finding:
    """One case has changed its verdict for no known cause, so it may always have been a flake."""
    seen = await _measure(seen, draw)
    if seen.chance_against(baseline) <= ALERT_LEVEL:
        standing.regressed, standing.trusted = seen, True
        return "regression"
    if seen.trials < SPOTLESS_BASELINE:
        return "in doubt"
    standing.baseline = seen
    return "baseline set" if baseline.is_spotless else "baseline raised"


async def _measure(seen: PassCount, draw: Draw) -> PassCount:
    """Draw until there are enough samples for a baseline, or no more are to be had."""
    while True:
        size = SPOTLESS_BASELINE if seen.passed in (0, seen.trials) else MIXED_BASELINE
        if seen.trials >= size or not (more := await draw(size - seen.trials)).trials:
            return seen
        seen += more


async def _look_into_failure(
    standing: BaselineState, baseline: PassCount, seen: PassCount, draw: Draw
) -> Finding:
    while True:
        for evidence in (seen, standing.doubt + seen):
            if evidence.trials >= BATCH and evidence.chance_against(baseline) <= ALERT_LEVEL:
                standing.regressed, standing.doubt = evidence, PassCount()
                return "regression"
        if _is_explained(seen, baseline):
            standing.doubt = PassCount()
            return "within baseline"
        wanted = min(BATCH, CAP - seen.trials)
        more = await draw(wanted) if wanted > 0 else PassCount()
        if not more.trials:
            standing.doubt = (
                seen if standing.doubt.trials >= _LONGEST_DOUBT else standing.doubt + seen
            )
            return "in doubt"
        seen += more


def _is_explained(seen: PassCount, baseline: PassCount) -> bool:
    """Whether `seen` is so like the baseline that more samples would be a waste."""
    if not seen.passed and PassCount(0, CAP).chance_against(baseline) <= ALERT_LEVEL:
        return False
    chance = seen.chance_against(baseline)
    return any(seen.trials >= size and chance > level for size, level in _GIVE_UP_LEVELS)


async def _look_for_recovery(
    standing: BaselineState, baseline: PassCount, seen: PassCount, draw: Draw
) -> Finding:
    while seen.passed:
        left = max(0, RECOVERY_SAMPLES - seen.trials)
        if (seen + PassCount(left, left)).chance_against(baseline) <= _RECOVERY_LEVEL:
            break
        if not left:
            standing.regressed = None
            return "recovered"
        if not (more := await draw(min(BATCH, left))).trials:
            break
        seen += more
    return "still regressed"


async def _look_for_improvement(
    standing: BaselineState, baseline: PassCount, draw: Draw
) -> Finding:
    """A case that has been mended must be held to its new level, or it could break unnoticed."""
    if (baseline.passed / baseline.trials) ** standing.streak > ALERT_LEVEL:
        return "steady"
    standing.streak = 0
    fresh = await _measure(PassCount(), draw)
    if fresh.is_spotless and baseline.chance_against(fresh) > _IMPROVEMENT_LEVEL:
        fresh += await draw(MIXED_BASELINE - fresh.trials)
    if fresh.trials < SPOTLESS_BASELINE or baseline.chance_against(fresh) > _IMPROVEMENT_LEVEL:
        return "steady"
    standing.baseline, standing.doubt, standing.has_failed = fresh, PassCount(), False
    return "baseline raised"
