"""A run for people: a summary that leads with what went wrong, and a report to pass on."""

from collections.abc import Iterator
from itertools import islice

from assay.core.encoding import count_of
from assay.core.errors import MODEL_CAUSES, NOT_PASSING
from assay.core.views.blocks import (
    Block,
    Fields,
    Heading,
    Items,
    Section,
    Table,
    Text,
    and_more,
    badge,
    dim,
)
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import case_title, duration
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import Summary
from assay.ledger.queries import unpassed_cases
from assay.ledger.records import CaseRecord
from assay.reports.classification import classification_view
from assay.reports.comparison import gate_view
from assay.reports.decision import decision_view, speed_table
from assay.reports.documents import timestamp
from assay.reports.findings import (
    evidence,
    explain,
    markers_in_words,
    repeats_note,
    skill_samples,
    telling_sample,
)
from assay.reports.metrics import metric_table
from assay.reports.retrieval import retrieval_table
from assay.reports.slices import slices_view
from assay.reports.totals import REPEATS_HEADER, TOTALS_HEADER, repeats_cells, totals_cells
from assay.reports.wording import VERDICTS, counts_in_words, notes

_FINDINGS_IN_A_SUMMARY = 20
_TAG_ROWS_SHOWN = 40


def summary_view(result: StoredRun) -> Iterator[Block]:
    """For a terminal, where the last line is read first."""
    yield from _findings_with_advice(result)
    yield from _tables(result)
    yield Items(list(notes(result)))
    yield from decision_view(result)
    yield badge(*VERDICTS[result.exit_code]), counts_in_words(result.counts), dim(_cost(result))


def report_view(result: StoredRun, findings: int = 50) -> Iterator[Block]:
    """For a pull request or a notebook, which are read from the top."""
    verdict = VERDICTS[result.exit_code][1].capitalize()
    yield Heading(f"{verdict}: {counts_in_words(result.counts) or 'no cases'}", level=1)
    yield f"Run {result.name}, started {timestamp(result.record.started)}."
    yield Items(list(notes(result)))
    yield from decision_view(result)
    yield from _tables(result)
    yield from _causes(result.summary)
    with result.ledger() as ledger:
        # The causes tell of the cases that say nothing of the model, and name no address.
        cases = (
            case for case in unpassed_cases(ledger, result.number, result.positions) if case.trials
        )
        if shown := list(islice(cases, findings)):
            yield Heading("Cases that did not pass")
        for case in shown:
            yield _finding(case, evidence(telling_sample(ledger, case)))
        yield and_more(sum(1 for _ in cases), "the page of this run has")


def _findings_with_advice(result: StoredRun) -> Iterator[Block]:
    """An outage hits every case alike, so it is told once for each model."""
    if result.summary.totals.cases == result.counts["pass"]:
        return
    shown: dict[object, CaseRecord] = {}
    alike: dict[object, int] = {}
    hidden = 0
    with result.ledger() as ledger:
        for case in unpassed_cases(ledger, result.number, result.positions):
            is_outage = case.cause and case.cause not in MODEL_CAUSES
            where = case.model or case.suite
            key: object = (where, case.cause) if is_outage else case.position
            if key in shown:
                alike[key] = alike.get(key, 0) + 1
            elif len(shown) < _FINDINGS_IN_A_SUMMARY:
                shown[key] = case
            else:
                hidden += 1
        for key, case in shown.items():
            yield _finding(case, explain(case, telling_sample(ledger, case)), alike.get(key, 0))
    if hidden:
        yield f"And {hidden:,} more that did not pass. `assay export --format csv` has them all."


def _finding(case: CaseRecord, fields: list[tuple[str, str]], alike: int = 0) -> Section:
    remarks = [repeats_note(case), "live-flaky" if case.tier == "live-flaky" else ""]
    if alike:
        remarks.append(f"and {count_of(alike, 'more case')} with this cause")
    remark = "; ".join(filter(None, remarks))
    title = badge(case.outcome), case_title(case), dim(remark and f" {remark}")
    return Section(title, [Fields(fields)])


def _tables(result: StoredRun) -> Iterator[Block]:
    yield metric_table(result.metrics)
    yield from classification_view(result.summary)
    yield suite_table(result)
    yield retrieval_table(result)
    yield _skill_table(result)
    yield speed_table(result)
    yield from _tag_table(result.summary)
    yield from slices_view(result)
    if result.gate:
        yield from gate_view(result.gate)


def suite_table(result: StoredRun) -> Table:
    rows = []
    for name, suite in result.summary.suites.items():
        if suite.rules.skill:
            continue
        lead: list[Text] = [badge(suite.outcome), name]
        for column, totals in suite.columns.items():
            repeats = repeats_cells(result.pass_at_k.get((name, *column)))
            rows.append([*lead, *column, *totals_cells(totals), *repeats])
            lead = ["", ""]
    return Table(("", "suite", "model", "prompt", *TOTALS_HEADER, *REPEATS_HEADER), rows)


def _skill_table(result: StoredRun) -> Table:
    rows: list[list[Text]] = []
    for case, sample in skill_samples(result):
        measures = [
            markers_in_words(sample),
            f"{case.passed} of {case.repeats}" if case.repeats > 1 else "",
            duration(sample.usage.seconds),
            count_of(len(sample.output), "character"),
        ]
        if case.outcome == "skip":
            measures = [""] * len(measures)
        rows.append([badge(case.outcome), case.id, case.model, *measures])
    return Table(("", "skill", "model", "markers", "passed", "time", "length"), rows)


def _tag_table(summary: Summary) -> Iterator[Block]:
    models, prompts = ({key[index] for key in summary.tags} for index in (1, 2))
    by_name = sorted(summary.tags.items(), key=lambda item: item[0][0])
    rows = [
        [
            tag,
            model if len(models) > 1 else "",
            prompt if len(prompts) > 1 else "",
            *totals_cells(totals),
        ]
        for (tag, model, prompt), totals in by_name[:_TAG_ROWS_SHOWN]
    ]
    yield Table(("tag", "model", "prompt", *TOTALS_HEADER), rows)
    yield and_more(len(by_name) - _TAG_ROWS_SHOWN)


def _causes(summary: Summary) -> Iterator[Block]:
    rows = [
        [cause, f"{count:,}", "yes" if cause in NOT_PASSING else "no", REMEDIES[cause]]
        for cause, count in summary.causes.most_common()
    ]
    if rows:
        yield Heading("Errors and skips by cause")
        yield Table(("cause", "cases", "counts as not passing", "to do"), rows)


def _cost(result: StoredRun) -> str:
    record, totals = result.record, result.summary.totals
    facts = [f" run {record.name}"]
    if totals.calls and record.command != "regrade":
        tokens = f"{totals.prompt_tokens:,} tokens in, {totals.output_tokens:,} out"
        facts += [count_of(totals.calls, "call"), *([tokens] if totals.output_tokens else [])]
    if record.finished:
        facts.append(duration(record.finished - record.started))
    return ", ".join(facts)
