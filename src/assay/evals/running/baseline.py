"""Which run `--baseline` means, and whether it can be one."""

from collections.abc import Iterator, Sequence

from assay.core.encoding import count_of
from assay.core.errors import Cause, InputError
from assay.evals.comparison.cases import NOT_LIVE, lost_samples, why_nothing_pairs
from assay.evals.comparison.pairing import Pairable, Pairing
from assay.evals.comparison.sides import Side, find_side, part_of
from assay.evals.results.comparison import GATES, UNPASSED_GATES
from assay.evals.running.options import Selection
from assay.evals.running.plan import Plan
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord, RunRecord
from assay.ledger.runs import STEPS_BACK, find_run, namesake_in
from assay.ledger.tables import RUNS

_ONLY_LIVE = "Only live samples feed a gate"


def admit_baseline(ledger: Ledger, written: str, plan: Plan, selection: Selection) -> Side:
    """Refuses, before any call, a baseline or a run that could not be held to one."""
    _require_live_plan(plan, selection)
    planned = [Pairable.of(job) for job in plan.jobs()]
    name, _, part = written.partition("@")
    if name not in STEPS_BACK:
        baseline = find_side(ledger, written)
        _pair_with(ledger, baseline, plan, planned)
        return baseline
    refusals: list[InputError] = []
    for steps, baseline in enumerate(_fit_runs(ledger, part, plan, planned, refusals)):
        if steps == STEPS_BACK[name]:
            return baseline
    find_run(ledger)  # An empty ledger has a better message.
    why = f" {refusals[0]}" if refusals else " Run them once without --baseline."
    raise InputError(f"These suites have no {name} run that can be a baseline.{why}")


def _require_live_plan(plan: Plan, selection: Selection) -> None:
    for flag, is_given, harm in (
        ("--changed", selection.changed, "reuses old passes"),
        ("--stop-early", selection.stop_early, "draws too few samples of failing cases"),
        ("--replay", selection.tape == "replay", "calls nothing"),
    ):
        if is_given:
            raise InputError(f"--baseline cannot go with {flag}, which {harm}. {_ONLY_LIVE}.")
    for suite in plan.suites:
        if suite.tape == "replay":
            raise InputError(f"{suite.path} replays a tape. {_ONLY_LIVE}: run that suite apart.")


def _fit_runs(
    ledger: Ledger, part: str, plan: Plan, planned: Sequence[Pairable], refusals: list[InputError]
) -> Iterator[Side]:
    """Newest first, the runs that stand for all of the plan. Then the others, fullest first."""
    suites, models = {case.suite for case in planned}, {case.model for case in planned}
    lesser: list[tuple[int, Side]] = []
    for run in _runs_of(ledger, suites):
        if lesser and run.command == "watch":
            break
        try:
            _require_passed_gate(ledger, run)
            baseline = part_of(ledger, run, part)
            pairing = _pair_with(ledger, baseline, plan, planned)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        tried = () if part else run.options.get("models", ())
        is_a_trial = run.options.get("changed") or (tried and models.isdisjoint(tried))
        has_a_namesake = any(namesake_in(run, suite.name, suite.path) for suite in plan.suites)
        if is_a_trial or has_a_namesake or untested_in(run, pairing.only_in_b):
            lesser.append((len(pairing.pairs), baseline))
        else:
            yield baseline
    yield from (baseline for _, baseline in sorted(lesser, key=lambda found: -found[0]))


def _runs_of(ledger: Ledger, suites: set[str]) -> Iterator[RunRecord]:
    """Cycles of `watch` come last: they go on through a regression, and so would hide it."""
    for run in ledger.select(RUNS, "WHERE suites != '[]' ORDER BY command = 'watch', number DESC"):
        if any(suite.name in suites for suite in run.suites):
            yield run


def untested_in(run: RunRecord, unpaired: Sequence[Pairable | CaseRecord]) -> set[str]:
    """The suites of those cases that are not new, but were left out of the run."""
    whole = {suite.name for suite in run.suites if not suite.partial and suite.planned}
    return {case.suite for case in unpaired} - whole


def _require_passed_gate(ledger: Ledger, run: RunRecord) -> None:
    gate = GATES.get(ledger, run.name)
    is_unpassed = UNPASSED_GATES.get(ledger, run.name) or (gate and gate.exit_code)
    if run.finished and (is_unpassed or (run.command == "watch" and run.exit_code)):
        raise InputError(f"The run {run.name} did not pass its gate. Name it to use it anyway.")


def _pair_with(
    ledger: Ledger, baseline: Side, plan: Plan, planned: Sequence[Pairable]
) -> Pairing[Pairable]:
    partial = baseline.run.partial_suites & {suite.name for suite in plan.suites if suite.partial}
    pairing = Pairing(baseline.cases(ledger), planned, partial)
    cases = [case for case, _ in pairing.pairs]
    if flaw := _flaw(baseline.run, cases):
        raise InputError(f"The run {baseline.run.name} cannot be a baseline: {flaw}")
    if pairing.ambiguous or not any(case.trials for case in cases):
        raise InputError(why_nothing_pairs(baseline, "this run", pairing.ambiguous))
    return pairing


def _flaw(run: RunRecord, cases: list[CaseRecord]) -> str | None:
    if not run.finished:
        return "it is unfinished. Finish it with --resume, or name another."
    if run.options.get("stop_early"):
        return "it ran with --stop-early, so its rates lean towards failure. Name another."
    if run.options.get("race"):
        return "it was a race, which ends when the rates are far apart. Name another."
    for source, words in NOT_LIVE.items():
        if count := sum(case.source == source for case in cases):
            return f"it has {count_of(count, 'case')} {words}. {_ONLY_LIVE}: name another."
    if untested := [case for case in cases if _has_no_result(case)]:
        is_crash = untested[0].cause is Cause.CHECK_ERROR
        return (
            f"it has no result for {count_of(len(untested), 'case')} ({untested[0].cause}), so a "
            "fall there would go unseen. "
            f"{'Fix the check and run again' if is_crash else 'Finish it with --resume'}, "
            "or name another."
        )
    return None


def _has_no_result(case: CaseRecord) -> bool:
    if case.cause is Cause.CHECK_ERROR:
        return not case.graded
    return bool(lost_samples(case)) and not case.trials
