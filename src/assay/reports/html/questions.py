"""What a person is asked in a review: each question that a judge was put, and any other answer.

A question's `doubt` sets the order. It owes nothing to which way the judge went, so the order
gives no verdict away.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from assay.core.encoding import digest
from assay.ledger.records import CaseRecord, Event, SampleRecord
from assay.reports.html.blocks import without_blanks
from assay.reports.html.texts import Texts

_OF_MIXED_REPEATS = 0.4
_OF_ANY_JUDGED = 2  # More than any other, since only these tell how far the judge agrees.


def questions_of(
    case: CaseRecord, sample: SampleRecord, events: Sequence[Event], task: str, texts: Texts
) -> list[dict[str, Any]]:
    disputed = _OF_MIXED_REPEATS if 0 < case.passed < case.repeats else 0
    if judged := list(_judged(events, disputed, texts)):
        return judged
    # A call that broke left no answer to judge. A check that gave no verdict did.
    is_undecided = any(check.outcome == "error" for check in sample.checks)
    if not sample.output.strip() or (sample.cause and not is_undecided):
        return []
    known = (sample.confidence, *(check.confidence for check in sample.checks))
    doubt = max(float(is_undecided), disputed, *(1 - sure for sure in known if sure))
    return [_question(doubt, texts, work=sample.output, task=task)]


def _judged(events: Sequence[Event], disputed: float, texts: Texts) -> Iterator[dict[str, Any]]:
    """Also those that a judge would have been put, had it qualified."""
    for asked in (e.data for e in events if e.kind == "critique" and "work" in e.data):
        findings = {finding["criterion"]: finding for finding in asked["findings"]}
        for criterion in dict.fromkeys(asked["criteria"]):
            said = findings.get(criterion) or {"cause": asked["cause"], "detail": asked["detail"]}
            verdict, sure = said.get("opinion"), said.get("confidence")
            doubt = _OF_ANY_JUDGED + (1 if not verdict else 1 - sure if sure else disputed)
            yield _question(
                doubt, texts, criterion=criterion, work=asked["work"], task=asked["task"] or ""
            ) | without_blanks(
                verdict=verdict,
                confidence=sure,
                cause=said["cause"],
                why=texts.add(" ".join(said.get("issues", ())) or said["detail"]),
            )


def _question(doubt: float, texts: Texts, **asked: str) -> dict[str, Any]:
    numbers = {name: texts.add_to_spare(text, doubt) for name, text in asked.items()}
    # A mark is kept under what was read. A later page of the run may have another answer there.
    key = digest([text.strip() for text in asked.values()])[:12]
    return without_blanks(key=key, doubt=round(doubt, 6), **numbers)
