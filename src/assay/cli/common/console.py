"""Talking to the user: results on standard output, all else on standard error."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import click

from assay.core.encoding import to_json_text
from assay.core.observer import Advance, Observer, Unit
from assay.core.views.blocks import Block
from assay.core.views.terminal import as_terminal
from assay.core.views.text import amount_of, duration, one_line

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 5.0


def print_view(view: Iterable[Block], out: TextIO | None = None) -> None:
    for line in as_terminal(view):
        click.echo(line, out)


def print_json(document: object) -> None:
    click.echo(to_json_text(document))


class Console(Observer):
    def __init__(self) -> None:
        self.run: str | None = None
        self._bar: Progress | None = None

    def began(self, run: str) -> None:
        self.run = run

    def notice(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(one_line(text), markup=False, highlight=False, emoji=False)
        else:
            click.echo(one_line(text), err=True)

    def confirm(self, question: str) -> bool | None:
        if not _is_attended():
            return None
        if self._bar:
            self._bar.stop()
        try:
            click.echo(f"{one_line(question)} [y/N] ", nl=False, err=True)
            return _read_line().strip().lower() in ("y", "yes")
        finally:
            if self._bar:
                self._bar.start()

    def choose(self, question: str, answers: Sequence[str], about: Sequence[str]) -> str | None:
        if not _is_attended():
            return None
        for line in about:
            self.notice(line)
        offered = ", ".join(f"[{answer[0]}]{answer[1:]}" for answer in answers)
        while True:
            click.echo(f"{one_line(question)} {offered}: ", nl=False, err=True)
            if not (typed := _read_line()):
                return None
            for answer in answers:
                if typed.strip().lower() in (answer, answer[0]):
                    return answer

    @contextmanager
    def progress(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield _PlainProgress(one_line(label), total, unit).advance
            return
        outer = self._bar
        bar = self._bar = outer or _make_bar()
        task = bar.add_task(one_line(label), total=total, amount=amount_of(0, total, unit))
        done = 0

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            bar.update(task, completed=done, amount=amount_of(done, total, unit))

        bar.start()
        try:
            yield advance
        finally:
            bar.remove_task(task)
            if not outer:
                bar.stop()
                self._bar = None


def _is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _read_line() -> str:
    """Reads past Python's buffer, whose lock would block an exit while a thread waits here."""
    return os.read(sys.stdin.fileno(), 1024).decode(errors="replace")


def _make_bar() -> "Progress":
    from rich.console import Console as RichConsole
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeRemainingColumn

    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[amount]}"),
        TimeRemainingColumn(compact=True),
        console=RichConsole(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
        speed_estimate_period=600,
    )


class _PlainProgress:
    """A line now and then, for logs."""

    def __init__(self, label: str, total: int, unit: Unit) -> None:
        self._label, self._total, self._unit = label, total, unit
        self._done = 0
        self._started = self._last_line = time.monotonic()

    def advance(self, amount: int) -> None:
        self._done += amount
        now = time.monotonic()
        if now - self._last_line < _SECONDS_BETWEEN_LINES or not 0 < self._done < self._total:
            return
        self._last_line = now
        left = (now - self._started) / self._done * (self._total - self._done)
        amount_done = amount_of(self._done, self._total, self._unit)
        click.echo(f"{self._label}: {amount_done}, about {duration(left)} left", err=True)
