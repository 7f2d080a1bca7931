"""pydantic-evals, with a Pydantic AI agent as the task."""

import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.install import PYDANTIC_EVALS
from benchmarks.jobs import Job
from benchmarks.process import Command
from benchmarks.tools.base import DRIVERS, Tally, write_driver_input


@dataclass(frozen=True, slots=True)
class PydanticEvals:
    def version(self) -> str:
        return f"pydantic-evals {PYDANTIC_EVALS.version()}"

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        write_driver_input(job, url, folder)
        return Command(argv=[PYDANTIC_EVALS.program("python"), DRIVERS / "pydantic_dataset.py"])

    def tally(self, folder: Path) -> Tally:
        cases = json.loads((folder / "report.json").read_bytes())["cases"]
        return Tally(
            answers=sum(bool(case["output"]) for case in cases),
            passes=sum(case["assertions"]["Contains"]["value"] for case in cases),
        )
