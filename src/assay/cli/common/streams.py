"""Names, arguments and output in UTF-8, whatever the locale."""

import codecs
import io
import locale
import os
import sys
from contextlib import suppress
from pathlib import Path


def restart_in_utf8() -> None:
    """Python settles the encoding of file names as it starts, so only a new start changes it."""
    if sys.getfilesystemencoding() == "utf-8":
        return
    # With a name that is not UTF-8, this user's names really are in the locale's encoding.
    with suppress(UnicodeDecodeError, OSError):
        for name in (str(Path.cwd()), *sys.argv):
            os.fsencode(name).decode()
        arguments = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONUTF8": "1"})


def _encoding_of_a_terminal() -> str:
    """The C locale says ASCII, but says nothing of the terminal."""
    named = locale.getencoding() if os.name == "posix" else "utf-8"
    return "utf-8" if codecs.lookup(named).name == "ascii" else named


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = _encoding_of_a_terminal() if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", write_through=False)
