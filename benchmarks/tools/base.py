"""What every contestant provides, and the input files that several of them share."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import yaml

from benchmarks.jobs import NEEDLE, Job, case_id
from benchmarks.process import Command

DRIVERS = Path(__file__).parent.parent / "drivers"


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    answers: int
    passes: int


class Tool(Protocol):
    def version(self) -> str:
        """Return the tool's name and version."""

    def prepare(self, job: Job, url: str, folder: Path) -> Command:
        """Write the job's files into `folder` and return the command to time."""

    def tally(self, folder: Path) -> Tally:
        """Count the results of the finished command. This is not timed."""


def rows(job: Job) -> Iterator[dict[str, str]]:
    for index, question in enumerate(job.questions):
        yield {"id": case_id(index), "question": question}


def write_jsonl_cases(job: Job, folder: Path) -> str:
    path = folder / "cases.jsonl"
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows(job))
    return path.name


def write_driver_input(job: Job, url: str, folder: Path) -> None:
    """Write `job.json` and the cases that it names, which the scripts in `drivers/` read."""
    description = {
        "url": url,
        "dialect": job.dialect,
        "models": job.models,
        "prefixes": job.prefixes,
        "concurrency": job.concurrency,
        "max_tokens": job.max_tokens,
        "needle": NEEDLE,
        "cases": write_jsonl_cases(job, folder),
    }
    (folder / "job.json").write_text(json.dumps(description))


def write_yaml(document: object, path: Path) -> None:
    with path.open("w") as file:
        yaml.dump(document, file, Dumper=yaml.CSafeDumper, sort_keys=False)
