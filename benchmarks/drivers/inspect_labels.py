"""The conversations of `cases.jsonl` as an Inspect task, scored by exact match."""

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import match
from inspect_ai.solver import generate


@task
def labels() -> Task:
    return Task(
        dataset=json_dataset("cases.jsonl"), solver=generate(), scorer=match(location="exact")
    )
