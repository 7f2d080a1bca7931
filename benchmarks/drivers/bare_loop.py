"""Do `job.json` with aiohttp alone: one model at a time, and within it one prefix at a time."""

import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import aiohttp

JOB = json.loads(Path("job.json").read_text())


def calls() -> Iterator[tuple[str, str, str]]:
    for model in JOB["models"]:
        for prefix in JOB["prefixes"].values():
            with Path(JOB["cases"]).open() as file:
                for case in map(json.loads, file):
                    yield case["id"], model, prefix + case["question"]


async def ask(session: aiohttp.ClientSession, model: str, prompt: str) -> str:
    body = {"model": model, "messages": [{"role": "user", "content": prompt}], "stream": False}
    limit = JOB["max_tokens"]
    if JOB["dialect"] == "ollama":
        body |= {"options": {"num_predict": limit, "temperature": 0}} if limit else {}
        async with session.post("/api/chat", json=body) as response:
            return str((await response.json())["message"]["content"])
    body |= {"max_tokens": limit, "temperature": 0} if limit else {}
    async with session.post("/v1/chat/completions", json=body) as response:
        return str((await response.json())["choices"][0]["message"]["content"])


async def work(
    session: aiohttp.ClientSession, queue: Iterator[tuple[str, str, str]], results: TextIO
) -> None:
    for case, model, prompt in queue:
        output = await ask(session, model, prompt)
        result = {"id": case, "model": model, "output": output, "passed": JOB["needle"] in output}
        results.write(json.dumps(result) + "\n")


async def main() -> None:
    queue = calls()
    async with aiohttp.ClientSession(JOB["url"], raise_for_status=True) as session:
        with Path("results.jsonl").open("w") as results:
            workers = [work(session, queue, results) for _ in range(JOB["concurrency"])]
            await asyncio.gather(*workers)


if __name__ == "__main__":
    asyncio.run(main())
