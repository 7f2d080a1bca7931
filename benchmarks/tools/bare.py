"""The floor: an aiohttp loop that checks nothing about the calls it makes."""

import json
import sys
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from benchmarks.jobs import Job
from benchmarks.process import Command
from benchmarks.tools.base import DRIVERS, Tally, write_driver_input


@dataclass(frozen=True, slots=True)
class Bare:
    def version(self) -> str:
        return f"aiohttp {version('aiohttp')}"

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        write_driver_input(replace(job, concurrency=job.concurrency or 1), url, folder)
        return Command(argv=[sys.executable, DRIVERS / "bare_loop.py"])

    def tally(self, folder: Path) -> Tally:
        answers = passes = 0
        with (folder / "results.jsonl").open() as file:
            for result in map(json.loads, file):
                answers += bool(result["output"])
                passes += result["passed"]
        return Tally(answers=answers, passes=passes)
