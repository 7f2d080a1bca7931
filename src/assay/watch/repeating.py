"""Whether a model repeats its answers exactly, so that a few samples make a baseline."""

from collections import Counter
from collections.abc import Iterable, Sequence

from assay.ledger.records import CaseRecord, SampleRecord
from assay.watch.decision import SHORT_BASELINE, SPOTLESS_BASELINE

_FAILING_TOGETHER = 3


class ExactRepeats:
    """The evidence of one cycle. It is pooled, since repeating is a property of the server."""

    def __init__(self, new: Iterable[CaseRecord], failing: Iterable[CaseRecord]) -> None:
        """`new` cases have no baseline. `failing` ones have a short one, and did not pass."""
        self._new = Counter(case.model for case in new if case.greedy)
        self._failing = Counter(case.model for case in failing)
        self.varying: set[str | None] = set()

    def shown_by(self, case: CaseRecord, samples: Sequence[SampleRecord]) -> bool:
        if not (case.greedy and case.model):  # A program may do anything with its settings.
            return False
        answers = [(s.outcome, s.output, s.reasoning, _calls(s)) for s in samples if s.is_trial]
        if any(answer != answers[0] for answer in answers):
            self.varying.add(case.model)
        # Together, the model's cases must repeat as often as one full baseline would.
        repeats = self._new[case.model] * (SHORT_BASELINE - 1)
        return repeats >= SPOTLESS_BASELINE - 1 and case.model not in self.varying

    def fails_with_others(self, case: CaseRecord) -> bool:
        return self._failing[case.model] >= _FAILING_TOGETHER


def _calls(sample: SampleRecord) -> list[str]:
    """Without their ids, which servers draw at random."""
    return [*map(str, sample.tool_calls), *(turn.text for turn in sample.earlier_turns)]
