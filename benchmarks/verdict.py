"""Time to a verdict on real models, served by the Ollama at $OLLAMA_HOST."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass, replace

import assay
from benchmarks import console, ollama
from benchmarks.jobs import Job
from benchmarks.measure import complete, print_setup, warm_up
from benchmarks.process import scratch
from benchmarks.real_jobs import EMBEDDED, MATRIX, MODELS, PLAIN
from benchmarks.targets import MATRIX_LEAD, RIGHT_ORDER_RATIO
from benchmarks.tools import Assay, Bare, Inspect, Promptfoo, PydanticEvals, Tool

CONTESTANTS: dict[str, tuple[Tool, str]] = {
    "bare": (Bare(), "the right order, by hand"),
    "assay": (Assay(), "defaults"),
    "assay-embedded": (Assay(references=EMBEDDED), "`local:` models, tuned if this machine is"),
    "promptfoo": (Promptfoo(), "defaults"),
    "inspect": (Inspect(), "defaults"),
    "pydantic-evals": (PydanticEvals(), "defaults"),
    "promptfoo-best": (Promptfoo(hand_ordered=True), "`-j 1`, tests reordered by hand"),
    "inspect-best": (Inspect(serial=True), "`--max-tasks 1 --max-connections 1`"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Race:
    job: Job
    rivals: tuple[str, ...]  # The peers at their defaults, which the target is set against
    tuned: tuple[str, ...] = ()
    lead: int
    right_order_ratio: float | None = None

    def admits(self, name: str) -> bool:
        return name in ("bare", "assay", "assay-embedded", *self.rivals, *self.tuned)


RACES = {
    "matrix": Race(
        job=MATRIX,
        rivals=("promptfoo", "inspect"),
        tuned=("promptfoo-best", "inspect-best"),
        lead=MATRIX_LEAD,
        right_order_ratio=RIGHT_ORDER_RATIO,
    ),
    "plain": Race(job=PLAIN, rivals=("promptfoo", "inspect", "pydantic-evals"), lead=1),
}


def run_race(title: str, job: Job, names: list[str], url: str) -> dict[str, float]:
    shape = f"{len(job.models)} x {len(job.prefixes)} x {len(job.questions)}"
    heading = f"{title.capitalize()}: {shape} (models x prompts x cases)"
    ratios = ("Time over the right order", "Time over Assay")
    console.table(heading, "Contestant", "Settings", "Time", *ratios)
    times: dict[str, float] = {}
    for name in names:
        tool, settings = CONTESTANTS[name]
        warm_up(Assay() if isinstance(tool, Assay) else tool, job)
        ollama.unload(url, MODELS)
        with scratch() as folder:
            times[name] = complete(tool, job, url, folder, must_pass=False).seconds
        console.row(
            name,
            settings,
            f"{times[name]:.1f} s",
            console.ratio(times[name], times.get("bare")),
            console.ratio(times[name], times.get("assay")),
        )
    return times


def print_targets(race: Race, times: Mapping[str, float]) -> None:
    if "assay" not in times:
        return
    print()
    if rivals := [name for name in race.rivals if name in times]:
        fastest = min(rivals, key=times.__getitem__)
        lead = times[fastest] / times["assay"]
        goal = f"At least {race.lead}x as fast as {fastest} at its defaults ({lead:.2f}x)"
        print(f"- {console.target(goal, lead >= race.lead)}")
    if race.right_order_ratio and "bare" in times:
        ratio = times["assay"] / times["bare"]
        goal = f"Within {race.right_order_ratio}x the right order ({ratio:.2f}x)"
        print(f"- {console.target(goal, ratio <= race.right_order_ratio)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdict", description=__doc__)
    console.add_selection(parser, "--jobs", RACES)
    console.add_selection(parser, "--tools", CONTESTANTS)
    parser.add_argument("--cases", type=console.positive, help="use only this many cases")
    options = parser.parse_args()

    url = ollama.address()
    ollama.prepare(url, MODELS)
    if "assay-embedded" in options.tools:
        assay.ensure_models(*EMBEDDED.values(), yes=True)
    print_setup(CONTESTANTS[name][0] for name in options.tools)
    print(f"\nServer: Ollama {ollama.version(url)}")
    for title in options.jobs:
        race = RACES[title]
        job = replace(race.job, questions=race.job.questions[: options.cases])
        if names := [name for name in options.tools if race.admits(name)]:
            print_targets(race, run_race(title, job, names, url))
    ollama.unload(url, MODELS)


if __name__ == "__main__":
    console.entry_point(main)
