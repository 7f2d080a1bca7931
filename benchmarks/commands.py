"""What every command costs at a usual size, and at ten times that."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import click

from assay.cli import assay
from assay.testing import FakeServer
from benchmarks import console
from benchmarks.process import scratch
from benchmarks.scenarios import AREAS
from benchmarks.scenarios.model import MODELS, answer
from benchmarks.scenarios.project import Measured, Project, Scenario

SCALES = (1, 10)

_Sizes = tuple[Scenario, Measured, Measured]


def leaf_commands(group: click.Group = assay) -> Iterator[str]:
    context = click.Context(group)
    for name in group.list_commands(context):
        if isinstance(command := group.get_command(context, name), click.Group):
            yield from (f"{name} {leaf}" for leaf in leaf_commands(command))
        else:
            yield name


def require_a_scenario_for_each_command() -> None:
    scenarios = [scenario for area in AREAS for scenario in area]
    if missing := [c for c in leaf_commands() if not any(s.is_of(c) for s in scenarios)]:
        raise console.BenchmarkError(
            f"No scenario runs {', '.join(missing)}. Add one in benchmarks/scenarios/."
        )


def measure(scenarios: Sequence[Scenario], server: FakeServer, by_api: bool) -> Iterator[_Sizes]:
    """An area's scenarios share one project of each size, as a user's commands would."""
    with ExitStack() as stack:
        usual, large = (
            Project(stack.enter_context(scratch()), n, server, by_api=by_api) for n in SCALES
        )
        for scenario in scenarios:
            console.note(scenario.name)
            yield scenario, usual.measure(scenario), large.measure(scenario)


def print_table(results: list[_Sizes]) -> None:
    columns = ("Input", "Calls", "Seconds", "CPU seconds", "Peak MB", "Growth in time")
    console.table("Every command: usual size / ten times that", "Command", *columns)
    for scenario, usual, large in sorted(results, key=lambda sizes: -sizes[2].cost.seconds):
        console.row(
            f"`{scenario.name}`",
            scenario.describe(SCALES),
            f"{usual.calls:,} / {large.calls:,}" if large.calls else "",
            f"{usual.cost.seconds:.2f} / {large.cost.seconds:.2f}",
            f"{usual.cost.cpu_seconds:.2f} / {large.cost.cpu_seconds:.2f}",
            f"{usual.cost.megabytes:.0f} / {large.cost.megabytes:.0f}",
            console.ratio(large.cost.seconds, usual.cost.seconds),
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument(
        "--only", action="append", metavar="NAME", help="a command or a group, such as kb"
    )
    parser.add_argument("--api", action="store_true", help="call the Python functions instead")
    options = parser.parse_args()
    only = options.only
    require_a_scenario_for_each_command()
    for name in only or ():
        if not any(scenario.is_of(name) for area in AREAS for scenario in area):
            parser.error(f"There is no command {name!r}. Choose from {', '.join(leaf_commands())}.")

    print(f"Hardware: {console.hardware()}")
    results: list[_Sizes] = []
    try:
        with FakeServer(answer, models=MODELS) as server:
            for area in AREAS:
                chosen = [s for s in area if not only or any(map(s.is_of, only))]
                chosen = [s for s in chosen if s.call or not options.api]
                results += measure(chosen, server, options.api)
    finally:  # What was measured before a failure is still worth having.
        print_table(results)


if __name__ == "__main__":
    console.entry_point(main)
