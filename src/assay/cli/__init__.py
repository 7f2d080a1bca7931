"""The `assay` command. Each command imports its package only when it is called."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from assay.cli.common.failures import drop_unwritable_output, print_error, print_input_warnings
from assay.cli.common.groups import ByQuestion
from assay.cli.common.streams import prepare_streams, restart_in_utf8
from assay.core.errors import ExitCode
from assay.core.failures import explain
from assay.core.garbage import collecting_seldom
from assay.core.version import VERSION

_QUESTIONS = {
    "Do my prompts and agents work on this model?": (
        "init:init",
        "run:run",
        "run:regrade",
        "history:runs",
        "history:show",
        "history:export",
        "report:report",
        "report:compare",
        "tape:tape",
    ),
    "Do they still work?": (
        "watch:watch",
        "watch:trend",
        "watch:baseline",
        "serve:serve",
        "watch:prune",
    ),
    "Can I trust this model with this role?": (
        "doctor:doctor",
        "models:models",
        "eval:eval",
        "status:status",
    ),
    "Can a small model finish a job without one wrong step being kept?": (
        "solve.commands:solve",
        "solve.commands:score",
        "agent:agent",
        "critique:critique",
        "skills:ask",
        "skills:precook",
    ),
    "What should my agent know before it starts, and where is the proof?": ("kb.group:kb",),
    "How do I set up my editor and shell?": ("setup:schema", "setup:completion"),
}


class _Assay(ByQuestion):
    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _without_tracebacks():  # --help and --version print from here.
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _without_tracebacks():
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        raise click.exceptions.Exit(ExitCode.INTERRUPTED) from None
    except BrokenPipeError:  # The reader has seen enough, as `head` does, and needs no message.
        raise click.exceptions.Exit(ExitCode.UNDECIDED) from None
    except Exception as error:
        if explained := explain(error):
            raise click.exceptions.Exit(print_error(explained)) from None
        raise


@click.group(
    cls=_Assay, questions=_QUESTIONS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(VERSION, prog_name="assay")
def assay() -> None:
    """Test the language models that you run yourself.

    A model's output is a proposal, and evidence decides. Start with `assay init`.
    """


def main() -> None:
    restart_in_utf8()
    prepare_streams()
    print_input_warnings()
    # A service manager's stop is an interruption like Ctrl-C: results are kept, children ended.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with collecting_seldom():
            assay(prog_name="assay")
    finally:
        drop_unwritable_output()
        gc.freeze()  # Spares the collections that Python makes as it exits.
