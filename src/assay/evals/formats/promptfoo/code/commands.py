"""A command line in a config, after `exec:`."""

import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.files.place import Place
from assay.evals.formats.promptfoo.code.scripts import SECONDS
from assay.evals.formats.promptfoo.config.javascript import stringify

PREFIX = "exec:"
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def words_of(written: str, place: Place) -> tuple[str, ...]:
    try:
        program, *arguments = shlex.split(written.removeprefix(PREFIX))
    except ValueError:
        raise place.error("`exec:` takes a command, with its quotes closed.") from None
    return (program, *arguments)


def plain_text(printed: str) -> str:
    return _COLOUR.sub("", printed.strip())


class PromptCommand(Struct, frozen=True):
    """A program that is given a test as JSON, in its last argument, and prints the prompt."""

    argv: tuple[str, ...]
    folder: Path

    def value(self, place: Place, context: dict[str, Any]) -> str:
        try:
            done = subprocess.run(
                [*self.argv, stringify(context)],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            problem = f"it ran for more than {SECONDS} s"
        except (OSError, ValueError) as error:
            problem = str(error)
        else:
            if not done.returncode and done.stdout.strip():
                return plain_text(done.stdout)
            last_words = shorten(done.stderr.strip().rpartition("\n")[2]) or "it printed nothing"
            problem = f"exit code {done.returncode}: {last_words}"
        raise place.error(f"`{shlex.join(self.argv)}` gave no prompt: {problem}.")
