"""Times the engine as installed, the tuned engine and Ollama on one GGUF file.

    assay models tune
    python -m benchmarks.engine_speed --ollama PATH [--model SOURCE] [--rounds N]

Each gets the same prompts, which share no prefix, with no chat template and no speculation. A cell
is the median of the speeds that the server itself reports. Ollama runs with its own defaults.
"""

import argparse
import asyncio
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assay.core.observer import Observer
from assay.models.engine.engine import Engine
from assay.models.engine.machine import is_busy
from assay.models.engine.settings import WITHOUT_SPECULATION, server_settings
from assay.models.engine.tuned import UNTUNED, Tuning, usable_tuning
from assay.models.engine.weights import Weights, obtain
from benchmarks import console, ollama
from benchmarks.engine import orders
from benchmarks.server import fetch

CONTEXT = 4096
REPLY_TOKENS = 48

Speeds = tuple[float, float]  # Tokens a second: of the prompt, and generated.
Complete = Callable[[str], Speeds]


@contextmanager
def embedded(weights: Weights, tuning: Tuning) -> Iterator[Complete]:
    settings = server_settings(weights, context=CONTEXT, slots=1, tuning=tuning)
    engine = asyncio.run(Engine.launch(settings | WITHOUT_SPECULATION))

    def complete(prompt: str) -> Speeds:
        body = {"prompt": prompt, "n_predict": REPLY_TOKENS, "temperature": 0}
        timings = fetch(f"{engine.url}/completion", body, key=engine.key)["timings"]
        return timings["prompt_per_second"], timings["predicted_per_second"]

    try:
        yield complete
    finally:
        asyncio.run(engine.stop())


@contextmanager
def private_ollama(program: str, weights: Weights) -> Iterator[tuple[str, Complete]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"

    def complete(prompt: str) -> Speeds:
        options = {"num_predict": REPLY_TOKENS, "temperature": 0, "num_ctx": CONTEXT}
        body = {"model": "timed", "prompt": prompt, "raw": True, "stream": False}
        said = fetch(f"{url}/api/generate", body | {"options": options})
        return (
            said["prompt_eval_count"] / said["prompt_eval_duration"] * 1e9,
            said["eval_count"] / said["eval_duration"] * 1e9,
        )

    with tempfile.TemporaryDirectory() as folder:
        private = {"OLLAMA_HOST": url, "OLLAMA_MODELS": folder, "OLLAMA_NO_CLOUD": "1"}
        options = {
            "env": os.environ | private,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        with subprocess.Popen([program, "serve"], **options) as server:
            try:
                version = wait_for(url)
                (modelfile := Path(folder, "Modelfile")).write_text(f"FROM {weights.path}\n")
                subprocess.run([program, "create", "timed", "-f", modelfile], check=True, **options)
                yield version, complete
            finally:
                server.terminate()


def wait_for(url: str) -> str:
    for _ in range(300):
        with suppress(console.BenchmarkError):
            return ollama.version(url)
        time.sleep(0.1)
    return ollama.version(url)


def measure(complete: Complete, rounds: int) -> Speeds:
    complete("Once upon a time")  # Loads the weights.
    if asyncio.run(is_busy()):
        console.note("The machine is busy, so these figures are not fit to publish.")
    prompts = (f"{n}. {orders(n * 20, 17)}\nA long story about these:" for n in range(rounds))
    reading, generating = zip(*map(complete, prompts), strict=True)
    return statistics.median(reading), statistics.median(generating)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ollama", default="ollama", help="the program")
    parser.add_argument("--model", default="ibm-granite/granite-3.3-2b-instruct:Q4_0")
    parser.add_argument("--rounds", type=console.positive, default=3)
    options = parser.parse_args()
    if not shutil.which(options.ollama):
        parser.error(f"there is no program {options.ollama}")
    if (tuning := asyncio.run(usable_tuning(Observer()))) == UNTUNED:
        console.note("The engine is not tuned. Run `assay models tune` first.")
    weights = obtain(options.model, base=Path.cwd(), yes=True, observer=Observer())
    with private_ollama(options.ollama, weights) as (version, complete):
        theirs = measure(complete, options.rounds)
    console.table(
        f"{options.model} on {console.hardware()}",
        *("Engine", "Prompt tokens/s", "Against Ollama", "Generated tokens/s", "Against Ollama"),
    )
    console.row(f"Ollama {version}", f"{theirs[0]:.1f}", "", f"{theirs[1]:.1f}", "")
    for each in dict.fromkeys((UNTUNED, tuning)):
        with embedded(weights, each) as complete:
            ours = measure(complete, options.rounds)
        cells = ((f"{a:.1f}", console.ratio(a, b)) for a, b in zip(ours, theirs, strict=True))
        console.row(each.engine, *(cell for pair in cells for cell in pair))
    met = ours[0] >= 2 * theirs[0] and ours[1] > theirs[1]
    print("\n" + console.target("Twice Ollama's speed on prompts, and faster at generating", met))


if __name__ == "__main__":
    console.entry_point(main)
