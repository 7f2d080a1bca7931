"""`assay tape`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags

if TYPE_CHECKING:
    from assay.evals.tapes.stored import Shelved

_paths = click.argument("paths", nargs=-1, type=click.Path(path_type=Path))


@click.group()
def tape() -> None:
    """List recordings, and make one the golden tape."""


@tape.command("list")
@_paths
@flags.as_json
def list_tapes(paths: tuple[Path, ...], as_json: bool) -> None:
    """List tapes, and mark those that are stale.

    PATHS are suites, tapes or folders; by default, this folder.
    """
    from assay.cli.common.console import print_report
    from assay.core.config import load_config
    from assay.core.threads import block_on
    from assay.core.views.text import one_line, table
    from assay.evals.tapes.stored import describe_tapes, find_tapes

    tapes = block_on(describe_tapes(find_tapes(paths or [Path()]), load_config()))
    rows = [
        [
            one_line(str(shelved.path)),
            "golden" if shelved.golden else "passing" if shelved.passed else "not passing",
            f"{shelved.calls:,}",
            f"{shelved.age_days} d",
            one_line(", ".join(shelved.digests)),
            _freshness(shelved),
        ]
        for shelved in tapes
    ]
    header = ("tape", "kind", "calls", "age", "models", "")
    lines = table(header, rows) if rows else ["No tapes. `assay run --record` makes one."]
    print_report({"tapes": tapes}, lines, as_json)


def _freshness(shelved: "Shelved") -> str:
    from assay.core.views.text import coloured, one_line

    if shelved.stale:
        return coloured("error", one_line(f"stale: {'; '.join(shelved.reasons)}"))
    return "digest not checked" if shelved.unchecked else ""


@tape.command()
@_paths
@flags.as_json
def promote(paths: tuple[Path, ...], as_json: bool) -> None:
    """Make a passing recording the tape that --replay plays."""
    from assay.cli.common.console import print_report
    from assay.core.views.text import one_line
    from assay.evals.tapes import stored as tape_shelf

    golden = tape_shelf.promote(paths or [Path()])
    print_report({"golden": golden}, [one_line(f"Wrote {path}.") for path in golden], as_json)
