"""`--baseline`: a run fails when its cases are shown to be worse than in an earlier one."""

from collections.abc import Sequence

from assay.core.encoding import count_of
from assay.core.errors import Cause, ExitCode
from assay.core.views.text import case_title
from assay.evals.comparison.cases import NothingInCommon, Pair, compare_sides
from assay.evals.comparison.pairing import Pairing
from assay.evals.comparison.sides import Side
from assay.evals.results.comparison import GATES, UNPASSED_GATES, Gate, part_name
from assay.evals.results.run import StoredRun
from assay.evals.running.baseline import untested_in
from assay.evals.running.execution import DrawMore, Execution
from assay.evals.running.jobs import Job
from assay.evals.statistics.falls import (
    CONFIRMING_SAMPLES,
    Fall,
    GatedCase,
    could_fall,
    find_fall,
    to_confirm,
)
from assay.evals.statistics.paired import Rate
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord, RunRecord

_CASES_NAMED = 5


def open_gate(ledger: Ledger, run: RunRecord, baseline: Side | None) -> None:
    """A gated run counts as failed until it passes, even if it is resumed with no baseline."""
    earlier = GATES.get(ledger, run.name)
    if baseline or (earlier and earlier.exit_code is not ExitCode.PASSED):
        UNPASSED_GATES.put(ledger, run.name, True)
    if earlier:
        GATES.forget(ledger, run.name)


async def confirm_falls(ledger: Ledger, baseline: Side, execution: Execution) -> None:
    """Ask again the cases that fell on few samples, unless the gate fails without that."""
    _, cases = _pair(ledger, baseline, execution.run)
    doubtful = {cases[case][1].position for case in to_confirm(list(cases))}
    if not doubtful or find_fall(list(cases)):
        return
    execution.session.observer.notice(
        f"{count_of(len(doubtful), 'case')} fell on few samples. Each is asked again, for up to "
        f"{CONFIRMING_SAMPLES} samples in all, to rule out chance."
    )

    async def ask_again(job: Job, case: CaseRecord, draw_more: DrawMore) -> None:
        if case.position in doubtful and not case.extra_passed:
            await draw_more(max(1, CONFIRMING_SAMPLES - case.trials - case.extra_trials))

    await execution.revisit(ask_again)


def hold_to_baseline(
    ledger: Ledger, baseline: Side, result: StoredRun, allow_offline: bool
) -> Gate:
    """Decide the gate, and store it."""
    try:
        comparison = compare_sides(ledger, baseline, Side(result.record))
    except NothingInCommon:
        comparison = None
    exit_code, reason = _decide(ledger, baseline, result, allow_offline)
    gate = Gate(baseline=baseline.label, exit_code=exit_code, reason=reason, comparison=comparison)
    with ledger.transaction():
        GATES.put(ledger, result.name, gate)
        if exit_code is ExitCode.PASSED and not result.summary.offline_skips:
            UNPASSED_GATES.forget(ledger, result.name)
    return gate


def _pair(
    ledger: Ledger, baseline: Side, run: RunRecord
) -> tuple[list[CaseRecord], dict[GatedCase, Pair]]:
    """The cases that the baseline lacks, and those with a result on both sides."""
    partial = baseline.run.partial_suites & run.partial_suites
    pairing = Pairing(baseline.cases(ledger), Side(run).cases(ledger), partial)
    skills = {suite.name for suite in run.suites if suite.skill}
    return pairing.only_in_b, {
        GatedCase(
            name=(new.suite, new.id),
            part=part_name("skills" if new.suite in skills else new.suite, new.model, new.prompt),
            before=Rate(old.passed, old.trials),
            now=Rate(new.passed, new.trials),
            greedy=old.greedy and new.greedy,
            again=Rate(new.extra_passed, new.extra_trials),
        ): (old, new)
        for old, new in pairing.pairs
        if old.trials and new.trials
    }


def _decide(
    ledger: Ledger, baseline: Side, result: StoredRun, allow_offline: bool
) -> tuple[ExitCode, str]:
    summary = result.summary
    unpaired, pairs = _pair(ledger, baseline, result.record)
    cases = list(pairs)
    if fall := find_fall(cases):
        return ExitCode.FAILED, _what_fell(fall, pairs)
    if any(suite.breaches for suite in summary.suites.values()):
        return ExitCode.FAILED, "A suite broke a rule that no baseline excuses."
    unpassed = [case for case in unpaired if case.outcome in ("fail", "error")]
    for name in sorted(untested_in(baseline.run, unpassed)):
        if (outcome := summary.suites[name].outcome) != "pass":
            return ExitCode.FAILED if outcome == "fail" else ExitCode.UNDECIDED, (
                f"The suite {name} did not pass, in cases that the baseline did not run."
            )
    if doubt := _doubt(result, cases):
        return ExitCode.UNDECIDED, doubt
    if summary.offline_skips:
        untested = f"{count_of(summary.offline_skips, 'case')} had no server"
        code = ExitCode.PASSED if allow_offline else ExitCode.NOTHING_RAN
        return code, f"{untested}, and went untested against the baseline."
    if not cases:
        return ExitCode.NOTHING_RAN, "No case has a result to hold against the baseline."
    return ExitCode.PASSED, "This run is not shown to be worse than the baseline."


def _doubt(result: StoredRun, cases: Sequence[GatedCase]) -> str | None:
    """What was lost may be the very samples that would have failed."""
    lost = sum(case.errors - case.model_errors for case in result.cases())
    if not lost and not any(case.wavers for case in cases):
        lost = sum(CONFIRMING_SAMPLES - c.now.trials - c.again.trials for c in to_confirm(cases))
    if lost:
        return (
            f"The surroundings spoiled {count_of(lost, 'sample')}, which could hide a fall. "
            "Put that right, then finish the run with --resume."
        )
    if crashed := result.summary.causes[Cause.CHECK_ERROR]:
        return f"A check gave no verdict on {count_of(crashed, 'case')}. Fix it, and run again."
    if any(case.now.share < case.before.share for case in cases) and not could_fall(cases):
        return (
            "Some cases did worse, and this gate could not have failed even if every sample had. "
            "Give this run and its baseline more cases or repeats."
        )
    return None


def _what_fell(fall: Fall, pairs: dict[GatedCase, Pair]) -> str:
    named = [
        f"{case_title(pairs[case][1])} (from {case.before.passed} of {case.before.trials} "
        f"to {case.now.passed} of {case.now.trials + case.again.trials})"
        for case in fall.cases[:_CASES_NAMED]
    ]
    more = ", and more" if len(fall.cases) > _CASES_NAMED else ""
    where = f"The suite {fall.part}" if fall.part else "This run"
    which = f" What clearly fell: {', '.join(named)}{more}." if named else ""
    return f"{where} is worse than the baseline.{which}"
