"""`assay watch`, `trend`, `baseline` and `prune`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@flags.required_paths
@flags.time("--every", help="From the start of one cycle to the next. By default, 30m.")
@click.option(
    "--at",
    metavar="WHEN",
    multiple=True,
    help="Start each cycle at this local time of day (03:30), or by this cron line. Repeat it "
    "for several.",
)
@flags.count(
    "--cycles",
    help="Stop after this many cycles, with the last one's exit code, or 1 if a regression is "
    "open.",
)
@click.option("--on-change", is_flag=True, help="Also run when a suite or its files change.")
@click.option(
    "--out",
    "-o",
    type=flags.FOLDER,
    help="Write each cycle's report, trend.csv and daemon.log to this folder. By default, it is "
    "watch/ in the state folder.",
)
@click.option(
    "--on-alert",
    metavar="COMMAND",
    help="Run this shell command for each alert, with the text on standard input.",
)
@click.option(
    "--webhook",
    metavar="URL",
    envvar="ASSAY_WEBHOOK",
    help="Post each alert and recovery here, as JSON. By default, $ASSAY_WEBHOOK.",
)
@flags.selection
@flags.as_json
def watch(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Run suites again and again, and alert when one has got worse.

    Each cycle reads the suites again and draws new seeds. SIGTERM ends it with exit code 0.
    """
    from collections import deque

    from assay.cli.common.console import Console, print_json, print_view

    rows: deque[assay.CycleResult] = deque(maxlen=100)

    def report(cycle: assay.CycleResult) -> None:
        rows.append(cycle)
        print_view([f"{cycle.summary}  {cycle.report}"], sys.stderr if as_json else None)

    terminated = []

    def stop(*_: object) -> None:
        terminated.append(True)
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        last = assay.watch_suites(*paths, on_cycle=report, observer=Console(), **options)
        sys.exit(last.exit_code)
    except KeyboardInterrupt:
        if not terminated:  # Being told to stop is how a daemon ends, and no failure.
            raise
    finally:
        signal.signal(signal.SIGTERM, before)
        if as_json and rows:
            print_json({"cycles": list(rows)})


@click.command()
@click.argument("suite", required=False)
@flags.only_model
@prints_output
def trend(suite: str | None, model: str | None) -> Output:
    """Tell from their history which cases are stable, flaky or broken.

    SUITE is a suite's name, or a file or folder of suites; by default, all.
    """
    from assay.watch.trend_view import trend_view

    found = assay.trend(suite, model=model)
    return Output({"cases": found}, trend_view(found))


@click.group()
def baseline() -> None:
    """See the levels that `watch` holds cases to, or accept a new one."""


@baseline.command("list")
@prints_output
def list_baselines() -> Output:
    """List each watched case's baseline."""
    from assay.watch.trend_view import baseline_table

    watched = assay.baselines()
    return Output({"baselines": watched}, [baseline_table(watched)])


@baseline.command()
@click.argument("cases", nargs=-1)
@flags.only_model
@prints_output
def accept(cases: tuple[str, ...], model: str | None) -> Output:
    """Take the present level as the baseline. The next cycle measures it.

    CASES are ids, suites or SUITE/ID; by default, every case with an open regression.
    """
    from assay.core.views.text import case_title

    accepted = assay.accept_baselines(cases, model=model)
    lines = [
        f"{case_title(watched)}: the next cycle measures a new baseline." for watched in accepted
    ]
    none_open = "No regression is open. Name a case to measure its baseline anew."
    return Output({"accepted": accepted}, lines or [none_open])


@click.command()
@flags.time("--older-than", default="30d", help="Drop only what is older than this.")
@click.option("--dry-run", is_flag=True, help="Count what would be dropped, and change nothing.")
@prints_output
def prune(older_than: float, dry_run: bool) -> Output:
    """Drop the text of old answers from the state folder, and keep their outcomes.

    Prompts, variables, traces, precooked answers, replies that `kb ingest` saved, reports and
    agents' patches in that folder go too, and the ledger is rewritten so that none of it stays in
    the file. Scores, timings, baselines, knowledge pages, tapes, `solve` jobs and unfinished runs
    stay, and so do the originals of files that an agent did not put back.
    """

    pruned = assay.prune(older_than, dry_run=dry_run)
    what = (
        f"the text of {pruned.samples:,} samples and {pruned.events:,} steps of traces, "
        f"and {pruned.reports:,} reports"
    )
    done = f"Dropped {what}. The ledger shrank by {pruned.bytes_freed / 1e6:,.1f} MB."
    lines = [f"This would drop {what}." if dry_run else done]
    if pruned.kept_runs:
        lines.append(f"Unfinished, so kept whole for --resume: {', '.join(pruned.kept_runs)}.")
    lines += [
        f"Kept {folder}, which may hold the only copies of files that an agent changed."
        for folder in pruned.kept_originals
    ]
    return Output(pruned, lines)
