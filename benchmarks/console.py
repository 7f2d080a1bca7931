"""The command line that the benchmarks share: figures on standard output, the rest on error."""

import argparse
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Collection
from pathlib import Path


class BenchmarkError(Exception):
    """A run did not do the whole job, so its timing would mean nothing."""


def entry_point(main: Callable[[], None]) -> None:
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"Benchmark failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def add_selection(parser: argparse.ArgumentParser, flag: str, names: Collection[str]) -> None:
    """Add a flag that picks some of `names`, all by default, and keeps them in their order."""

    def select(text: str) -> list[str]:
        chosen = set(text.split(","))
        if unknown := chosen.difference(names):
            raise argparse.ArgumentTypeError(
                f"unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(names)}"
            )
        return [name for name in names if name in chosen]

    parser.add_argument(
        flag, type=select, default=list(names), metavar="A,B", help=f"any of {', '.join(names)}"
    )


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number


def positives(text: str) -> list[int]:
    return [positive(part) for part in text.split(",")]


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def ratio(numerator: float | None, denominator: float | None) -> str:
    return f"{numerator / denominator:.2f}x" if numerator and denominator else ""


def target(goal: str, met: bool) -> str:
    return f"{goal}: {'met' if met else 'MISSED'}"


def hardware() -> str:
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{_processor()}, {os.cpu_count()} cores, {gibibytes:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def _processor() -> str:
    if sys.platform == "darwin":
        query = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(query, text=True).strip()
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return "Unnamed processor"
