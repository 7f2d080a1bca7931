"""The plugin's flags, as the runner takes them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from assay.api import suites
from assay.core.config import load_config
from assay.core.errors import AssayError
from assay.core.observer import Observer
from assay.core.views.text import printable
from assay.evals.running.options import Selection
from assay.runtime.session import Setup

_FLAGS = (
    *("model", "judge_model", "repeats", "tier", "include_quarantined", "profile"),
    *("record", "replay", "concurrency", "yes"),
)


class _Printer(Observer):
    def notice(self, text: str) -> None:
        print(printable(text), file=sys.stderr)


def read_flags(config: pytest.Config) -> tuple[Setup, Selection]:
    flags = {name: config.getoption(f"assay_{name}") for name in _FLAGS}
    project = load_config(config.invocation_params.dir)
    return suites.read_flags(flags, _Printer(), project)[:2]


def in_pytests_words(message: str) -> str:
    """Advice that names a flag of `assay run` names the plugin's instead."""
    for name in ("record", "replay", "model", "judge-model", "yes"):
        message = message.replace(f" --{name}", f" --assay-{name}")
    return printable(re.sub(r" `run --resume` [^.]*\.", "", message))


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except AssayError as error:
        raise pytest.fail.Exception(in_pytests_words(str(error)), pytrace=False) from None
