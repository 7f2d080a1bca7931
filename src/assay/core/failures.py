"""Errors of the system, such as a full disk, in the user's terms."""

import errno

from assay.core.errors import AssayError, InputError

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
