"""Whether Assay stays light in every variant of a job, and as jobs and ledgers grow."""

import argparse
from dataclasses import dataclass, field, replace

from benchmarks import console
from benchmarks.jobs import Dialect, case_id, instant_job
from benchmarks.measure import (
    RUNS,
    RUNS_HELP,
    complete_instantly,
    own_cost,
    print_setup,
    typical,
    warm_up,
)
from benchmarks.process import Cost, run, scratch, seconds_to_first_byte
from benchmarks.server import SHORT_ANSWER, instant_server
from benchmarks.targets import FIRST_BYTE_SECONDS, HELP_SECONDS, LINEAR_TOLERANCE, cost_targets
from benchmarks.tools import Assay, AssayLibrary, Bare
from benchmarks.tools.assay import assay_command

CASES = 10_000
GROWTH = 10
LEDGER_REPEATS = 10
LONG_ANSWER = 50_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Variant:
    tool: Assay = field(default_factory=Assay)
    dialect: Dialect = "openai"
    answer_bytes: int = SHORT_ANSWER
    grows: bool = False


VARIANTS = {
    "inline": Variant(grows=True),
    "ollama": Variant(dialect="ollama"),
    "csv": Variant(tool=Assay(layout="csv"), grows=True),
    "jsonl": Variant(tool=Assay(layout="jsonl")),
    "templates": Variant(tool=Assay(layout="templates")),
    "50kb": Variant(answer_bytes=LONG_ANSWER),
    "50kb-ollama": Variant(dialect="ollama", answer_bytes=LONG_ANSWER),
    "api": Variant(tool=AssayLibrary()),
}
PARTS = ("help", "variants", "large")


class Comparison:
    """A table of Assay against the bare loop, printed a row at a time."""

    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.bare_seconds: dict[tuple[int, Dialect, int], float] = {}
        self.first_pace: dict[str, float] = {}
        columns = ("Time", "Per case", "Peak memory", "Bare loop", "Time over bare loop")
        console.table("Variants and sizes", "Variant", "Cases", *columns, "Targets")

    def add(self, name: str, size: int) -> None:
        variant = VARIANTS[name]
        job = instant_job(size, variant.dialect)
        warm_up(variant.tool, job)
        key = (size, variant.dialect, variant.answer_bytes)
        with instant_server(variant.answer_bytes) as url:
            if key not in self.bare_seconds:
                warm_up(Bare(), job)
                self.bare_seconds[key] = own_cost(Bare(), job, url, self.runs).seconds
            cost = own_cost(variant.tool, job, url, self.runs)

        bare, pace = self.bare_seconds[key], cost.seconds / size
        targets = cost_targets(size, cost, bare)
        if earlier := self.first_pace.get(name):
            targets.append(console.target("linear", pace <= LINEAR_TOLERANCE * earlier))
        self.first_pace.setdefault(name, pace)
        console.row(
            name,
            f"{size:,}",
            f"{cost.seconds:.2f} s",
            f"{pace * 1e6:,.0f} µs",
            f"{cost.megabytes:.0f} MB",
            f"{bare:.2f} s",
            console.ratio(cost.seconds, bare),
            "; ".join(targets),
        )


def print_latency(command: str, seconds: float, limit: float) -> None:
    verdict = console.target(f"under {limit * 1000:,.0f} ms", seconds < limit)
    console.row(f"`assay {command}`", f"{seconds * 1000:,.0f} ms", verdict)


def time_help(runs: int) -> None:
    console.table("Start-up", "Command", "Time", "Target")
    with scratch() as folder:

        def once() -> Cost:
            return run(assay_command(folder, "--help"), folder)

        once()
        print_latency("--help", typical(once, runs).seconds, HELP_SECONDS)


def time_ledger(cases: int) -> None:
    job = replace(instant_job(cases), repeats=LEDGER_REPEATS)
    console.note(f"Filling a ledger with {job.calls:,} samples")
    with instant_server() as url, scratch() as folder:
        cost = complete_instantly(Assay(layout="csv"), job, url, folder)
        title = (
            f"A ledger of {job.calls:,} samples, "
            f"filled in {cost.seconds:.0f} s and {cost.megabytes:.0f} MB of memory"
        )
        console.table(title, "Command", "Time to first byte", "Target")
        for arguments in (["runs"], ["show", case_id(cases // 2)], ["export"]):
            seconds = seconds_to_first_byte(assay_command(folder, *arguments), folder)
            print_latency(" ".join(arguments), seconds, FIRST_BYTE_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    console.add_selection(parser, "--parts", PARTS)
    console.add_selection(parser, "--variants", VARIANTS)
    parser.add_argument(
        "--cases",
        type=console.positive,
        default=CASES,
        help=f"cases in each variant; the large jobs and the ledger have {GROWTH} times as many",
    )
    parser.add_argument("--runs", type=console.positive, default=RUNS, help=RUNS_HELP)
    parser.add_argument(
        "--million", action="store_true", help="also fill a large ledger and time its readers"
    )
    options = parser.parse_args()

    large = options.cases * GROWTH
    rows = []
    if "variants" in options.parts:
        rows += [(name, options.cases) for name in options.variants]
    if "large" in options.parts:
        rows += [(name, large) for name in options.variants if VARIANTS[name].grows]

    print_setup([Assay(), Bare()])
    if "help" in options.parts:
        time_help(options.runs)
    if rows:
        comparison = Comparison(options.runs)
        for name, size in rows:
            comparison.add(name, size)
    if options.million:
        time_ledger(large)


if __name__ == "__main__":
    console.entry_point(main)
