"""`--baseline`: a run fails only when it is shown to be worse than an earlier one."""

from typing import NamedTuple

from assay.core.encoding import count_of
from assay.core.errors import ExitCode, InputError
from assay.evals.comparison.cases import (
    NOT_LIVE,
    NothingInCommon,
    compare_sides,
    lost_samples,
    why_nothing_pairs,
)
from assay.evals.comparison.records import Comparison, Gate
from assay.evals.comparison.sides import Pairing, Side, find_side
from assay.evals.results.run import RunResult
from assay.evals.running.options import Selection
from assay.evals.running.plan import Plan
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord

_ONLY_LIVE = "Only live samples feed a gate"


class _Planned(NamedTuple):
    suite: str
    id: str
    model: str | None
    prompt: str | None


def admit_baseline(ledger: Ledger, name: str, plan: Plan, selection: Selection) -> Side:
    """Refuses, before any call, a baseline or a run that could not be held to one."""
    _require_live_plan(plan, selection)
    baseline = find_side(ledger, name)
    planned = (_Planned(*p.job.key) for turn in plan.turns for p in plan.jobs_of(turn))
    pairing = Pairing(baseline.cases(ledger), planned)
    cases = [case for case, _ in pairing.pairs]
    if flaw := _flaw(baseline, cases):
        raise InputError(f"The run {baseline.run.name} cannot be a baseline: {flaw}")
    if pairing.ambiguous or not any(case.trials for case in cases):
        raise InputError(why_nothing_pairs(baseline, "this run", pairing.ambiguous))
    return baseline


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


def _flaw(baseline: Side, cases: list[CaseRecord]) -> str | None:
    if not baseline.run.finished:
        return "it is unfinished. Finish it with --resume, or name another."
    if baseline.run.options.get("stop_early"):
        return "it ran with --stop-early, so its rates lean towards failure. Name another."
    for source, words in NOT_LIVE.items():
        if count := sum(case.source == source for case in cases):
            return f"it has {count_of(count, 'case')} {words}. {_ONLY_LIVE}: name another."
    if untested := [case for case in cases if lost_samples(case) and not case.trials]:
        return (
            f"it has no result for {count_of(len(untested), 'case')} ({untested[0].cause}), so a "
            "fall there would go unseen. Finish it with --resume, or name another."
        )
    return None


def hold_to_baseline(
    ledger: Ledger, baseline: Side, result: RunResult, allow_offline: bool
) -> Gate:
    try:
        comparison = compare_sides(ledger, baseline, Side(result.record))
    except NothingInCommon:
        comparison = None
    exit_code, reason = _decide(comparison, result, allow_offline)
    return Gate(baseline=baseline.label, exit_code=exit_code, reason=reason, comparison=comparison)


def _decide(
    comparison: Comparison | None, result: RunResult, allow_offline: bool
) -> tuple[ExitCode, str]:
    summary = result.summary
    if comparison and (where := _where_worse(comparison)):
        return ExitCode.FAILED, f"{where} is worse than the baseline."
    if any(suite.breaches for suite in summary.suites.values()):
        return ExitCode.FAILED, "A suite broke a rule that no baseline excuses."
    # What was lost may be the very samples that would have failed.
    if lost := sum(case.errors - case.model_errors for case in result.cases()):
        return ExitCode.UNDECIDED, (
            f"The surroundings spoiled {count_of(lost, 'sample')}, which could hide a fall. "
            "Put that right, then finish the run with --resume."
        )
    if summary.offline_skips:
        untested = f"{count_of(summary.offline_skips, 'case')} had no server"
        code = ExitCode.PASSED if allow_offline else ExitCode.NOTHING_RAN
        return code, f"{untested}, and went untested against the baseline."
    if comparison is None:
        return ExitCode.NOTHING_RAN, "No case has a result to hold against the baseline."
    if not comparison.detectable:
        return ExitCode.PASSED, (
            "Warning: this gate could not have failed, even if every sample had. "
            "Give this run and its baseline more cases or repeats."
        )
    return ExitCode.PASSED, "This run is not shown to be worse than the baseline."


def _where_worse(comparison: Comparison) -> str | None:
    """Each part is tested too, so that one model's gain cannot hide another's fall."""
    if comparison.pass_rate.verdict == "worse":
        return "This run"
    for part in comparison.parts:
        if part.pass_rate.verdict == "worse":
            return f"The suite {part.name}"
    return None
