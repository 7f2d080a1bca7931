"""A case in progress: its samples so far, and the outcome once they are all in."""

from assay.core.errors import NOT_PASSING, Cause
from assay.ledger.records import CaseRecord, SampleRecord
from assay.runtime.decisions import decide, is_lost


class CaseTally:
    __slots__ = ("_causes", "_crashes", "_open", "_scores", "record")

    def __init__(self, record: CaseRecord) -> None:
        self.record = record
        self._open = record.repeats
        self._causes: list[Cause] = []
        self._scores: list[float] = []
        self._crashes = 0  # Of checks. Each scores 0, or it would raise the mean.

    def is_settled(self, has_hard_checks: bool) -> bool:
        """Whether more repeats change nothing. A mere failure may be excused; a breach is not."""
        record = self.record
        if record.predictions:  # Every answer counts in the scores.
            return False
        if has_hard_checks:
            return record.breached
        return is_lost(record.failed, record.repeats, record.needed)

    def count(self, sample: SampleRecord) -> None:
        record, usage = self.record, sample.usage
        record.calls += usage.attempts
        record.prompt_tokens += usage.prompt_tokens or 0
        record.output_tokens += usage.output_tokens or 0
        record.seconds += usage.seconds
        if sample.outcome == "pass":
            record.passed += 1
        elif sample.outcome == "fail":
            record.failed += 1
        elif sample.outcome == "skip":
            record.skipped += 1
        else:
            record.errors += 1
            record.model_errors += sample.cause in NOT_PASSING
        if sample.outcome == "fail" and any(result.hard for result in sample.checks):
            record.breached = True
        if (predictions := record.predictions) and sample.outcome != "skip":
            if verdict := next((c for c in sample.checks if c.check == "classify"), None):
                predictions.answers += ((verdict.label, sample.confidence),)
            else:
                predictions.errors += 1
        if sample.cause:
            self._causes.append(sample.cause)
        if sample.score is not None:
            self._scores.append(sample.score)
        elif sample.cause is Cause.CHECK_ERROR:
            self._crashes += 1
        self._close_one()

    def forgo(self) -> None:
        """Leave out a repeat that can no longer change the outcome."""
        self.record.stopped_early = True
        self._close_one()

    def _close_one(self) -> None:
        self._open -= 1
        if self._open:
            return
        record = self.record
        if record.skipped == record.repeats:
            record.outcome = "skip"
        elif record.breached:
            record.outcome = "fail"
        else:
            record.outcome = decide(record.passed, record.failed, record.repeats, record.needed)
        if record.outcome in ("error", "skip"):
            record.cause = max(sorted(set(self._causes)), key=self._causes.count)
        if self._scores and not record.stopped_early:
            record.score = sum(self._scores) / (len(self._scores) + self._crashes)
