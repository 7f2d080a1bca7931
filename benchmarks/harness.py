"""What each tool itself costs: whole processes, against a server that answers at once."""

import argparse
from collections.abc import Mapping

from benchmarks import console
from benchmarks.jobs import CONCURRENCY, instant_job
from benchmarks.measure import RUNS, RUNS_HELP, own_cost, print_setup, warm_up
from benchmarks.process import Cost
from benchmarks.server import instant_server
from benchmarks.targets import LEAD_OVER_PEERS, cost_targets
from benchmarks.tools import Assay, Bare, Inspect, Promptfoo, PydanticEvals, Tool

PEERS: dict[str, Tool] = {
    "promptfoo": Promptfoo(),
    "pydantic-evals": PydanticEvals(),
    "inspect": Inspect(),
}
TOOLS: dict[str, Tool] = {"bare": Bare(), **PEERS, "assay": Assay()}

# Inspect is the slowest peer by far, so minutes spent on it here would change no ratio.
INSPECT_SKIPPED_FROM = 10_000


def print_rows(size: int, costs: Mapping[str, Cost]) -> None:
    fastest_peer = min((costs[name].seconds for name in PEERS if name in costs), default=None)
    bare = costs["bare"].seconds if "bare" in costs else None
    for name, cost in costs.items():
        console.row(
            f"{size:,}",
            name,
            f"{cost.seconds:.2f} s",
            f"{cost.megabytes:.0f} MB",
            console.ratio(fastest_peer, cost.seconds),
            console.ratio(cost.seconds, bare),
            "; ".join(targets(size, cost, fastest_peer, bare)) if name == "assay" else "",
        )


def targets(size: int, cost: Cost, fastest_peer: float | None, bare: float | None) -> list[str]:
    results = cost_targets(size, cost, bare)
    if fastest_peer and (lead := LEAD_OVER_PEERS.get(size)):
        met = fastest_peer >= lead * cost.seconds
        results.insert(0, console.target(f"{lead}x the fastest peer", met))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.harness", description=__doc__)
    console.add_selection(parser, "--tools", TOOLS)
    parser.add_argument(
        "--sizes", type=console.positives, default=list(LEAD_OVER_PEERS), metavar="N,N"
    )
    parser.add_argument("--dialect", choices=["openai", "ollama"], default="openai")
    parser.add_argument("--runs", type=console.positive, default=RUNS, help=RUNS_HELP)
    options = parser.parse_args()

    print_setup(TOOLS[name] for name in options.tools)
    for name in options.tools:
        warm_up(TOOLS[name], instant_job(1, options.dialect))

    title = f"Harness cost: {options.dialect} dialect, {CONCURRENCY} calls at a time"
    ratios = ("Speed over fastest peer", "Time over bare loop")
    console.table(title, "Cases", "Tool", "Time", "Peak memory", *ratios, "Targets")
    with instant_server() as url:
        for size in options.sizes:
            job = instant_job(size, options.dialect)
            costs = {
                name: own_cost(TOOLS[name], job, url, options.runs)
                for name in options.tools
                if name != "inspect" or size < INSPECT_SKIPPED_FROM
            }
            print_rows(size, costs)


if __name__ == "__main__":
    console.entry_point(main)
