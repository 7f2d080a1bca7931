"""Holding a manifest, and a model's answers with and without it, against a fixture."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec import Struct

from assay.core.equivalence import plain
from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.core.pages.record import folded
from assay.evals.results.metrics import Metric
from assay.evals.statistics.rates import paired_rate_interval
from assay.knowledge.retrieve.manifest import Manifest
from assay.knowledge.retrieve.receipts import (
    read_receipt,
    receipt_path,
    store_receipt,
    verify_receipt,
)
from assay.knowledge.store.index import Index
from assay.models.records import Fault, Message, Request
from assay.qualify.behavior.fixtures import Expectations, Phrase, Quiz
from assay.runtime.briefing import Briefing
from assay.runtime.session import Session

INSTRUCTIONS = "You are an engineer on a software project. Answer in one or two sentences."


def shortfalls(expect: Expectations, manifest: Manifest, index: Index) -> Iterator[str]:
    yield from _misplaced_pages(expect, manifest, index)
    if expect.gap and not manifest.gap:
        known = [page.id for page in manifest.selected] or [page.id for page in manifest.excluded]
        yield f"there should be a gap, and these were found relevant: {', '.join(known[:5])}"
    if expect.gap is False and manifest.gap:
        yield "there should be no gap, and nothing relevant is known"
    for flaw in wording_flaws(manifest.text, expect.text_contains, expect.text_lacks):
        yield f"the text {flaw}"
    if expect.receipt:
        yield from _receipt_flaws(manifest, index)


def _misplaced_pages(expect: Expectations, manifest: Manifest, index: Index) -> Iterator[str]:
    priorities = {folded(page.id): page.priority for page in manifest.selected}
    reasons = {folded(page.id): page.reason for page in manifest.excluded}

    def fate(page_id: str) -> str:
        if page_id in priorities:
            return f"is selected at {priorities[page_id]}"
        if page_id in reasons:
            return f"is excluded ({reasons[page_id]})"
        return "was not found relevant" if index.headers_with(page_id) else "is no page's id"

    for page_id, priority in expect.selected.items():
        if page_id not in priorities or (priority and priority.upper() != priorities[page_id]):
            where = f" at {priority}" if priority else ""
            yield f"{page_id} should be selected{where}, and {fate(page_id)}"
    for page_id, reason in expect.excluded.items():
        if page_id not in reasons or not _holds(reasons[page_id], (reason or "",)):
            why = f' as "{reason}"' if reason else ""
            yield f"{page_id} should be excluded{why}, and {fate(page_id)}"
    sure = {folded(page.id) for page in manifest.selected if not page.possibly}
    for page_id in expect.not_selected:
        # With a gap, the agent is told that it knows nothing, whatever else it is offered.
        if page_id in (sure if manifest.gap else priorities):
            yield f"{page_id} should not be selected, and {fate(page_id)}"


def wording_flaws(text: str, wanted: Sequence[Phrase], unwanted: Sequence[Phrase]) -> list[str]:
    lacking = [" or ".join(f'"{w}"' for w in one) for one in wanted if not _holds(text, one)]
    present = [f'"{wording}"' for one in unwanted for wording in one if _holds(text, (wording,))]
    return [*(f"lacks {words}" for words in lacking), *(f"has {words}" for words in present)]


def _holds(text: str, phrase: Phrase) -> bool:
    return any(_plain(wording) in _plain(text) for wording in phrase)


def _plain(text: str) -> str:
    return " ".join(folded(plain(text)).split())


def _receipt_flaws(manifest: Manifest, index: Index) -> Iterator[str]:
    """The proof is what is read back from the disk."""
    path = receipt_path(index.base.config, store_receipt(index.base, manifest).id)
    receipt = read_receipt(path)
    if not verify_receipt(receipt, path, index).verified:
        yield "the stored receipt does not verify"
    recorded = [(page.id, page.priority) for page in receipt.pages]
    if receipt.text != manifest.text or recorded != [(s.id, s.priority) for s in manifest.selected]:
        yield "the stored receipt records something else than was delivered"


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
