"""What the user sees of a command that could not go on: one message, and an exit code."""

import os
import shlex
import sys
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

import click

from assay.core.errors import ADD_YES, AssayError, ExitCode, InputWarning


def print_error(error: AssayError) -> ExitCode:
    from assay.core.views.text import printable

    message = str(error)
    if message.endswith(ADD_YES):
        message += f"\n  assay {shlex.join(sys.argv[1:])} --yes"
    with suppress(OSError):  # Standard error may be on the same full disk.
        click.echo(f"{click.style('Error:', 'red', bold=True)} {printable(message)}", err=True)
    return error.exit_code


@cache  # Python forgets what it has shown whenever a library changes the filters.
def _print_once(text: str) -> None:
    from assay.core.views.text import one_line

    click.echo(f"Warning: {one_line(text)}", err=True)


def print_input_warnings() -> None:
    """As plain lines, which no setting of Python's hides."""
    show = warnings.showwarning

    def show_plainly(message: Warning | str, *details: Any, **named: Any) -> None:
        if isinstance(message, InputWarning):
            _print_once(str(message))
        else:
            show(message, *details, **named)

    warnings.showwarning = show_plainly
    warnings.simplefilter("always", InputWarning)


def drop_unwritable_output() -> None:
    """Else Python tries again as it exits, complains, and changes the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
