"""B held against A, case by case."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

from assay.core.encoding import count_of
from assay.core.errors import Cause, InputError
from assay.evals.comparison.pairing import Pairing, same_grading, same_request
from assay.evals.comparison.sides import Side
from assay.evals.results.comparison import (
    CaseResult,
    Change,
    ComparedSlice,
    Comparison,
    Measure,
    Part,
    SideFacts,
)
from assay.evals.results.metrics import METRICS, Metric
from assay.evals.results.slices import positions_by_value
from assay.evals.results.speed import FOOTPRINTS, Speed, read_timings, speed_of, without_loading
from assay.evals.statistics.paired import RISK, Paired, evidence_of, is_beyond_chance, weigh
from assay.evals.statistics.rates import mean_interval
from assay.ledger.database import Ledger
from assay.ledger.queries import outcome_counts
from assay.ledger.records import CaseRecord
from assay.ledger.variables import variable_names, variables_of
from assay.models.serving import Footprint

Pair = tuple[CaseRecord, CaseRecord]

NOT_LIVE = {
    "reused": "reused from earlier runs",
    "regraded": "stored answers, graded again",
    "tape": "replayed from a tape",
}


class NothingInCommon(InputError):
    """The two sides have no case with a result on both."""


_MEASURES: dict[str, Callable[[CaseRecord], float | None]] = {
    "seconds": lambda case: case.seconds / case.trials,
    "prompt_tokens": lambda case: case.prompt_tokens / case.trials,
    "output_tokens": lambda case: case.output_tokens / case.trials,
    "output_tokens_per_second": lambda case: case.seconds and case.output_tokens / case.seconds,
    "score": lambda case: case.score,
}


def lost_samples(case: CaseRecord) -> int:
    skipped = 0 if case.cause is Cause.NO_TEST_INPUT else case.skipped
    return case.errors - case.model_errors + skipped


def compare_sides(ledger: Ledger, a: Side, b: Side, by: Iterable[str] = ()) -> Comparison:
    pairing = Pairing(a.cases(ledger), b.cases(ledger), a.run.partial_suites & b.run.partial_suites)
    if any(old == new for old, new in pairing.pairs):
        raise InputError(
            f"{a.label} and {b.label} hold the very same results. "
            "Name two runs, two models or two prompts."
        )
    for side, cases in zip((a, b), zip(*pairing.pairs, strict=True), strict=False):
        if any(case.stopped_early for case in cases):
            raise InputError(
                f"The run {side.run.name} stopped cases early, so its rates lean towards failure "
                "and cannot be compared. Run it again without --stop-early."
            )
    pairs = [(old, new) for old, new in pairing.pairs if old.trials and new.trials]
    if not pairs:
        raise NothingInCommon(why_nothing_pairs(a, b.label, pairing.ambiguous))
    paired = [Paired((new.suite, new.id), evidence_of(old), evidence_of(new)) for old, new in pairs]
    olds = without_loading(ledger, a.run, [old for old, _ in pairs])
    news = without_loading(ledger, b.run, [new for _, new in pairs])
    pairs = list(zip(olds, news, strict=True))
    # A run's metrics are of all its cases, so those of a subset do not compare with another's.
    is_subset = a.run.partial_suites or b.run.partial_suites
    has_other_cases = bool(is_subset and (pairing.only_in_a or pairing.only_in_b))
    return Comparison(
        a=_facts(a, [old for old, _ in pairing.pairs], _speed(ledger, a, olds)),
        b=_facts(b, [new for _, new in pairing.pairs], _speed(ledger, b, news)),
        pass_rate=weigh(paired),
        parts=_parts(b, pairs, paired),
        changes=sorted(_changes(pairs, paired), key=lambda c: (not c.flipped, c.difference)),
        measures=dict(_measures(pairs)),
        metrics=[] if has_other_cases else _shared_metrics(ledger, a, b),
        slices=[part for name in by for part in _slices(ledger, name, pairs, paired)],
        notes=[
            *_subsets(a, b, has_other_cases),
            *_left_out(pairing, len(pairs)),
            *_unfinished(ledger, a, b),
            *_what_differs(a, b, pairs),
        ],
    )


def why_nothing_pairs(a: Side, b: str, ambiguous: int) -> str:
    if ambiguous:
        return (
            f"{a.label} has several models or prompts, and none is that of {b}. "
            f"Name one, as in {a.run.name}@MODEL or {a.run.name}@PROMPT."
        )
    return (
        f"{a.label} and {b} have no case with a result on both sides. "
        "Cases are paired by the name of their suite, and by their id or their content."
    )


def _shared_metrics(ledger: Ledger, a: Side, b: Side) -> list[tuple[Metric, Metric]]:
    old, new = (METRICS.get(ledger, side.run.name) or [] for side in (a, b))
    return [(one, other) for one in old for other in new if one.name == other.name]


def _speed(ledger: Ledger, side: Side, cases: Sequence[CaseRecord]) -> Speed:
    timings = read_timings(ledger, side.run, [case.position for case in cases])
    [model, *others] = {case.model for case in cases}
    footprint = None if others else FOOTPRINTS.get(ledger, (side.run.name, model))
    return speed_of(timings.values(), footprint or Footprint())


def _slices(
    ledger: Ledger, variable: str, pairs: list[Pair], paired: list[Paired]
) -> Iterator[ComparedSlice]:
    """By the values that B's cases have, or A's if B's run keeps no variables."""
    for side in (1, 0):
        run, positions = pairs[0][side].run, {pair[side].position for pair in pairs}
        if any(list(variable_names(ledger, run))):
            break
    rows = (row for row in variables_of(ledger, run) if row[0] in positions)
    found = positions_by_value(variable, rows)
    value_at = {position: value for value, within in found.items() for position in within}
    groups: dict[str | None, list[int]] = {value: [] for value in found}
    for index, pair in enumerate(pairs):
        groups[value_at[pair[side].position]].append(index)
    for value, indexes in groups.items():
        yield ComparedSlice(
            variable=variable,
            value=value,
            pass_rate=weigh([paired[index] for index in indexes], RISK / len(groups)),
            measures=dict(_measures([pairs[index] for index in indexes])),
        )


def _subsets(a: Side, b: Side, has_other_cases: bool) -> Iterator[str]:
    if has_other_cases:
        yield "Only some cases ran, so A and B are both given over the cases that they share."
    if any(side.run.options.get("race") for side in (a, b)):
        yield "A race stops when it sees a lead, which tends to overstate that lead."


def _facts(side: Side, cases: list[CaseRecord], speed: Speed) -> SideFacts:
    cases = list({case.position: case for case in cases}.values())
    return SideFacts(
        label=side.label,
        run=side.run.name,
        models=list(dict.fromkeys(case.model for case in cases if case.model)),
        prompts=list(dict.fromkeys(case.prompt for case in cases if case.prompt)),
        samples=sum(case.trials for case in cases),
        model_errors=sum(case.model_errors for case in cases),
        lost=sum(map(lost_samples, cases)),
        speed=speed,
    )


def _parts(b: Side, pairs: list[Pair], paired: list[Paired]) -> list[Part]:
    skills = {suite.name for suite in b.run.suites if suite.skill}
    groups: dict[tuple[str, str | None, str | None], list[Paired]] = {}
    for (_, new), pair in zip(pairs, paired, strict=True):
        suite = "skills" if new.suite in skills else new.suite
        groups.setdefault((suite, new.model, new.prompt), []).append(pair)
    if len(groups) == 1:
        return []
    return [
        Part(suite=suite, model=model, prompt=prompt, pass_rate=weigh(group, RISK / len(groups)))
        for (suite, model, prompt), group in groups.items()
    ]


def _changes(pairs: list[Pair], paired: list[Paired]) -> Iterator[Change]:
    for (old, new), pair in zip(pairs, paired, strict=True):
        # A case that an outage left undecided has not flipped.
        is_decided = not any(case.outcome == "error" and lost_samples(case) for case in (old, new))
        flipped = is_decided and (old.outcome == "pass") != (new.outcome == "pass")
        if flipped or pair.difference:
            yield Change(
                suite=new.suite,
                id=new.id,
                a=_result(old),
                b=_result(new),
                difference=pair.difference,
                flipped=flipped,
                beyond_chance=is_beyond_chance(pair, among=len(pairs)),
            )


def _result(case: CaseRecord) -> CaseResult:
    return CaseResult(
        model=case.model,
        prompt=case.prompt,
        outcome=case.outcome,
        passed=case.passed,
        trials=case.trials,
    )


def _measures(pairs: list[Pair]) -> Iterator[tuple[str, Measure]]:
    """A lost sample's time is that of its time-out or its retries, so its case is left out."""
    whole = [(old, new) for old, new in pairs if not lost_samples(old) + lost_samples(new)]
    for name, measure in _MEASURES.items():
        by_case: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for old, new in whole:
            is_told = "tokens" not in name or (old.output_tokens and new.output_tokens)
            if is_told and (a := measure(old)) is not None and (b := measure(new)) is not None:
                by_case.setdefault((new.suite, new.id), []).append((a, b))
        if by_case:
            olds, news = ([fmean([v[i] for v in vs]) for vs in by_case.values()] for i in (0, 1))
            differences = [new - old for old, new in zip(olds, news, strict=True)]
            interval = mean_interval(differences)
            yield (
                name,
                Measure(
                    a=fmean(olds), b=fmean(news), difference=fmean(differences), interval=interval
                ),
            )


def _left_out(pairing: Pairing[CaseRecord], compared: int) -> Iterator[str]:
    for count, why in (
        (pairing.only_in_a, "only in A"),
        (len(pairing.only_in_b), "only in B"),
        (pairing.ambiguous, "that A has under several other models or prompts"),
        (len(pairing.pairs) - compared, "with no result on one side or both"),
    ):
        if count:
            yield f"Not compared: {count_of(count, 'case')} {why}."


def _unfinished(ledger: Ledger, a: Side, b: Side) -> Iterator[str]:
    for run in {side.run.name: side.run for side in (a, b)}.values():
        settled = sum(outcome_counts(ledger, run.number or 0).values())
        if settled < sum(suite.planned for suite in run.suites):
            yield f"The run {run.name} is unfinished."


def _what_differs(a: Side, b: Side, pairs: list[Pair]) -> Iterator[str]:
    for letter, cases in zip("AB", zip(*pairs, strict=True), strict=True):
        for source, count in Counter(case.source for case in cases).items():
            if source in NOT_LIVE:
                yield f"Not live: {count_of(count, 'case')} of {letter}, {NOT_LIVE[source]}."
    for model in dict.fromkeys(new.model for old, new in pairs if old.model == new.model):
        before, now = (side.run.models.get(model or "") for side in (a, b))
        if before and now and before.identity != now.identity:
            yield f"The model {model} changed between A and B."
    same_column = [
        (old, new) for old, new in pairs if (old.model, old.prompt) == (new.model, new.prompt)
    ]
    if edited := sum(not same_request(old, new) for old, new in same_column):
        yield f"The prompt or settings of {count_of(edited, 'case')} changed between A and B."
    if regraded := sum(not same_grading(old, new) for old, new in pairs):
        yield f"The checks of {count_of(regraded, 'case')} changed between A and B."
