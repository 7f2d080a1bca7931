"""The drafts of `drafts.jsonl` as an Inspect task. Run by itself, it prints each one's verdict."""

import json

from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, model_graded_qa
from inspect_ai.solver import Generate, Solver, TaskState, solver


def sample(row: dict[str, str]) -> Sample:
    return Sample(id=row["id"], input=row["task"], target=row["criterion"], metadata=row)


@solver
def as_written() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("draft", state.metadata["work"])
        return state

    return solve


@task
def judged() -> Task:
    drafts = json_dataset("drafts.jsonl", sample)
    return Task(dataset=drafts, solver=as_written(), scorer=model_graded_qa())


if __name__ == "__main__":
    verdicts = {CORRECT: "pass", INCORRECT: "fail"}
    samples = [each for log in list_eval_logs("logs") for each in read_eval_log(log).samples or []]
    grades = {each.id: each.scores["model_graded_qa"].value for each in samples if each.scores}
    print(json.dumps({name: verdicts.get(grade) for name, grade in grades.items()}))
