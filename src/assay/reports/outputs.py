"""Writing a report or an export to a path that the user names."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TextIO

from assay.core.config import load_config
from assay.core.errors import InputError
from assay.core.files.place import expand_home
from assay.core.files.text import read_text
from assay.core.files.writing import real_path, refuse_overwrite, replacing
from assay.evals.formats.discovery import candidates, is_suite_file
from assay.ledger.database import Ledger
from assay.ledger.runs import recent_runs

# How each form begins. The ledger cannot tell, since it may be newer than the last report.
_PAGE = r"<!doctype html>.*<title>Assay report</title>"
_JUNIT = r"<\?xml[^>]*>\s*<testsuites name=\"RUN\""
_MARKDOWN = r"# [^\n]*\s+Run RUN, started "
_CSV = r"\ufeff?run,suite,id,prompt,model,repeat,outcome,"
_JSON = r"\{\"run\":\"RUN\",\"s(?:uite|amples)\":"
_PROMPTFOO = r"(?:\{\s*\"evalId\"|evalId):"
_FORMS = (_PAGE, _JUNIT, _MARKDOWN, _CSV, _JSON, _PROMPTFOO)
_OUTPUT = "|".join(_FORMS).replace("RUN", r"[-\\0-9a-f]{20,30}")

_NAMED_FILE = re.compile(
    r"""(?:\b(?:cases|file|tests)["']?:\s*+["']?+(?!file:|//)|file://)([^\n"',{}\]#]{1,1000})"""
)
_ADVICE = "Give the output another name, or move that file away."


def open_output(path: Path) -> AbstractContextManager[TextIO]:
    check_outputs([path])
    return replacing(path)


def check_outputs(paths: Sequence[Path], suites: Sequence[Path] = ()) -> None:
    """Only an earlier output may be replaced, and not one that a suite has come to read."""
    for path in paths:
        refuse_overwrite(path, _ADVICE, own=_OUTPUT)
        for suite in _known_suites(path, suites) if real_path(path).is_file() else ():
            if _reads(suite, path):
                raise InputError(f"{path} would be overwritten, and {suite} reads it. {_ADVICE}")
    if len({*map(real_path, paths)}) < len(paths) and not paths[0].is_char_device():
        raise InputError(f"Two outputs would go to {paths[0]}. Give each its own name.")


def _known_suites(output: Path, given: Iterable[Path]) -> Iterator[Path]:
    config = load_config()
    with Ledger(config.state_dir, create=False) as ledger:
        paths = {*given, *(Path(path) for run in recent_runs(ledger) for path in run.paths)}
    if output.suffix.lower() not in (".html", ".xml"):  # Not worth a search on every run.
        paths.add(config.root)
    for path in sorted(paths):
        with suppress(OSError):
            yield from candidates(path) if path.is_dir() else [path]


def _reads(suite: Path, output: Path) -> bool:
    """By its text, since a suite that no longer loads still has its inputs."""
    try:
        text = read_text(suite) if suite.is_file() and is_suite_file(suite) else ""
    except InputError:
        return False
    for name in {str(expand_home(name.strip())) for name in _NAMED_FILE.findall(text)}:
        for found in (name, *glob.iglob(name, root_dir=suite.parent)):  # noqa: PTH207
            with suppress(OSError):
                if output.resolve().samefile(suite.parent / found):
                    return True
    return False
