"""Why a case did not pass: what was expected, what came, and what to do."""

import re
import shlex
from collections.abc import Iterator

from assay.core.encoding import shorten
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import percent, percent_range
from assay.evals.results.run import StoredRun
from assay.evals.statistics.rates import wilson
from assay.ledger.database import Ledger
from assay.ledger.queries import samples_of
from assay.ledger.records import CaseRecord, CheckResult, EarlierTurn, SampleRecord, text_or_calls

_ON_A_TURN = re.compile(r"in turn (\d+), ")


def telling_sample(ledger: Ledger, case: CaseRecord) -> SampleRecord | None:
    """The first sample that went the way the case did."""
    for sample in samples_of(ledger, case):
        if sample.outcome == case.outcome and sample.cause == case.cause:
            return sample
    return None


def skill_samples(result: StoredRun) -> Iterator[tuple[CaseRecord, SampleRecord]]:
    """Each skill of a run with its telling sample, since a skill is shown with its measures."""
    skills = {suite.name for suite in result.record.suites if suite.skill}
    if skills:
        with result.ledger() as ledger:
            for case in result.cases():
                if case.suite in skills and (sample := telling_sample(ledger, case)):
                    yield case, sample


def answer_of(sample: SampleRecord, turn: int | None = None) -> str:
    """The reply in that turn of a conversation, or else the last."""
    reply = EarlierTurn(sample.output, sample.tool_calls)
    if turn and turn <= len(sample.earlier_turns):
        reply = sample.earlier_turns[turn - 1]
    return text_or_calls(reply.text, reply.tool_calls)


def turn_of(result: CheckResult) -> int | None:
    """The turn that a check was written under. Its wording tells, in old runs too."""
    found = _ON_A_TURN.match(result.expected)
    return int(found[1]) if found else None


def telling_answer(sample: SampleRecord) -> str:
    """The reply that the first failed check is about."""
    return answer_of(sample, next(map(turn_of, _failed_checks(sample)), None))


def how_sure(confidence: float | None) -> str:
    return "" if confidence is None else f"{percent(confidence)} sure"


def marker_hits(sample: SampleRecord) -> tuple[int, int] | None:
    hits = [check.hits for check in sample.checks if check.hits]
    return (sum(hit for hit, _ in hits), sum(total for _, total in hits)) if hits else None


def markers_in_words(sample: SampleRecord) -> str:
    hits = marker_hits(sample)
    return f"{hits[0]}/{hits[1]}" if hits else ""


def describe_check(result: CheckResult) -> str:
    return f"{result.expected} ({result.reason})" if result.reason else result.expected


def case_interval(case: CaseRecord) -> tuple[float, float] | None:
    """None for a case that was cut short, whose counts lean towards failure."""
    return None if case.stopped_early else wilson(case.passed, case.trials)


def repeats_note(case: CaseRecord) -> str:
    if case.repeats == 1 or case.outcome == "skip":
        return ""
    if case.stopped_early:
        return f"stopped early after {case.failed} failed; needs {case.needed} of {case.repeats}"
    note = f"{case.passed} of {case.repeats} passed, needs {case.needed}"
    if case.errors:
        note += f", {case.errors} not graded"
    interval = percent_range(case_interval(case))
    return f"{note}; 95% interval {interval}" if interval else note


def evidence(sample: SampleRecord | None) -> list[tuple[str, str]]:
    """What was expected and what came, as labelled lines."""
    if sample is None:
        return []
    by_answer: dict[str, list[tuple[str, str]]] = {}
    for result in _failed_checks(sample):
        answer = answer_of(sample, turn_of(result))
        by_answer.setdefault(answer, []).append(("expected", describe_check(result)))
    if sample.cause:
        by_answer.setdefault(answer_of(sample), []).append((str(sample.cause), sample.detail))
    lines = []
    for answer, about in (by_answer or {answer_of(sample): []}).items():
        lines += [*about, ("got", shorten(answer, 300))] if answer else about
    return lines


def explain(case: CaseRecord, sample: SampleRecord | None) -> list[tuple[str, str]]:
    """The evidence, and what to do."""
    if sample is None:
        return []
    look = f"`assay show {shlex.quote(case.id)}` has the whole exchange."
    to_do = REMEDIES[sample.cause] if sample.cause else f"{_advice(case, sample)} {look}"
    return [*evidence(sample), ("to do", to_do)]


def _failed_checks(sample: SampleRecord) -> Iterator[CheckResult]:
    return (result for result in sample.checks if result.outcome == "fail")


def _advice(case: CaseRecord, sample: SampleRecord) -> str:
    for result in _failed_checks(sample):
        if result.check == "evaluation":
            return "See what it found."
        if result.reason == "it is in a code fence":
            return "Give the setting `schema`, so that the server can write only JSON."
        if result.near_miss:
            return (
                "It differs only in letter case, emphasis or spacing: try `icontains` or a `regex`."
            )
    if case.passed:
        return "It passes only at times: lower `temperature`, or allow it with `min_pass_rate`."
    return "Change the prompt or the model, or the check if this answer is good."
