"""Inspect, through `inspect eval`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.install import INSPECT
from benchmarks.jobs import Job
from benchmarks.process import Command, run
from benchmarks.tools.base import DRIVERS, Tally, write_driver_input

PROVIDERS = {"openai": "openai-api/local", "ollama": "ollama"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Inspect:
    # One task on one model at a time, and one call at a time.
    serial: bool = False

    def version(self) -> str:
        return f"Inspect {INSPECT.version()}"

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        write_driver_input(job, url, folder)
        # Inspect takes only a relative path to a file of tasks.
        tasks = Path(shutil.copy(DRIVERS / "inspect_tasks.py", folder)).name
        models = ",".join(f"{PROVIDERS[job.dialect]}/{model}" for model in job.models)
        names = [f"{tasks}@{name}" for name in job.prefixes]
        flags = ["--model", models, "--display", "none"]
        for setting, value in job.sampling("max-tokens").items():
            flags += [f"--{setting}", str(value)]
        if self.serial:
            flags += ["--max-tasks", "1", "--max-connections", "1"]
        elif job.concurrency:
            flags += ["--max-connections", str(job.concurrency)]
        return Command(
            argv=[INSPECT.program("inspect"), "eval", *names, *flags],
            env={
                "LOCAL_BASE_URL": f"{url}/v1",
                "LOCAL_API_KEY": "unused",
                "OLLAMA_BASE_URL": f"{url}/v1",
            },
        )

    def tally(self, folder: Path) -> Tally:
        run(Command(argv=[INSPECT.program("python"), DRIVERS / "inspect_tally.py"]), folder)
        return Tally(**json.loads((folder / "stdout").read_bytes()))
