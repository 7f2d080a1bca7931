"""A fixture's question, put to a model with and without the manifest."""

from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.evals.results.metrics import Metric
from assay.evals.statistics.rates import paired_rate_interval
from assay.models.records import Fault, Message, Request
from assay.qualify.behavior.delivery import wording_flaws
from assay.qualify.behavior.fixtures import Quiz
from assay.runtime.briefing import Briefing
from assay.runtime.session import Session

INSTRUCTIONS = "You are an engineer on a software project. Answer in one or two sentences."


class QuizAnswer(Struct, frozen=True):
    text: str
    passed: bool
    flaws: list[str]
    cause: Cause | None = None  # Why it could not be graded.


class AnswerPair(Struct, frozen=True):
    seed: int
    with_manifest: QuizAnswer
    without_manifest: QuizAnswer


async def ask_pair(
    session: Session, reference: str, quiz: Quiz, briefing: Briefing, seed: int
) -> AnswerPair:
    """The two requests differ in the manifest alone. Raises CallError if the server fails."""

    async def answer(request: Request, purpose: str) -> QuizAnswer:
        result = await session.ask(session.model(reference), request, purpose)
        if not isinstance(result, Fault):
            flaws = wording_flaws(result.text, quiz.must_contain, quiz.must_not_contain)
            return QuizAnswer(result.text, not flaws, flaws)
        if result.cause not in MODEL_CAUSES:
            raise CallError(result.cause, result.detail)
        return QuizAnswer(result.partial.text, False, [result.detail], result.cause)

    bare = Request((Message("system", INSTRUCTIONS), Message("user", quiz.question))).seeded(seed)
    # A question about a private project is private without the manifest too.
    bare = briefing.confinement.applied_to(bare)
    briefed = await answer(briefing.added_to(bare), "with the manifest")
    return AnswerPair(seed, briefed, await answer(bare, "without the manifest"))


def lift_metrics(by_fixture: Sequence[Sequence[AnswerPair]]) -> list[Metric]:
    """The interval is over fixtures, since the repeats of one are not independent."""
    pairs = [pair for pairs in by_fixture for pair in pairs]
    gains = [
        fmean(pair.with_manifest.passed - pair.without_manifest.passed for pair in pairs)
        for pairs in by_fixture
    ]
    metrics = [
        Metric.share("with_manifest", sum(p.with_manifest.passed for p in pairs), len(pairs)),
        Metric.share("without_manifest", sum(p.without_manifest.passed for p in pairs), len(pairs)),
        Metric(name="lift", value=fmean(gains) if gains else None),
    ]
    if gains:
        low, high = paired_rate_interval(gains)
        metrics.append(Metric(name="lift_low", value=low, note="of its 95% interval"))
        metrics.append(Metric(name="lift_high", value=high, note="of its 95% interval"))
    if broken := sum(bool(a.cause) for p in pairs for a in (p.with_manifest, p.without_manifest)):
        metrics.append(Metric(name="broken_answers", value=broken, note="counted as not passing"))
    return metrics
