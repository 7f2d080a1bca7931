"""What reading a config has to tell its user: every mistake at once, and what was passed over."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from assay.core.errors import InputError
from assay.core.files.place import Place

_MOST_SHOWN = 40
_OF_A_TEST = " (For the test at "


@dataclass
class Remarks:
    """Each is told once, at the first place that has it."""

    problems: dict[str, str] = field(default_factory=dict)
    notices: dict[str, Place] = field(default_factory=dict)

    def warnings(self) -> list[str]:
        return [f"{place}: {text}" for text, place in self.notices.items()]


_current: ContextVar[Remarks] = ContextVar("remarks")


@contextmanager
def gathering() -> Iterator[Remarks]:
    """Ends by raising one InputError for all the problems that were met within."""
    token = _current.set(remarks := Remarks())
    try:
        with going_on():
            yield remarks
    finally:
        _current.reset(token)
    if len(problems := list(remarks.problems.values())) == 1:
        raise InputError(problems[0])
    if problems:
        more = len(problems) - _MOST_SHOWN
        lines = problems[:_MOST_SHOWN] + [f"And {more} more."] * (more > 0)
        raise InputError("\n  ".join([f"{len(problems)} things stop this config:", *lines]))


@contextmanager
def going_on(test: Place | None = None) -> Iterator[None]:
    """Keep an InputError for the end, and go on after the block."""
    try:
        yield
    except InputError as error:
        refuse(error, test)


def refuse(error: InputError, test: Place | None = None) -> None:
    problems, key = _current.get().problems, str(error).partition(": ")[2] or str(error)
    if key not in problems:
        problems[key] = f"{error}{_OF_A_TEST}{test}.)" if test else str(error)


def notice(text: str, place: Place) -> None:
    _current.get().notices.setdefault(text, place)
