"""Assay, from the environment that runs the benchmark."""

import csv
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from assay.models.engine.cache import cache_folder
from benchmarks.jobs import NEEDLE, SLOT, Job
from benchmarks.process import Command
from benchmarks.tools.base import DRIVERS, Tally, rows, write_jsonl_cases, write_yaml

SUITE = "suite.yaml"


def assay_command(folder: Path, *arguments: str) -> Command:
    program = Path(sys.executable).with_name("assay")
    return Command(argv=[program, *arguments], env={"ASSAY_HOME": str(folder / "state")})


@dataclass(frozen=True, slots=True, kw_only=True)
class Assay:
    # "templates" is inline too, but no two cases share a prompt template.
    layout: Literal["inline", "templates", "csv", "jsonl"] = "inline"
    references: Mapping[str, str] = field(default_factory=dict)  # In place of the server's models.

    def version(self) -> str:
        return f"Assay {version('assay-llm')}"

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        write_yaml(self._suite(job, folder), folder / SUITE)
        flags = ["-j", str(job.concurrency)] if job.concurrency else []
        if job.repeats > 1:
            flags += ["--repeats", str(job.repeats)]
        command = assay_command(folder, "run", SUITE, *flags, "--json")
        server = {"openai": {"OPENAI_BASE_URL": f"{url}/v1"}, "ollama": {"OLLAMA_HOST": url}}
        env = {**command.env, **server[job.dialect]}
        if self.references:  # The prepared weights, and the engine's tuning.
            env["ASSAY_CACHE"] = str(cache_folder())
        return replace(command, env=env, exit_codes=(0, 1))

    def tally(self, folder: Path) -> Tally:
        # A crash exits with 1, as a failed suite does, but prints no document.
        output = (folder / "stdout").read_bytes()
        cases = json.loads(output)["cases"] if output else []
        return Tally(
            answers=sum(case["graded"] for case in cases),
            passes=sum(case["passed"] for case in cases),
        )

    def _suite(self, job: Job, folder: Path) -> dict[str, object]:
        models = [self.references.get(model, f"{job.dialect}:{model}") for model in job.models]
        first_prompt, *other_prompts = job.templates.values()
        suite: dict[str, object] = {"name": "benchmark"}
        suite |= {"models": models} if len(models) > 1 else {"model": models[0]}
        suite |= {"prompts": job.templates} if other_prompts else {"prompt": first_prompt}
        if job.max_tokens:
            suite["settings"] = {**job.sampling(), "truncated": "grade"}
        return {**suite, "checks": [{"contains": NEEDLE}], "cases": self._cases(job, folder)}

    def _cases(self, job: Job, folder: Path) -> object:
        if self.layout == "jsonl":
            return write_jsonl_cases(job, folder)
        if self.layout == "csv":
            return _write_csv_cases(job, folder)
        cases = [{"id": row["id"], "vars": {"question": row["question"]}} for row in rows(job)]
        if self.layout == "templates":
            return [{**case, "prompt": f"About {case['id']}: {SLOT}"} for case in cases]
        return cases


@dataclass(frozen=True, slots=True, kw_only=True)
class AssayLibrary(Assay):
    """The same suite through `assay.run`."""

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        driver = [sys.executable, str(DRIVERS / "assay_library.py"), SUITE, str(job.concurrency)]
        return replace(Assay.prepare(self, job, url, folder), argv=driver, exit_codes=(0,))

    def tally(self, folder: Path) -> Tally:
        counts = json.loads((folder / "stdout").read_bytes())
        return Tally(answers=counts["pass"] + counts.get("fail", 0), passes=counts["pass"])


def _write_csv_cases(job: Job, folder: Path) -> str:
    path = folder / "cases.csv"
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", "question"])
        writer.writeheader()
        writer.writerows(rows(job))
    return path.name
