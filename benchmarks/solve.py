"""What drafting only after a rejection saves on a real model, and what the runtime itself costs."""

import argparse
import json
import re
import resource
import time
from pathlib import Path

from assay.core.config import load_config
from assay.runtime.session import Setup
from assay.solve import Options, Strategy, solve
from assay.solve.checkpoint import RESULT_FILE
from assay.solve.graph.generator import write_generated
from assay.solve.graph.scoring import score
from assay.solve.graph.task import GraphAudit
from assay.testing import Call, FakeServer
from benchmarks import console
from benchmarks.process import Command, run, scratch
from benchmarks.tools.assay import assay_command

PARTS = ("strategies", "runtime")
MODEL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
STRATEGIES: tuple[Strategy, ...] = ("escalate", "draft-first")
PUBLIC_CASES = 12
SPEED_UP = 2


def engine_seconds() -> float:
    """The embedded engine is a child process, and is counted once it has ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare_strategies(model: str, cases: int, corpus: Path | None) -> None:
    columns = ("Hops", "First try", "Chance", "Rejected", "Calls", "Generated tokens")
    console.table(model, "Strategy", *columns, "Engine CPU", "Time")
    seconds = []
    with scratch() as folder:
        task = GraphAudit(corpus or write_generated(folder, 1, PUBLIC_CASES, None).corpus)
        task.corpus.cases = dict(list(task.corpus.cases.items())[:cases])
        setup = Setup(config=load_config(folder), yes=True)
        for strategy in STRATEGIES:
            started, used = time.perf_counter(), engine_seconds()
            report = solve(task, folder / strategy, model, Options(strategy=strategy), setup)
            seconds.append(time.perf_counter() - started)
            if report.status != "complete":
                raise console.BenchmarkError(f"{strategy}: {report.status}. {report.detail}")
            console.row(
                strategy,
                str(len(report.state)),
                str(sum(report.first_tries.values())),
                f"{task.right_by_chance(report.first_tries):.1f}",
                str(report.total.rejected),
                str(report.total.calls),
                f"{report.total.generated_tokens:,}",
                f"{engine_seconds() - used:.0f} s",
                f"{seconds[-1]:.0f} s",
            )
    escalate, draft_first = seconds
    verdict = console.target(f"at least {SPEED_UP}x", draft_first >= SPEED_UP * escalate)
    print(f"\ndraft-first takes {console.ratio(draft_first, escalate)} as long; {verdict}")


def right_answer(call: Call) -> str:
    if patches := re.findall(r"\|rev=(\d+)\|next=([^|\n]+)", call.prompt):
        revision, following = max((int(revision), to) for revision, to in patches)
        return json.dumps({"rev": revision, "next": following})
    return json.dumps({"next": re.findall(r"base_next=([^|\n]+)", call.prompt)[0]})


def time_runtime() -> None:
    columns = ("Corpus", "Hops", "Time", "Per hop", "Peak memory", "Verifying it all again")
    console.table("The runtime, on a scripted model that answers at once", "Cases", *columns)
    for cases in (PUBLIC_CASES, 10 * PUBLIC_CASES, 100 * PUBLIC_CASES):
        with scratch() as folder, FakeServer(right_answer) as server:
            written = write_generated(folder, 1, cases, None)
            arguments = ("graph-audit", str(written.corpus), "-m", "openai:fake", "--dir", "job")
            plain = assay_command(folder, "solve", *arguments)
            command = Command(argv=plain.argv, env={**plain.env, **server.environment})
            cost, again = run(command, folder), run(command, folder)
            if not score(folder / "job" / RESULT_FILE, written.oracle).is_perfect:
                raise console.BenchmarkError("The result differs from the oracle.")
            console.row(
                f"{cases:,}",
                f"{written.corpus.stat().st_size / 1e6:.1f} MB",
                f"{len(server.calls):,}",
                f"{cost.seconds:.1f} s",
                f"{cost.seconds / len(server.calls) * 1000:.1f} ms",
                f"{cost.megabytes:.0f} MB",
                f"{again.seconds:.1f} s",
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.solve", description=__doc__)
    console.add_selection(parser, "--parts", PARTS)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--corpus", type=Path, help="instead of a generated one")
    parser.add_argument("--cases", type=console.positive, default=2, help="the first so many")
    options = parser.parse_args()
    print(console.hardware())
    if "strategies" in options.parts:
        compare_strategies(options.model, options.cases, options.corpus)
    if "runtime" in options.parts:
        time_runtime()


if __name__ == "__main__":
    console.entry_point(main)
