"""`assay runs`, `assay show` and `assay export`."""

import sys
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.common.runs import print_result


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
def show(first: str | None, second: str | None, as_json: bool, **options: Any) -> None:
    """Show a run, or a case's exact requests, answers and checks.

    RUN is a name from `assay runs`, its last six characters, `previous`, or by default `latest`.
    CASE is an id, or SUITE/ID.
    """
    from assay.cli.common.console import print_view

    shown = assay.show(first, second, **options)
    if isinstance(shown, assay.RunResult):
        print_result(shown, as_json, sys.stdout)
    elif as_json:
        shown.write_json(sys.stdout)
    else:
        print_view(shown.view())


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
