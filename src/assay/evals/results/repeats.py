"""pass@k and pass^k of a stored run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from assay.evals.results.speed import SuiteColumn
from assay.evals.statistics.paired import Rate
from assay.evals.statistics.repeats import PassAtK, from_counts, from_first_samples
from assay.ledger.database import Ledger
from assay.ledger.queries import samples_of
from assay.ledger.records import CaseRecord


def read_pass_at_k(
    ledger: Ledger, cases: Callable[[], Iterable[CaseRecord]]
) -> dict[SuiteColumn, PassAtK]:
    """k goes up to the fewest repeats of any case, so that each figure is of the same cases."""
    counts: defaultdict[SuiteColumn, Counter[Rate]] = defaultdict(Counter)
    fewest: dict[SuiteColumn, int] = {}
    stopped = set()
    for case in cases():
        if case.outcome and case.trials:
            key = case.suite, case.model, case.prompt
            counts[key][Rate(case.passed, case.trials)] += 1
            fewest[key] = min(fewest.get(key, case.repeats), case.repeats)
            if case.stopped_early:
                stopped.add(key)

    def in_order(key: SuiteColumn) -> Iterable[tuple[list[bool], bool]]:
        for case in cases():
            if case.outcome and (case.suite, case.model, case.prompt) == key:
                passes = [s.outcome == "pass" for s in samples_of(ledger, case) if s.is_trial]
                yield passes, case.stopped_early

    return {
        key: from_first_samples(in_order(key), k) if key in stopped else from_counts(counts[key], k)
        for key, k in fewest.items()
        if k > 1
    }
