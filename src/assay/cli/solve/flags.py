"""What the tasks of `assay solve` share: their flags, and the run that follows them."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, print_output

if TYPE_CHECKING:
    from assay.api.jobs import SolveJob
    from assay.core.views.blocks import Block

JobAndView = tuple["SolveJob[Any]", Callable[[Any], Iterable["Block"]]]

_STRATEGIES = click.Choice(["escalate", "draft-first", "direct", "monolith"])
# Named as in `JobFlags`, but for --check-only.
_OF_THE_JOB = (
    click.option("--dir", type=flags.FOLDER, help="The folder for the checkpoint and the result."),
    click.option(
        "--check-only", is_flag=True, help="Check the inputs and the server, and solve nothing."
    ),
    click.option(
        "--strategy",
        type=_STRATEGIES,
        help="When the model drafts before it answers. By default, after a rejection.",
    ),
    flags.count(
        "--max-rounds",
        help="Pause after this many rounds. In a round, each pending step gets one try.",
    ),
    flags.count("--token-budget", help="Pause after generating this many tokens."),
    flags.time("--time-budget", help="Pause after this long, like 90s or 10m."),
    flags.count(
        "--max-tries",
        help="Give up on a step after N rejections: by default 20, or 4 in an extraction.",
    ),
    flags.count("--draft-tokens", help="The most tokens that a draft may take."),
    click.option(
        "--escalate-to", metavar="MODEL", help="Give the hard steps to this bigger model."
    ),
    flags.count(
        "--escalate-after",
        help="Give a step to the bigger model after N rejections. By default, 3.",
    ),
)


def finish(output: Output, as_json: bool) -> None:
    from assay.cli.common.console import print_view

    if as_json and output.exit_code:
        print_view(output.view, sys.stderr)
    print_output(output, as_json)


def runs_job(command: Callable[..., JobAndView]) -> Callable[..., None]:
    """Adds the flags that all tasks share, and checks or runs the job that `command` prepares."""

    @wraps(command)
    def running(check_only: bool, as_json: bool, **arguments: Any) -> None:
        from assay.solve.view import preflight_view

        job, view = command(**arguments)
        result, view = (job.check(), preflight_view) if check_only else (job.run(), view)
        finish(Output(result.document(), view(result), result.exit_code), as_json)

    return flags.with_flags(
        running, (flags.model, *_OF_THE_JOB, flags.session_options, flags.as_json)
    )
