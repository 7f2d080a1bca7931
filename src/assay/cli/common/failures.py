"""What the user sees of a command that could not go on: one message, and an exit code."""

import os
import shlex
import sys
from contextlib import suppress

import click

from assay.core.errors import ADD_YES, AssayError, ExitCode


def print_error(error: AssayError) -> ExitCode:
    from assay.core.views.text import printable

    message = str(error)
    if message.endswith(ADD_YES):
        message += f"\n  assay {shlex.join(sys.argv[1:])} --yes"
    with suppress(OSError):  # Standard error may be on the same full disk.
        click.echo(f"{click.style('Error:', 'red', bold=True)} {printable(message)}", err=True)
    return error.exit_code


def drop_unwritable_output() -> None:
    """Else Python tries again as it exits, complains, and changes the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
