"""Flags that mean the same in every command."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from assay.core.errors import AssayError, InputError

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class _OutputFile(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-":
            self.fail("Name a file. A dash does not stand for standard output here.", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT_FILE = _OutputFile(dir_okay=False, writable=True, path_type=Path)

Flag = Callable[[Callable[..., Any]], Callable[..., Any]]


def count(*names: str, help: str, default: int | None = None, most: int | None = None) -> Flag:
    """A flag that takes a whole number from 1."""

    def whole_number(written: Any) -> int:  # click's own range is worded as `1<=x<=1024`.
        number: int = click.INT.convert(written, None, None)
        if not 1 <= number <= (most or number):
            upper = f"to {most:,}" if most else "up"
            raise click.BadParameter(f"Give a whole number from 1 {upper}.")
        return number

    return click.option(
        *names,
        type=whole_number,
        default=default,
        show_default=True,
        metavar="N",
        help=help,
    )


def limit(help: str, default: int | None = None) -> Flag:
    return count("--limit", "-n", help=help, default=default)


def time(name: str, *, help: str, default: str | None = None) -> Flag:
    """A flag that takes a time like 90s or 10m."""
    return click.option(
        name, type=duration, default=default, show_default=True, metavar="TIME", help=help
    )


def form(*choices: str) -> Flag:
    """The first choice is the default."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="Write it in this format.",
    )


def with_flags(command: Callable[..., None], flags: Sequence[Flag]) -> Callable[..., None]:
    """As if `flags` stood above `command`, in this order."""
    for flag in reversed(flags):
        command = flag(command)
    return command


def duration(written: str) -> float:
    from assay.core.files.scalars import as_seconds

    return as_seconds(written)


paths = click.argument("paths", nargs=-1, type=PATH)
required_paths = click.argument("paths", nargs=-1, required=True, type=PATH)
run_name = click.argument("run_name", metavar="[RUN]", required=False)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON document."
)
yes = click.option("--yes", "-y", is_flag=True, help="Download any missing model without asking.")
model = click.option(
    "--model",
    "-m",
    metavar="MODEL",
    help="Use this model: ollama:NAME, openai:NAME, local:REPO or an alias.",
)
only_model = click.option("--model", "-m", metavar="MODEL", help="Take only this model's samples.")
judge_model = click.option(
    "--judge-model",
    metavar="MODEL",
    help="Judge with this model instead of the one in the role `judge`.",
)
concurrency = count(
    "--concurrency",
    "-j",
    most=1024,
    help="Make this many calls at once. The default is as many as the server can serve.",
)
junit = click.option("--junit", type=OUTPUT_FILE, help="Also write JUnit XML to this file.")
html = click.option("--html", type=OUTPUT_FILE, help="Also write the report page to this file.")
by = click.option(
    "--by",
    multiple=True,
    metavar="VARIABLE",
    help="Also give the figures for each value of this variable.",
)
allow_offline = click.option(
    "--allow-offline",
    is_flag=True,
    help="Exit with 0 even if cases are skipped because no server answers.",
)
record = click.option(
    "--record",
    is_flag=True,
    help="Record the calls to a tape, which --replay can play with no model.",
)
replay = click.option(
    "--replay", is_flag=True, help="Take the answers from a tape, and call no model."
)
out = click.option("--out", "-o", type=OUTPUT_FILE, help="Write to this file.")
_tape = click.option(
    "--tape", type=OUTPUT_FILE, help="Use this file as the tape instead of one under tapes/."
)


_TIERS = click.Choice(["smoke", "stable", "live-flaky", "quarantined"])
_SELECTION = (
    click.option(
        "--model",
        "-m",
        multiple=True,
        metavar="MODEL",
        help="Use this model instead of those in the suites. Repeat it for several.",
    ),
    judge_model,
    count(
        "--repeats", most=100_000, help="Ask each case this many times, whatever its suite says."
    ),
    click.option(
        "--keyword",
        "-k",
        multiple=True,
        metavar="WORD",
        help="Run only the cases with this word in their SUITE/ID or a tag, in any letter case. "
        "`*` and `?` are wildcards. Repeat it to match any of several.",
    ),
    click.option("--tier", multiple=True, type=_TIERS, help="Run only the cases of this tier."),
    click.option("--include-quarantined", is_flag=True, help="Run quarantined cases too."),
    click.option(
        "--profile",
        metavar="NAME",
        help="Run only this group of suites: those whose key `profile` is NAME.",
    ),
    concurrency,
    yes,
)


def selection(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that choose what of the suites runs, named as in `RunOptions`."""
    return with_flags(command, _SELECTION)


def session_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags for calling models outside a suite, named as in `SessionFlags`."""

    @wraps(command)
    def observed(**arguments: Any) -> None:
        from assay.cli.common.console import Console, print_json

        try:
            command(observer=Console(), **arguments)
        except (AssayError, KeyboardInterrupt) as error:
            # Work that began and broke off is a result too. Bad input is none.
            if arguments["as_json"] and not isinstance(error, InputError):
                detail, cause = str(error) or "Interrupted.", getattr(error, "cause", None)
                print_json({"status": "error", "detail": detail, "cause": cause})
            raise

    return with_flags(observed, (yes, concurrency, record, replay, _tape))


def one_model(named: str | None, flagged: str | None) -> str | None:
    if named and flagged and named != flagged:
        raise click.UsageError("Name one model: as MODEL or with --model.")
    return named or flagged
