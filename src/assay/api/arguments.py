"""What the public functions share: their checked arguments, and the flags of a session."""

import inspect
import os
import re
import sys
import typing
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, TypeVar, Union, Unpack

from assay.api.notebook import observer_or_default
from assay.core.config import load_config
from assay.core.encoding import shorten
from assay.core.errors import AssayError, InputError, likely_meant
from assay.core.failures import explain
from assay.core.files.scalars import as_seconds
from assay.core.observer import Observer

if TYPE_CHECKING:
    from assay.runtime.session import Setup

Function = TypeVar("Function", bound=Callable[..., Any])

PathLike = str | os.PathLike[str]
Texts = str | Sequence[str]
Duration = str | float | timedelta  # Like "90s" or "10m". A number counts seconds.
Count = Annotated[int, range(1, sys.maxsize)]
Concurrency = Annotated[int, range(1, 1025)]

_IN_WORDS = {str: "text", os.PathLike: "a path", bool: "True or False", float: "a number"}


class SessionFlags(TypedDict, total=False):
    """For work that calls models outside a suite."""

    observer: Observer | None
    yes: bool
    concurrency: Concurrency | None
    record: bool
    replay: bool
    tape: PathLike | None


def setup_of(flags: SessionFlags, knowledge: Path | None = None) -> "Setup":
    from assay.models.tapes.files import tape_mode
    from assay.runtime.session import Setup

    mode = tape_mode(flags.get("record", False), flags.get("replay", False))
    if (tape := flags.get("tape")) and not mode:
        raise InputError("--tape goes with --record or --replay.")
    return Setup(
        observer=observer_or_default(flags.get("observer")),
        config=load_config(),
        yes=flags.get("yes", False),
        concurrency=flags.get("concurrency"),
        tape_mode=mode,
        tape=Path(tape) if tape else None,
        knowledge=knowledge,
    )


def public(function: Function) -> Function:
    """Holds the arguments to their annotations, and explains the errors of the system."""
    signature = inspect.signature(function)
    names = [*signature.parameters]
    for parameter in signature.parameters.values():
        if typing.get_origin(parameter.annotation) is Unpack:
            names += typing.get_args(parameter.annotation)[0].__annotations__

    @contextmanager
    def guarded(arguments: tuple[Any, ...], options: dict[str, Any]) -> Iterator[None]:
        for name, value in signature.bind(*arguments, **options).arguments.items():
            _check_parameter(signature.parameters[name], value)
        with errors_explained(names):
            yield

    def blocking(*arguments: Any, **options: Any) -> Any:
        with guarded(arguments, options):
            return function(*arguments, **options)

    async def awaited(*arguments: Any, **options: Any) -> Any:
        with guarded(arguments, options):
            return await function(*arguments, **options)

    checked = awaited if inspect.iscoroutinefunction(function) else blocking
    return typing.cast(Function, wraps(function)(checked))


@contextmanager
def errors_explained(options: Collection[str]) -> Iterator[None]:
    """A full disk or the like becomes an AssayError, so that one `except` catches all."""
    try:
        yield
    except Exception as error:
        if (explained := explain(error)) is None:
            raise
        _note_options(explained, options)
        if explained is error:
            raise
        raise explained from error


def _note_options(error: AssayError, options: Collection[str]) -> None:
    """The message serves the command too, which prints no notes. A traceback does."""
    flags = dict.fromkeys(re.findall(r"--([a-z][a-z-]*)", str(error)))
    named = [f"--{f} is `{name}=`" for f in flags if (name := f.replace("-", "_")) in options]
    if named:
        error.add_note(f"In Python, {', '.join(named)}.")


def _check_parameter(parameter: inspect.Parameter, value: Any) -> None:
    hint = parameter.annotation
    if typing.get_origin(hint) is Unpack:
        check_flags(value, typing.get_args(hint)[0])
    elif hint is not parameter.empty:
        for each in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
            _check(parameter.name, each, hint)


def check_flags(flags: Mapping[str, object], kind: type) -> None:
    """`kind` is the TypedDict that they must fit. None stands for a flag that is not given."""
    hints = kind.__annotations__
    for name, value in flags.items():
        if name not in hints:
            raise InputError(f"There is no option {name!r}. {likely_meant(name, hints)}")
        if value is not None:
            _check(name, value, hints[name])


def _check(name: str, value: object, hint: object) -> None:
    if wanted := _wanted(value, hint):
        raise InputError(f"`{name}` takes {wanted}, and not {shorten(repr(value), 60)}.")


def _wanted(value: Any, hint: Any) -> str | None:
    """What `hint` stands for, in words, unless `value` is that."""
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Union, UnionType):
        each = [_wanted(value, part) or "" for part in parts]
        fits, words = not all(each), " or ".join(one for one in each if one != "None")
    elif kind is Literal:
        fits, words = value in parts, f"one of {', '.join(parts)}"
    elif kind is Annotated:
        within = parts[1]
        fits = type(value) is int and value in within
        words = f"a whole number of at least {within.start}"
        words += f" and at most {within[-1]:,}" if within.stop < sys.maxsize else ""
    elif kind is Sequence:
        fits = isinstance(value, list | tuple) and not any(_wanted(v, parts[0]) for v in value)
        words = f"a list, each {_wanted(..., parts[0])}"
    elif kind is typing.TextIO:
        fits, words = hasattr(value, "write"), "an open file"
    else:
        fits = isinstance(value, int | float if kind is float else kind)
        words = "None" if kind is NoneType else _IN_WORDS.get(kind, kind.__name__)
    return None if fits else words


def several(given: Texts) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def seconds(given: Duration) -> float:
    try:
        return as_seconds(given.total_seconds() if isinstance(given, timedelta) else given)
    except ValueError as error:
        raise InputError(str(error)) from None


def existing_folder(given: PathLike) -> Path:
    if given == "" or not Path(given).is_dir():  # An empty name would be the current folder.
        raise InputError(f"There is no folder {os.fspath(given)!r}.")
    return Path(given)


def project_name(name: str | None) -> str | None:
    # An unset variable gives an empty name, which must not turn private text global.
    if name is not None and (not name.strip() or not name.isprintable() or set(name) & {":", ","}):
        raise InputError("Give the project's name alone, as in --project payroll.")
    return name and name.strip()
