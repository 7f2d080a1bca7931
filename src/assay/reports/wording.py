"""What every view says of a run as a whole: its verdict, its counts and its caveats."""

from collections.abc import Iterator, Mapping

from assay.core.encoding import count_of, shorten
from assay.core.errors import Cause, ExitCode
from assay.core.views.text import percent
from assay.evals.results.run import StoredRun
from assay.ledger.runs import SERVE
from assay.reports.classification import example_notes

# The outcome whose colour it takes, and its word.
VERDICTS = {
    ExitCode.PASSED: ("pass", "PASSED"),
    ExitCode.FAILED: ("fail", "FAILED"),
    ExitCode.BAD_INPUT: ("error", "BAD INPUT"),
    ExitCode.UNDECIDED: ("error", "UNDECIDED"),
    ExitCode.NOTHING_RAN: ("skip", "NOT RUN"),
    ExitCode.PAUSED: ("skip", "PAUSED"),
    ExitCode.INTERRUPTED: ("error", "UNFINISHED"),
}


def counts_in_words(counts: Mapping[str, int]) -> str:
    """Like "3 pass, 1 fail". Empty if there are no cases."""
    return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)


def value_words(value: str | None) -> str:
    """The name of a slice."""
    return "(none)" if value is None else shorten(value, 60)


def notes(result: StoredRun) -> Iterator[str]:
    """What a reader must know to take the counts rightly."""
    summary, totals = result.summary, result.summary.totals
    yield from (f"Warning: {warning}" for warning in result.record.warnings)
    for name, suite in summary.suites.items():
        yield from (f"{name}: {breach}" for breach in suite.breaches)
        yield from example_notes(suite.rules)
        if suite.outcome == "pass" and suite.totals.flaky_failures:
            flaky = count_of(suite.totals.flaky_failures, "live-flaky failure")
            yield f"{name}: {flaky} did not count against the suite."
        if suite.rules.quarantined:
            left_out = count_of(suite.rules.quarantined, "quarantined case")
            yield f"{name}: {left_out} did not run. --include-quarantined runs them."
    yield from _shortcuts(result)
    yield from _traffic(result) if result.record.command == SERVE else ()
    if result.record.command == "regrade":
        yield "These are stored answers, graded again with no call to their model."
    if summary.unfinished > 0:
        advice = " --resume runs the rest." if result.record.command == "run" else ""
        yield f"{count_of(summary.unfinished, 'case')} did not finish.{advice}"
    elif not totals.cases:
        yield "Nothing ran: no case is selected."
    if summary.offline_skips and result.exit_code is ExitCode.PASSED:
        skipped = count_of(summary.offline_skips, "case")
        yield f"--allow-offline excused {skipped} that had no server. They were not tested."
    if result.gate:
        yield f"Baseline {result.gate.baseline}: {result.gate.reason}"


def _traffic(result: StoredRun) -> Iterator[str]:
    calls = result.summary.totals.cases
    for cause, count in result.summary.causes.most_common():
        what = "were cut" if cause is Cause.OUTPUT_TRUNCATED else f"ended with {cause}"
        yield f"{percent(count / calls)} of the calls ({count:,} of {calls:,}) {what}."


def _shortcuts(result: StoredRun) -> Iterator[str]:
    """The ways in which the run was asked to do less."""
    suites, totals = result.record.suites, result.summary.totals
    for suite in suites:
        if sampled := suite.sampled:
            yield f"{suite.name}: a sample of {sampled[0]:,} of its {sampled[1]:,} cases ran."
    if totals.reused:
        yield f"Reused {count_of(totals.reused, 'unchanged case')} from earlier runs, with no call."
    if totals.stopped_early:
        yield f"Stopped {count_of(totals.stopped_early, 'case')} early, once failure was certain."
        if result.decisions:
            yield "That skews their counts, so candidates are ranked by whole cases."
    asked, whole = sum(s.planned for s in suites), sum(s.race_planned for s in suites)
    if asked < whole:
        yield (
            f"The race asked {asked:,} of {whole:,} cases, counting each model and prompt. "
            "The rest were not tested."
        )
