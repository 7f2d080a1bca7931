"""The summary of a run. It leads with what went wrong."""

from collections.abc import Iterator

from assay.core.encoding import count_of
from assay.core.errors import MODEL_CAUSES
from assay.core.views.blocks import as_terminal
from assay.core.views.text import (
    case_title,
    coloured,
    dim,
    duration,
    one_line,
    percent,
    percent_range,
    table,
)
from assay.evals.results.run import RunResult
from assay.evals.results.summary import Summary, Totals
from assay.ledger.queries import unpassed_cases
from assay.ledger.records import CaseRecord
from assay.reports.comparison import gate_blocks
from assay.reports.findings import explain, marker_hits, repeats_note, skill_samples, telling_sample
from assay.reports.metrics import metric_table
from assay.reports.wording import VERDICTS, counts_in_words, notes

_FINDINGS_SHOWN = 20
_TAG_ROWS_SHOWN = 40
TOTALS_HEADER = ("pass", "fail", "error", "skip", "rate", "95% interval", "score")


def summary_lines(result: RunResult) -> Iterator[str]:
    summary = result.summary
    yield from _findings(result)
    yield from as_terminal([metric_table(result.metrics)])
    for lines in (list(_suite_table(summary)), list(_skill_table(result))):
        if len(lines) > 1:
            yield from (*lines, "")
    if summary.tags:
        yield from _tag_table(summary)
        yield ""
    if result.gate:
        yield from as_terminal(gate_blocks(result.gate))
    yield from map(one_line, notes(result))
    yield _verdict(result)


def _findings(result: RunResult) -> Iterator[str]:
    """An outage hits every case alike, so it is told once for each model."""
    if result.summary.totals.cases == result.counts["pass"]:
        return
    shown: dict[object, CaseRecord] = {}
    alike: dict[object, int] = {}
    hidden = 0
    with result.ledger() as ledger:
        for case in unpassed_cases(ledger, result.number):
            is_outage = case.cause and case.cause not in MODEL_CAUSES
            where = case.model or case.suite
            key: object = (where, case.cause) if is_outage else case.position
            if key in shown:
                alike[key] = alike.get(key, 0) + 1
            elif len(shown) < _FINDINGS_SHOWN:
                shown[key] = case
            else:
                hidden += 1
        for key, case in shown.items():
            remarks = [repeats_note(case), "live-flaky" if case.tier == "live-flaky" else ""]
            if key in alike:
                remarks.append(f"and {count_of(alike[key], 'more case')} with this cause")
            remark = "; ".join(filter(None, remarks))
            yield f"{coloured(case.outcome)} {case_title(case)}" + (remark and dim(f"  {remark}"))
            lines = explain(case, telling_sample(ledger, case))
            width = max((len(label) for label, _ in lines), default=0)
            yield from (f"  {dim(label.ljust(width))}  {one_line(text)}" for label, text in lines)
            yield ""
    if hidden:
        yield f"And {hidden:,} more that did not pass. `assay export --format csv` has them all.\n"


def totals_cells(totals: Totals) -> list[str]:
    passed, *others = totals.counts.values()
    return [
        f"{passed:,}",
        *(f"{count:,}" if count else "" for count in others),
        percent(totals.pass_rate),
        percent_range(totals.interval),
        "" if totals.score is None else f"{totals.score:.3g}",
    ]


def _suite_table(summary: Summary) -> Iterator[str]:
    rows = []
    for name, suite in summary.suites.items():
        if suite.rules.skill:
            continue
        lead = [coloured(suite.outcome), one_line(name)]
        for (model, prompt), totals in suite.columns.items():
            column = [one_line(model or ""), one_line(prompt or "")]
            rows.append([*lead, *column, *totals_cells(totals)])
            lead = ["", ""]
    return table(("", "suite", "model", "prompt", *TOTALS_HEADER), rows)


def _skill_table(result: RunResult) -> Iterator[str]:
    rows = []
    for case, sample in skill_samples(result):
        hits = marker_hits(sample)
        measures = [
            f"{hits[0]}/{hits[1]}" if hits else "",
            f"{case.passed} of {case.repeats}" if case.repeats > 1 else "",
            duration(sample.usage.seconds),
            count_of(len(sample.output), "character"),
        ]
        names = [coloured(case.outcome), one_line(case.id), one_line(case.model or "")]
        rows.append(names + ([""] * len(measures) if case.outcome == "skip" else measures))
    return table(("", "skill", "model", "markers", "passed", "time", "length"), rows)


def _tag_table(summary: Summary) -> Iterator[str]:
    varies = [len({key[index] for key in summary.tags}) > 1 for index in (1, 2)]
    by_name = sorted(summary.tags.items(), key=lambda item: item[0][0])
    rows = [
        [
            one_line(tag),
            *(
                one_line(part or "") if shown else ""
                for part, shown in zip(column, varies, strict=True)
            ),
            *totals_cells(totals),
        ]
        for (tag, *column), totals in by_name[:_TAG_ROWS_SHOWN]
    ]
    yield from table(("tag", "model", "prompt", *TOTALS_HEADER), rows)
    if len(by_name) > _TAG_ROWS_SHOWN:
        yield f"And {len(by_name) - _TAG_ROWS_SHOWN:,} more rows, which --json has."


def _verdict(result: RunResult) -> str:
    record, totals = result.record, result.summary.totals
    counts = counts_in_words(result.counts)
    facts = [f"run {record.name}"]
    if totals.calls and record.command != "regrade":
        tokens = f"{totals.prompt_tokens:,} tokens in, {totals.output_tokens:,} out"
        facts += [count_of(totals.calls, "call"), *([tokens] if totals.output_tokens else [])]
    if record.finished:
        facts.append(duration(record.finished - record.started))
    return f"{coloured(*VERDICTS[result.exit_code])} {counts}  {dim(', '.join(facts))}"
