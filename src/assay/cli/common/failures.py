"""What the user sees of a command that could not go on: one message, and an exit code."""

import errno
import os
import shlex
import sys
from contextlib import suppress

import click

from assay.core.errors import ADD_YES, AssayError, ExitCode, InputError

_OF_A_WRONG_PATH = {
    errno.ENOENT,
    errno.EACCES,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.ENAMETOOLONG,
    errno.ELOOP,
}
_FREE_SPACE = " Free some space, and run it again."
_REMEDIES = {
    errno.ENOSPC: _FREE_SPACE,
    errno.EDQUOT: _FREE_SPACE,
    errno.EMFILE: " Raise `ulimit -n`, or lower -j.",
}


def explain(error: BaseException) -> AssayError | None:
    """`error` in the user's terms, or None if it is a fault of Assay's own."""
    import sqlite3

    match error:
        case AssayError():
            return error
        case BaseExceptionGroup():
            explained = [explain(inner) for inner in error.exceptions]
            return explained[0] if all(explained) else None
        case OSError():
            return _explain_system_error(error)
        case sqlite3.OperationalError() if _is_of_the_surroundings(error):
            remedy = _FREE_SPACE if error.sqlite_errorcode == sqlite3.SQLITE_FULL else ""
            return AssayError(
                f"Cannot use a database in the state folder or TMPDIR: {error}.{remedy}"
            )
        case UnicodeEncodeError():
            near = ascii(error.object[max(0, error.start - 30) : error.end + 30])
            return InputError(f"{near} is not {error.encoding.upper()} text. Rename or retype it.")
        case RuntimeError() if str(error).startswith("Symlink loop"):  # Before Python 3.13.
            return InputError(f"{error}. Remove the link.")
        case OverflowError() if "SQLite INTEGER" in str(error):
            return InputError("A number is larger than 9e18, which is past any limit. Lower it.")
        case MemoryError():
            return AssayError("There is not enough memory. Close other programs, or lower -j.")
    return None


def _explain_system_error(error: OSError) -> AssayError:
    problem = error.strerror or str(error) or type(error).__name__
    subject = f"Cannot use {error.filename}: " if error.filename else ""
    kind = InputError if error.errno in _OF_A_WRONG_PATH else AssayError
    return kind(f"{subject}{problem.rstrip('.')}.{_REMEDIES.get(error.errno or 0, '')}")


def _is_of_the_surroundings(error: Exception) -> bool:
    """A mistake in a query raises the same class, under the plain code."""
    return getattr(error, "sqlite_errorname", "SQLITE_ERROR") != "SQLITE_ERROR"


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
