"""`assay tape`."""

from pathlib import Path

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.group()
def tape() -> None:
    """List recordings, and make one the golden tape."""


@tape.command("list")
@flags.paths
@prints_output
def list_tapes(paths: tuple[Path, ...]) -> Output:
    """List tapes, and mark those that are stale.

    PATHS are suites, tapes or folders; by default, this folder.
    """
    from assay.reports.tapes import tape_table

    tapes = assay.list_tapes(*paths)
    return Output({"tapes": tapes}, [tape_table(tapes)])


@tape.command()
@flags.paths
@prints_output
def promote(paths: tuple[Path, ...]) -> Output:
    """Make a passing recording the tape that --replay plays.

    PATHS are suites, tapes or folders; by default, this folder.
    """
    golden = assay.promote_tapes(*paths)
    return Output({"golden": golden}, [f"Wrote {path}." for path in golden])
