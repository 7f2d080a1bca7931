"""`assay runs`, `assay show` and `assay export`."""

import sys
from itertools import chain
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.common.runs import print_result
from assay.core.errors import InputError


@click.command()
@flags.limit("List at most this many runs.", 20)
@prints_output
def runs(limit: int) -> Output:
    """List the latest runs."""
    from assay.reports.run_list import run_table

    rows = assay.list_runs(limit)
    return Output({"runs": rows}, [run_table(rows)])


@click.command()
@click.argument("first", metavar="[RUN]", required=False)
@click.argument("second", metavar="[CASE]", required=False)
@flags.only_model
@click.option("--prompt", metavar="NAME", help="Show only this prompt's samples.")
@flags.count("--repeat", help="Show only the repeat with this number.")
@flags.by
@flags.as_json
def show(
    first: str | None,
    second: str | None,
    model: str | None,
    prompt: str | None,
    repeat: int | None,
    by: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show a run, or a case's exact requests, answers and checks.

    RUN is a name from `assay runs`, its last six characters, `previous`, or by default `latest`.
    CASE is an id, or SUITE/ID.
    """
    from assay.cli.common.console import print_view
    from assay.evals.results.run import find_case
    from assay.reports.documents import event_row, write_json
    from assay.reports.exchange import exchange_view, trace_view
    from assay.reports.samples import full_sample_row

    result, case_name = find_case(first, second)
    if by and (case_name is not None or not result.record.suites):
        raise InputError("--by goes with a whole run of suites.")
    if case_name is None and not result.record.suites and result.record.command != "run":
        if as_json:
            write_json(sys.stdout, {"run": result.name}, "trace", map(event_row, result.events()))
        else:
            title = f"assay {result.record.command}, run {result.name}"
            print_view(chain([title], trace_view(result.events())))
        return
    if case_name is None:
        print_result(result.by(by), as_json, sys.stdout)
        return
    samples = (
        (case, sample)
        for case, sample in result.samples(case_name)
        if model in (None, case.model)
        and prompt in (None, case.prompt)
        and repeat in (None, sample.repeat)
    )
    if (head := next(samples, None)) is None:
        raise InputError(f"No sample of {case_name!r} in the run {result.name} fits these flags.")
    if as_json:
        rows = (
            full_sample_row(result.name, case, sample)
            | {"trace": [*map(event_row, result.events(sample))]}
            for case, sample in chain([head], samples)
        )
        write_json(sys.stdout, {"run": result.name}, "samples", rows)
    else:
        for case, sample in chain([head], samples):
            print_view(chain(exchange_view(case, sample), trace_view(result.events(sample))))
            click.echo()


@click.command()
@flags.run_name
@flags.form("jsonl", "csv", "cases")
@flags.out
@flags.as_json
def export(run_name: str | None, form: Any, out: Path | None, as_json: bool) -> None:
    """Print a row for each sample of a run, by default the latest.

    --format cases turns a run of `assay serve`, or a JSONL log named as RUN, into cases.
    """
    from assay.cli.common.console import Console

    if as_json and form != "jsonl":
        raise click.UsageError(f"Choose one of --json and --format {form}.")
    assay.export(
        out or sys.stdout, run_name, format="json" if as_json else form, observer=Console()
    )
