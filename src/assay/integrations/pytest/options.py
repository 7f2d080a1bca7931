"""The plugin's flags, as the runner takes them."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import pytest

from assay.api.wiring import make_runner
from assay.core.config import load_config
from assay.core.errors import AssayError, InputError
from assay.core.observer import Observer
from assay.core.views.text import printable
from assay.evals.running.options import Conduct, Selection
from assay.evals.running.runner import Runner
from assay.models.tapes.files import tape_mode


class _Printer(Observer):
    def notice(self, text: str) -> None:
        print(printable(text), file=sys.stderr)


def read_flags(config: pytest.Config) -> tuple[Runner, Selection]:
    flag = config.getoption
    fields = {
        "models": tuple(dict.fromkeys(flag("assay_model") or ())),
        "tiers": flag("assay_tier") or (),
        "tape": tape_mode(flag("assay_record"), flag("assay_replay")),
    }
    for name in ("judge_model", "repeats", "profile", "include_quarantined", "concurrency", "yes"):
        fields[name] = flag(f"assay_{name}")
    try:
        selection, conduct = msgspec.convert(fields, Selection), msgspec.convert(fields, Conduct)
    except msgspec.ValidationError as error:
        raise InputError(f"Bad --assay flag: {error}.") from None
    return make_runner(conduct, _Printer(), load_config(config.invocation_params.dir)), selection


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
