"""From a proven answer to a sample's outcome."""

from collections.abc import Iterable

from assay.errors import AssayError, Cause
from assay.ledger.records import CheckResult, SampleRecord
from assay.suites.bench import Bench
from assay.suites.checks.base import Answer, Check
from assay.suites.jobs import Job


async def grade(job: Job, sample: SampleRecord, bench: Bench) -> None:
    """Apply the checks that need no model. The outcome stays None if a judge is still to speak."""
    if sample.outcome is None:
        sample.checks = await _apply(job.checks, job, sample, bench)
        _settle(sample)
        if job.judge and sample.outcome == "pass":
            sample.outcome = None
    elif sample.evidence is not None:
        # There is no answer, but what the target did on the way must still pass the hard checks.
        sample.checks = await _apply(filter(_is_hard, job.checks), job, sample, bench)
        if any(result.outcome == "fail" for result in sample.checks):
            sample.outcome, sample.cause = "fail", None


async def grade_by_judge(job: Job, sample: SampleRecord, bench: Bench) -> None:
    sample.checks += await _apply(job.judged_checks, job, sample, bench)
    _settle(sample)


def _is_hard(check: Check) -> bool:
    parts = check.parts()
    return all(map(_is_hard, parts)) if parts else check.hard


async def _apply(
    checks: Iterable[Check], job: Job, sample: SampleRecord, bench: Bench
) -> tuple[CheckResult, ...]:
    answer = Answer(sample.output, sample.tool_calls, sample, job, bench)
    results = []
    for check in checks:
        try:
            result = await check.grade(answer)
        except AssayError:
            raise
        except Exception as error:  # A third party's check can raise anything.
            result = check.undecided(f"The check crashed: {type(error).__name__}: {error}")
        result.hard = result.outcome == "fail" and _is_hard(check)
        results.append(result)
    return tuple(results)


def _settle(sample: SampleRecord) -> None:
    """One failed check fails the sample, whatever a check that crashed would have said."""
    sample.outcome, sample.cause, sample.detail = "pass", None, ""
    scores = []
    for result in sample.checks:
        if result.outcome == "fail":
            sample.outcome, sample.cause, sample.detail = "fail", None, ""
        elif result.outcome == "error" and sample.outcome == "pass":
            sample.outcome, sample.detail = "error", result.reason
            sample.cause = result.cause or Cause.CHECK_ERROR
        if result.score is not None:
            scores.append(result.score)
    sample.score = sum(scores) / len(scores) if scores else None
