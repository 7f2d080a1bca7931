"""How long a context manifest takes in a large knowledge base."""

import argparse
import json
import random
import time
from itertools import accumulate, product
from pathlib import Path
from statistics import median

from assay.core.config import Config
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from benchmarks import console
from benchmarks.process import run, scratch
from benchmarks.tools.assay import assay_command

QUERY_SECONDS = 0.010
COMMAND_SECONDS = 0.3
PROJECTS = 10
QUERIES = 200
EDITS = 9

COMMON = (
    "service request user data error client cache token session database query retry timeout "
    "queue worker schema index deploy migration config key event payment invoice log metric"
)


class Prose:
    """Seeded text in which a word's frequency falls with its rank, as in a real language."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
        coined = ["".join(parts) for parts in product(syllables, repeat=3)]
        self.words = COMMON.split() + self.random.sample(coined, 20_000)
        # Function words, which are not indexed, would take the first ranks.
        self.weights = list(accumulate(1 / (rank + 30) for rank in range(len(self.words))))

    def text(self, words: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=words))


def write_pages(folder: Path, count: int, prose: Prose) -> list[tuple[str, str]]:
    """Returns each page's id and title."""
    pages = []
    for number in range(count):
        kind = ("claim", "claim", "pattern", "decision", "anti-pattern")[number % 5]
        scope = prose.random.choice(["global", f"project:p{prose.random.randrange(PROJECTS)}"])
        triggers = f"triggers: [{prose.text(2)}]\n" if number % 10 == 3 else ""
        title = prose.text(7)
        path = folder / f"part-{number % 50}" / f"page-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"---\nid: page-{number}\ntype: {kind}\nscope: {scope}\nstatus: active\n{triggers}---\n"
            f"# {title}\n\n{prose.text(prose.random.randint(10, 80))}\n"
        )
        pages.append((f"page-{number}", title))
    return pages


def query_seconds(folder: Path, tasks: list[str]) -> list[float]:
    """From the task to the finished text, on an open index."""
    seconds = []
    with open_index(KnowledgeBase(Config(root=folder))) as index:
        for task in tasks:
            start = time.perf_counter()
            manifest = manifest_from(index, task, Audience(project="p0"))
            seconds.append(time.perf_counter() - start)
            if not manifest.selected and not manifest.excluded:
                raise console.BenchmarkError(f"No page was found for {task!r}.")
    return sorted(seconds)


def command_seconds(folder: Path, task: str, expected: str | None = None) -> float:
    cost = run(assay_command(folder, "kb", "context", task, "--project", "p0", "--json"), folder)
    if expected and expected not in json.loads((folder / "stdout").read_text())["text"]:
        raise console.BenchmarkError(f"The manifest lacks {expected!r}.")
    return cost.seconds


def after_an_edit(folder: Path, task: str, number: int) -> float:
    note = f"Edit number {number}."
    (folder / "knowledge" / "part-0" / "page-0.md").write_text(
        f"---\nid: page-0\ntype: decision\nscope: project:p0\nstatus: active\n---\n"
        f"# {task}\n{note}\n"
    )
    return command_seconds(folder, task, note)


def report(name: str, seconds: float, target: float | None = None) -> None:
    goal = console.target(f"{target * 1000:.0f} ms", seconds <= target) if target else ""
    console.row(name, f"{seconds * 1000:,.1f} ms", goal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=console.positive, default=10_000)
    count = parser.parse_args().pages
    print(f"Hardware: {console.hardware()}")
    prose = Prose()
    with scratch() as folder:
        pages = write_pages(folder / "knowledge", count, prose)
        titles = [title.split() for _, title in prose.random.choices(pages, k=QUERIES)]
        tasks = [f"Change the {' '.join(words[:4])} for {prose.text(2)}" for words in titles]
        console.table(f"A manifest among {count:,} pages", "Measure", "Time", "Target")
        report("First command, which builds the index", command_seconds(folder, tasks[0]))
        unchanged = [command_seconds(folder, task) for task in tasks[:EDITS]]
        report("Command, nothing changed", median(unchanged), COMMAND_SECONDS)
        edited = [after_an_edit(folder, task, n) for n, task in enumerate(tasks[:EDITS])]
        report("Command, after a page is edited", median(edited), COMMAND_SECONDS)
        queries = query_seconds(folder, tasks)
        report("Query, median", median(queries), QUERY_SECONDS)
        report("Query, 95th percentile", queries[len(queries) * 95 // 100], QUERY_SECONDS)
        commonest = query_seconds(folder, [" ".join(COMMON.split()[:6])] * EDITS)
        report("Query of the six commonest words", median(commonest), QUERY_SECONDS)


if __name__ == "__main__":
    console.entry_point(main)
