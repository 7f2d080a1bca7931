"""How long the report page takes to write, to open and to search, with 10,000 samples."""

import argparse
import random
import shutil
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from assay.testing import Call, FakeServer
from benchmarks import console
from benchmarks.jobs import Job
from benchmarks.measure import RUNS, RUNS_HELP, complete, print_setup
from benchmarks.process import run, scratch
from benchmarks.tools import Assay
from benchmarks.tools.assay import assay_command

SAMPLES = 10_000
MODELS = ("first", "second")
ANSWER_LENGTHS = (300, 20_000)
OPEN_SECONDS = 1
WORDS = ("the", "order", "left", "our", "workshop", "today", "and", "should", "arrive", "soon")
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write_page(folder: Path, samples: int, length: int) -> float:
    """Run a job in which every answer is different, and return the seconds to write its page."""
    filler = " ".join(random.Random(0).choices(WORDS, k=length))

    def answer(call: Call) -> str:
        return f"{call.model} on {call.prompt} {filler}"[:length]

    questions = [f"Where is order {number}?" for number in range(samples // len(MODELS))]
    job = Job(questions=questions, models=MODELS, concurrency=16)
    with FakeServer(answer, models=MODELS) as server:
        complete(Assay(layout="csv"), job, server.url, folder, must_pass=True)
    return run(assay_command(folder, "report", "--out", "report.html"), folder).seconds


def open_and_search(browser: Browser, path: Path) -> tuple[float, float]:
    """Seconds until the grid is painted, and until a search of every text is."""
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(PAINTED)
        opened = time.perf_counter() - start
        if not page.locator("button.case").count():
            raise console.BenchmarkError("The page shows no cases.")
        start = time.perf_counter()
        page.locator("#search").fill("second on Answer briefly: Where is order 7?")
        page.evaluate(PAINTED)
        searched = time.perf_counter() - start
        if page.locator("button.case").count() != 1:
            raise console.BenchmarkError("The search did not find its one case.")
    return opened, searched


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("--samples", type=console.positive, default=SAMPLES)
    parser.add_argument("--runs", type=console.positive, default=RUNS, help=RUNS_HELP)
    options = parser.parse_args()
    if not (chromium := shutil.which("chromium")):
        raise console.BenchmarkError("chromium is not on PATH.")

    print_setup([Assay()])
    title = f"The page of {options.samples:,} samples"
    console.table(
        title, "Characters an answer", "Size", "To write", "To open", "To search", "Target"
    )
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        for length in ANSWER_LENGTHS:
            with scratch() as folder:
                written, path = write_page(folder, options.samples, length), folder / "report.html"
                times = [open_and_search(browser, path) for _ in range(options.runs)]
                opened, searched = map(median, zip(*times, strict=True))
                console.row(
                    f"{length:,}",
                    f"{path.stat().st_size / 1e6:.1f} MB",
                    *(f"{seconds:.2f} s" for seconds in (written, opened, searched)),
                    console.target(f"opens in under {OPEN_SECONDS} s", opened < OPEN_SECONDS),
                )


if __name__ == "__main__":
    console.entry_point(main)
