"""Which model or prompt to choose. `--json` prints these as they are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from assay.evals.results.speed import Speed
from assay.evals.results.summary import Column, Summary
from assay.evals.statistics.paired import Difference, Rate, evidence_of
from assay.evals.statistics.ranking import Rows, Standing, rank
from assay.evals.statistics.rates import Interval, wilson
from assay.ledger.records import CaseRecord

_ORDER: tuple[Standing, ...] = ("best", "tied", "beaten", "untested")


class RankedCandidate(Struct, frozen=True, kw_only=True):
    name: str  # What tells it from the others: its model, its prompt, or both.
    model: str | None
    prompt: str | None
    standing: Standing  # `tied` cannot be told from the best. `untested` has too few results.
    cases: int  # Those that have a result.
    pass_rate: float | None  # The mean over those cases of the share of samples that pass.
    interval: Interval | None
    against_best: Difference | None  # The best is A. These intervals hold all together.
    beaten_by: list[str]
    macro_f1: float | None  # Where the cases are one suite with `classify`.
    speed: Speed


class Decision(Struct, frozen=True, kw_only=True):
    """Among models or prompts that were given the same cases."""

    suites: list[str]
    cases: int
    best: str | None  # None if no candidate has a result.
    tied: list[str]
    fastest: str | None  # Of the best and those tied with it.
    candidates: list[RankedCandidate]  # The best first.
    comparisons: int  # The pairs among which the risk of a wrong verdict is shared.
    has_repeats: bool  # Its rates are then of samples, and can differ from those of cases.


class Contest:
    """The results of some columns on the cases that they were all given."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self.columns = columns
        self.suites: dict[str, None] = {}
        self.rows: Rows = Counter()

    def add(self, cases: Sequence[CaseRecord], evidence: Callable[[CaseRecord], Rate]) -> None:
        """`cases` are one case under each of its models and prompts."""
        rates = {(case.model, case.prompt): evidence(case) for case in cases if case.trials}
        self.suites[cases[0].suite] = None
        self.rows[tuple(map(rates.get, self.columns))] += 1


def find_contests(
    cases: Iterable[CaseRecord], *, stopped_early: bool = False, has_gaps: bool = False
) -> list[Contest]:
    """With `has_gaps`, a column may be missing from a case that it was planned for."""
    contests: dict[frozenset[Column], Contest] = {}
    evidence = _outcome_of if stopped_early else evidence_of
    for _, group in groupby((c for c in cases if c.outcome), lambda case: (case.suite, case.id)):
        if len(results := list(group)) > 1:
            columns = tuple((case.model, case.prompt) for case in results)
            if (key := frozenset(columns)) not in contests:
                contests[key] = Contest(columns)
            contests[key].add(results, evidence)
    for key in sorted(contests, key=len) if has_gaps else ():
        if wider := max((other for other in contests if other > key), key=len, default=None):
            part, whole = contests.pop(key), contests[wider]
            whole.suites |= part.suites
            for row, count in part.rows.items():
                rates = dict(zip(part.columns, row, strict=True))
                whole.rows[tuple(map(rates.get, whole.columns))] += count
    return [each for each in contests.values() if any(map(any, each.rows))]


def _outcome_of(case: CaseRecord) -> Rate:
    """Stopping early skews a case's counts, and leaves its outcome as it would have been."""
    return Rate(case.outcome == "pass", 1)


def decision_of(
    contest: Contest,
    summary: Summary,
    speed: Callable[[Iterable[str], Column], Speed],
    looks: int = 1,
) -> Decision:
    ranking, names = rank(contest.rows, looks), _names(contest.columns)
    best = ranking.standings.index("best") if "best" in ranking.standings else -1
    passes: defaultdict[int, float] = defaultdict(float)
    for row, count in contest.rows.items():
        for place, rate in enumerate(row):
            passes[place] += rate.share * count if rate else 0
    candidates = [
        RankedCandidate(
            name=names[place],
            model=column[0],
            prompt=column[1],
            standing=ranking.standings[place],
            cases=cases,
            pass_rate=passes[place] / cases if cases else None,
            interval=wilson(min(passes[place], cases), cases),
            against_best=ranking.differences.get((best, place)),
            beaten_by=[names[other] for other in ranking.beaten_by[place]],
            macro_f1=_macro_f1(summary, list(contest.suites), column),
            speed=speed(contest.suites, column),
        )
        for place, (column, cases) in enumerate(zip(contest.columns, ranking.cases, strict=True))
    ]
    candidates.sort(key=lambda each: (_ORDER.index(each.standing), -(each.pass_rate or 0)))
    leaders = [each for each in candidates if each.standing in ("best", "tied")]
    times = {each.name: each.speed.seconds for each in leaders if each.speed.seconds}
    return Decision(
        suites=list(contest.suites),
        cases=max(ranking.cases),
        best=leaders[0].name if leaders else None,
        tied=[each.name for each in leaders[1:]],
        fastest=min(times, key=times.__getitem__) if times and len(times) == len(leaders) else None,
        candidates=candidates,
        comparisons=ranking.comparisons,
        has_repeats=any(rate and rate.trials > 1 for row in contest.rows for rate in row),
    )


def _macro_f1(summary: Summary, suites: list[str], column: Column) -> float | None:
    scores = summary.suites[suites[0]].columns[column].classification if len(suites) == 1 else None
    return scores.macro_f1 if scores else None


def _names(columns: Sequence[Column]) -> list[str]:
    models, prompts = (len(set(part)) > 1 for part in zip(*columns, strict=True))
    if models and prompts:
        return [f"{model} [{prompt}]" for model, prompt in columns]
    return [str(model if models else prompt) for model, prompt in columns]
