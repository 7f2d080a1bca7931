"""The prompts of `job.json` as Inspect tasks, one task to a prompt."""

import json
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, prompt_template

JOB = json.loads(Path("job.json").read_text())


def sample(row: dict[str, str]) -> Sample:
    return Sample(id=row["id"], input=row["question"], target=JOB["needle"])


def under(prompt: str) -> Task:
    return Task(
        dataset=json_dataset(JOB["cases"], sample),
        solver=[prompt_template(JOB["prefixes"][prompt] + "{prompt}"), generate()],
        scorer=includes(ignore_case=False),
    )


@task
def plain() -> Task:
    return under("plain")


@task
def workshop() -> Task:
    return under("workshop")


@task
def ferry() -> Task:
    return under("ferry")
