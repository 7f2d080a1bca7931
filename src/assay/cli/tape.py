"""`assay tape`."""

from pathlib import Path

import click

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
    from assay.core.config import load_config
    from assay.core.threads import block_on
    from assay.evals.tapes.stored import describe_tapes, find_tapes
    from assay.reports.tapes import tape_table

    tapes = block_on(describe_tapes(find_tapes(paths or [Path()]), load_config()))
    return Output({"tapes": tapes}, [tape_table(tapes)])


@tape.command()
@flags.paths
@prints_output
def promote(paths: tuple[Path, ...]) -> Output:
    """Make a passing recording the tape that --replay plays."""
    from assay.evals.tapes import stored

    golden = stored.promote(paths or [Path()])
    return Output({"golden": golden}, [f"Wrote {path}." for path in golden])
