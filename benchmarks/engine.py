"""Times the embedded engine's settings against their alternatives, and prints a Markdown table.

    python benchmarks/engine.py [--model SOURCE] [--rounds N] [VARIANT ...]

A cell is the best time of its rounds, each on a fresh engine. Rounds send the same seeded requests
in opposite orders; the last column counts the answers that were the same in all of them.
"""

import argparse
import asyncio
import os
import time
from pathlib import Path
from typing import Any

import aiohttp

from assay.core.observer import Observer
from assay.models.engine.engine import Engine
from assay.models.engine.settings import (
    WITHOUT_SPECULATION,
    Settings,
    default_slots,
    server_settings,
    thread_count,
)
from assay.models.engine.weights import Weights, obtain

Body = dict[str, Any]

PARTS = ["pump", "chain", "saddle", "helmet", "bell", "lock", "tyre", "lamp"]
TOWNS = ["Leeds", "Ghent", "Porto", "Turin", "Graz", "Lund", "Brno", "Cork"]


def chat(question: str, tokens: int, system: str = "Be helpful.", temperature: float = 0.7) -> Body:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return {"messages": messages, "max_tokens": tokens, "temperature": temperature, "seed": 7}


def orders(first: int, count: int) -> str:
    return " ".join(
        f"Order {n * 37} is a {PARTS[n % 8]} for {TOWNS[n * 3 % 7]}, due in {n % 9 + 2} days."
        for n in range(first, first + count)
    )


def lookup(part: str, first_order: int) -> Body:
    return chat(f"Where does a {part} go?", 12, system=orders(first_order, 24))


WORKLOADS = {
    "short": [chat(f"Explain how to look after a bicycle {part}.", 32) for part in PARTS],
    "prefix": [lookup(part, 10) for part in PARTS],
    "two prefixes": [lookup(part, 40 + 30 * (n % 2)) for n, part in enumerate(PARTS[:6])],
    "copy": [
        chat(f"Repeat this text exactly:\n\n{orders(n, 5)}", 90, temperature=0) for n in (3, 20)
    ],
}


def threads(count: int) -> Settings:
    return {"cpuparams.n_threads": count, "cpuparams_batch.n_threads": count}


CORES = thread_count() if thread_count() > 0 else os.cpu_count() or 1
VARIANTS: dict[str, Settings] = {
    "default": {},
    "half-threads": threads(max(1, CORES // 2)),
    "4-slots": {"n_parallel": 4},
    "batch-512": {"n_ubatch": 512},
    "flash-on": {"flash_attn_type": "LLAMA_FLASH_ATTN_TYPE_ENABLED"},
    "no-saved-prompts": {"cache_ram_mib": 0},
    "no-prompt-cache": {"cache_ram_mib": 0, "cache_prompt": False},
    "no-speculation": WITHOUT_SPECULATION,
    "eager-speculation": {"speculative.ngram_simple.size_n": 4},
}


async def ask_all(engine: Engine, bodies: list[Body]) -> list[str]:
    connector = aiohttp.TCPConnector(limit=engine.slots)
    headers = {"Authorization": f"Bearer {engine.key}"}
    async with aiohttp.ClientSession(engine.url, connector=connector, headers=headers) as session:

        async def ask(body: Body) -> str:
            async with session.post("/v1/chat/completions", json=body) as response:
                response.raise_for_status()
                return str((await response.json())["choices"][0]["message"]["content"])

        return await asyncio.gather(*map(ask, bodies))


async def measure(weights: Weights, changes: Settings, rounds: int) -> list[str]:
    slots = int(str(changes.get("n_parallel", default_slots())))
    settings = server_settings(weights, context=None, slots=slots) | changes
    seconds: dict[str, list[float]] = {name: [] for name in WORKLOADS}
    answers: list[list[str]] = []
    for round_number in range(rounds):
        direction = -1 if round_number % 2 else 1
        engine = await Engine.launch(settings)
        answers.append([])
        try:
            for name, bodies in WORKLOADS.items():
                started = time.perf_counter()
                answers[-1] += (await ask_all(engine, bodies[::direction]))[::direction]
                seconds[name].append(time.perf_counter() - started)
        finally:
            await engine.stop()
    same = sum(len(set(versions)) == 1 for versions in zip(*answers, strict=True))
    return [*(f"{min(times):.1f} s" for times in seconds.values()), f"{same} of {len(answers[0])}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("variants", nargs="*", help=f"any of: {', '.join(VARIANTS)}")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.variants) - VARIANTS.keys():
        parser.error(f"unknown variants: {', '.join(sorted(unknown))}")
    if options.rounds < 2:
        parser.error("it takes 2 rounds to see whether answers repeat")
    weights = obtain(options.model, base=Path.cwd(), yes=True, observer=Observer())
    print(f"| Settings | {' | '.join(WORKLOADS)} | Answers that repeat |")
    print("|---" * (len(WORKLOADS) + 2) + "|")
    for name in options.variants or VARIANTS:
        cells = asyncio.run(measure(weights, VARIANTS[name], options.rounds))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
