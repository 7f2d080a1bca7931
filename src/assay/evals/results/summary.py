"""What a run's cases add up to: each suite's outcome, the rates, and the exit code."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from msgspec import Struct, field

from assay.core.encoding import count_of
from assay.core.errors import Cause, ExitCode
from assay.evals.statistics.classification import (
    Classification,
    classification_of,
    missed_bars,
    without_errors,
)
from assay.evals.statistics.rates import wilson
from assay.ledger.records import OUTCOMES, CaseRecord, Outcome, Predictions, SuiteRules
from assay.runtime.decisions import decide, passes_needed

STRICT_GROUP = "ci-live"


class Totals(Struct, dict=True):
    """Cases by outcome, with what they cost. Reused cases cost nothing."""

    counts: dict[Outcome, int] = field(default_factory=lambda: dict.fromkeys(OUTCOMES, 0))
    flaky_failures: int = 0
    breached: int = 0
    model_errors: int = 0  # Cases left undecided by the answer itself: they count as not passing.
    reused: int = 0
    reused_calls: int = 0
    reused_tokens: int = 0
    stopped_early: int = 0
    score_sum: float = 0.0
    scored: int = 0
    crashed: int = 0  # Cases with no score because a check crashed. They count as 0.
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    labels: tuple[str, ...] = ()  # Its suite's, so that those which no case has are listed too.
    predictions: list[Predictions] = []

    def add(self, case: CaseRecord, outcome: Outcome) -> None:
        self.counts[outcome] += 1
        self.flaky_failures += outcome == "fail" and case.tier == "live-flaky" and not case.breached
        self.breached += case.breached
        if case.predictions and case.predictions.samples:
            self.predictions.append(case.predictions)
        if outcome == "error":
            self.model_errors += case.failed + case.model_errors > case.repeats - case.needed
        self.stopped_early += case.stopped_early
        if case.score is not None:
            self.score_sum += case.score
            self.scored += 1
        elif case.cause is Cause.CHECK_ERROR:
            self.crashed += 1
        if case.source == "reused":
            self.reused += 1
            self.reused_calls += case.calls
            self.reused_tokens += case.prompt_tokens + case.output_tokens
            return
        self.calls += case.calls
        self.prompt_tokens += case.prompt_tokens
        self.output_tokens += case.output_tokens
        self.seconds += case.seconds

    @property
    def cases(self) -> int:
        return sum(self.counts.values())

    @property
    def trials(self) -> int:
        return self.counts["pass"] + self.counts["fail"] + self.model_errors

    @property
    def pass_rate(self) -> float | None:
        return self.counts["pass"] / self.trials if self.trials else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.counts["pass"], self.trials)

    @property
    def score(self) -> float | None:
        if not self.scored or self.stopped_early:
            return None
        return self.score_sum / (self.scored + self.crashed)

    @cached_property
    def classification(self) -> Classification | None:
        """For cases with `classify`. Ask only once they have all been added."""
        return classification_of(self.predictions, self.labels)


Column = tuple[str | None, str | None]  # A model and a prompt.


class SuiteSummary(Struct):
    rules: SuiteRules
    totals: Totals = field(default_factory=Totals)
    columns: dict[Column, Totals] = {}
    outcome: Outcome = "skip"
    breaches: list[str] = []  # Why the suite fails, other than by its cases' own failures.
    met_an_outage: bool = False  # A server was unreachable for some case.

    def settle(self) -> None:
        outcomes = {self._decide(column) for column in self._matrix()}
        self._find_breaches()
        outcomes.update(self._hold_to_bars(*column) for column in self.columns.items())
        if self.breaches or "fail" in outcomes:
            self.outcome = "fail"
        elif "error" in outcomes or self.totals.cases < self.rules.planned:
            self.outcome = "error"
        elif "pass" in outcomes:
            self.outcome = "pass"

    def _matrix(self) -> list[list[Totals]]:
        """Each model and prompt must reach the bar alone. A case with its own counts in all."""
        rules = self.rules
        return [
            [
                totals
                for (model, prompt), totals in self.columns.items()
                if (model == wanted_model or model not in rules.models)
                and (prompt == wanted_prompt or prompt not in rules.prompts)
            ]
            for wanted_model in rules.models or [""]
            for wanted_prompt in rules.prompts or [""]
        ]

    def _decide(self, column: list[Totals]) -> Outcome:
        passed, failed, errors = (
            sum(t.counts[outcome] for t in column) for outcome in OUTCOMES[:3]
        )
        if not passed + failed + errors:
            return "skip"
        if self.rules.group != STRICT_GROUP:
            failed -= sum(totals.flaky_failures for totals in column)
        total = passed + failed + errors
        needed = passes_needed(Fraction(self.rules.min_cases_passed), total)
        return decide(passed, failed, total, needed)

    def _hold_to_bars(self, column: Column, totals: Totals) -> Outcome:
        if not (self.rules.bars and (scores := totals.classification)):
            return "skip"
        met_an_outage = totals.counts["error"] > totals.model_errors
        if not (misses := list(missed_bars(scores, self.rules.bars))):
            # Precision knows nothing of lost answers, which may have been its false alarms.
            return "error" if met_an_outage and "precision" in self.rules.bars else "pass"
        if met_an_outage:  # The lost answers may have been right.
            at_best = classification_of([*map(without_errors, totals.predictions)])
            if at_best and not any(missed_bars(at_best, self.rules.bars)):
                return "error"
        if self.totals.cases < self.rules.planned:
            return "error"
        who = " with ".join(filter(None, column)) or "The target"
        self.breaches += [f"{who} has {miss}." for miss in misses]
        return "fail"

    def _find_breaches(self) -> None:
        rules, totals = self.rules, self.totals
        if rules.group == STRICT_GROUP and totals.counts["skip"]:
            self.breaches.append(f"With `profile: {STRICT_GROUP}`, a skipped case fails.")
        if totals.breached:
            cases = count_of(totals.breached, "case")
            self.breaches.append(
                f"{cases} failed a hard check, which no tier or threshold excuses."
            )
        # A budget is for the whole suite, so reuse must not bring a suite under it.
        tokens = totals.prompt_tokens + totals.output_tokens + totals.reused_tokens
        for used, budget, what in (
            (tokens, rules.max_tokens, "tokens"),
            (totals.calls + totals.reused_calls, rules.max_calls, "calls"),
        ):
            if budget is not None and used > budget:
                self.breaches.append(f"It used {used:,} {what}, over its budget of {budget:,}.")


class Summary:
    def __init__(self, rules: Iterable[SuiteRules], cases: Iterable[CaseRecord]) -> None:
        self.suites = {
            suite.name: SuiteSummary(suite, Totals(labels=suite.labels)) for suite in rules
        }
        self.totals = Totals()
        self.tags: dict[tuple[str, str | None, str | None], Totals] = {}  # By tag and column.
        self.causes: Counter[Cause] = Counter()
        self.offline_skips = 0
        for case in cases:
            if case.outcome:
                self._add(case, case.outcome)
        for suite in self.suites.values():
            suite.settle()

    def _add(self, case: CaseRecord, outcome: Outcome) -> None:
        suite, column = self.suites[case.suite], (case.model, case.prompt)
        if column not in suite.columns:
            suite.columns[column] = Totals(labels=suite.rules.labels)
        for totals in (self.totals, suite.totals, suite.columns[column]):
            totals.add(case, outcome)
        for tag in case.tags:
            self.tags.setdefault((tag, *column), Totals()).add(case, outcome)
        if case.cause:
            self.causes[case.cause] += 1
            suite.met_an_outage |= case.cause is Cause.UNREACHABLE
            self.offline_skips += outcome == "skip" and case.cause is Cause.UNREACHABLE

    @property
    def unfinished(self) -> int:
        return sum(suite.rules.planned for suite in self.suites.values()) - self.totals.cases

    def exit_code(self, allow_offline: bool = False) -> ExitCode:
        outcomes = {suite.outcome for suite in self.suites.values()}
        if "fail" in outcomes:
            return ExitCode.FAILED
        if "error" in outcomes:
            return ExitCode.UNDECIDED
        if self.offline_skips:
            return ExitCode.PASSED if allow_offline else ExitCode.NOTHING_RAN
        return ExitCode.PASSED if "pass" in outcomes else ExitCode.NOTHING_RAN
