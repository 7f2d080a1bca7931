"""How long a context manifest takes in a large knowledge base."""

import argparse
import json
import random
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, product
from pathlib import Path
from statistics import median

import numpy as np

from assay.core.observer import Observer
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.models.embeddings import Embedder, Vectors
from assay.models.engine.cache import cache_folder
from assay.models.retrieval.obtaining import offer_retrieval_model
from assay.qualify.bases import ScratchConfig
from benchmarks import console
from benchmarks.drivers.mcp_client import ask, greet
from benchmarks.process import Command, run, scratch
from benchmarks.tools.assay import assay_command

SERVER_SECONDS = 0.030
COMMAND_SECONDS = 0.6
PROJECTS = 10
QUERIES = 200
EDITS = 9
EMBEDDED = 128  # Pages. All of 10,000 would take minutes.

COMMON = (
    "service request user data error client cache token session database query retry timeout "
    "queue worker schema index deploy migration config key event payment invoice log metric"
)


class Prose:
    """Seeded text in which a word's frequency falls with its rank, as in a real language."""

    def __init__(self, words: list[str] | None = None) -> None:
        self.random = random.Random(0)
        syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
        coined = ["".join(parts) for parts in product(syllables, repeat=3)]
        self.words = COMMON.split() + (words or self.random.sample(coined, 20_000))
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


def english() -> list[str]:
    """The manual's words. A coined word is several tokens, and would slow the model unfairly."""
    manual = " ".join(
        p.read_text("utf-8") for p in (Path(__file__).parents[1] / "docs").glob("*.md")
    )
    words = sorted(set(re.findall(r"\b[a-z]{4,12}\b", manual)))
    return random.Random(0).sample(words, len(words))


class Sampler(Embedder):
    """Embeds the first pages. Each later one gets a blend of two, which is as slow to compare."""

    def __init__(self, real: Embedder) -> None:
        self.identity, self.dimensions = real.identity, real.dimensions
        self._real, self._random = real, np.random.default_rng(0)
        self.rows: list[Vectors] = []
        self.seconds = 0.0

    def embed(self, texts: Sequence[str]) -> Vectors:
        if len(self.rows) >= EMBEDDED:
            return np.asarray(self._random.choice(self.rows, (2, len(texts))).sum(axis=0))
        start, rows = time.perf_counter(), self._real.embed(texts)
        self.seconds += time.perf_counter() - start
        self.rows += list(rows)
        return rows


def seconds_to_embed_a_page(folder: Path) -> float:
    """Leaves a vector for every page."""
    with open_index(KnowledgeBase(ScratchConfig(folder, state=folder / "state"))) as index:
        if not index.embedder:
            raise console.BenchmarkError("The embedding model is needed. Unset ASSAY_RETRIEVAL.")
        index.embedder = sampler = Sampler(index.embedder)
        assert len(index.vectors.numbers) == len(index)
    return sampler.seconds / len(sampler.rows)


def kb_command(folder: Path, *arguments: str) -> Command:
    command = assay_command(folder, "kb", *arguments, "--project", "p0")
    return replace(command, env={**command.env, "ASSAY_CACHE": str(cache_folder())})


def server_seconds(folder: Path, tasks: list[str]) -> list[float]:
    """From the request to the reply, as a client of `kb serve` sees it."""
    command, pipe = kb_command(folder, "serve"), subprocess.PIPE
    options = {"cwd": folder, "env": command.environment(folder), "stdin": pipe, "stdout": pipe}
    seconds, empty = [], 0
    with subprocess.Popen(command.argv, text=True, **options) as server:
        greet(server)
        for task in tasks:
            start = time.perf_counter()
            manifest = ask(server, task)["structuredContent"]
            seconds.append(time.perf_counter() - start)
            empty += not (manifest["selected"] or manifest["excluded"])
    if empty > len(tasks) // 4:  # An empty manifest is quicker. A blended vector causes a few.
        raise console.BenchmarkError(f"No page was found for {empty} of {len(tasks)} tasks.")
    return sorted(seconds)


def command_seconds(folder: Path, task: str, expected: str | None = None) -> float:
    cost = run(kb_command(folder, "context", task, "--json"), folder)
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
    offer_retrieval_model(Observer(), yes=True)
    prose = Prose(english())
    with scratch() as folder:
        pages = write_pages(folder / "knowledge", count, prose)
        titles = [title.split() for _, title in prose.random.choices(pages, k=QUERIES)]
        tasks = [f"Change the {' '.join(words[:4])} for {prose.text(2)}" for words in titles]
        console.table(f"A manifest among {count:,} pages", "Measure", "Time", "Target")
        report("Embedding a page, which is done once", seconds_to_embed_a_page(folder))
        unchanged = [command_seconds(folder, task) for task in tasks[:EDITS]]
        report("Command, nothing changed", median(unchanged), COMMAND_SECONDS)
        edited = [after_an_edit(folder, task, n) for n, task in enumerate(tasks[:EDITS])]
        report("Command, after a page is edited", median(edited), COMMAND_SECONDS)
        served = server_seconds(folder, tasks)
        report("MCP call, median", median(served), SERVER_SECONDS)
        report("MCP call, 95th percentile", served[len(served) * 95 // 100], SERVER_SECONDS)
        commonest = server_seconds(folder, [" ".join(COMMON.split()[:6])] * EDITS)
        report("MCP call with the six commonest words", median(commonest), SERVER_SECONDS)


if __name__ == "__main__":
    console.entry_point(main)
