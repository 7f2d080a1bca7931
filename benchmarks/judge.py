"""Times a judged suite in Assay, promptfoo and Inspect, with the same judge and server.

    python -m benchmarks.judge [--drafts N] [--model SOURCE] [--tools A,B]

The drafts are taken evenly from the shipped ones, and stand in for a model's answers, so all the
time is the judge's. Each tool has its own defaults and a fresh llama.cpp server. Calibration is
left out: Assay is handed an assay.lock.
"""

import argparse
import asyncio
import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from assay.core.config import Config
from assay.core.observer import Observer
from assay.judge.calibration.bar import Score
from assay.judge.calibration.examples import Example
from assay.judge.calibration.qualifications import entry_for
from assay.judge.calibration.roles import JUDGE
from assay.models.engine.engine import Engine
from assay.models.engine.settings import server_settings
from assay.models.engine.tuned import usable_tuning
from assay.models.engine.weights import Weights, obtain
from assay.models.lockfile import Lockfile
from assay.models.pool import ModelPool
from benchmarks import console
from benchmarks.install import INSPECT, PROMPTFOO
from benchmarks.process import Command, run, scratch
from benchmarks.tools.assay import assay_command
from benchmarks.tools.base import DRIVERS, write_yaml
from benchmarks.tools.promptfoo import promptfoo_command

Rows = list[dict[str, str]]
Verdicts = dict[str, str | None]  # By the draft's id.
Contestant = Callable[[Rows, Engine, Path], tuple[float, Verdicts]]


def with_assay(rows: Rows, engine: Engine, folder: Path) -> tuple[float, Verdicts]:
    server = {"OPENAI_BASE_URL": f"{engine.url}/v1", "OPENAI_API_KEY": engine.key}
    with patch.dict(os.environ, server):
        asyncio.run(_vouch_for(Config(root=folder)))
    (folder / "drafts.py").write_text("def as_written(vars):\n    return vars['work']\n")
    suite = {
        "judge_model": "openai:judge",
        "target": {"python": "drafts.py:as_written"},
        "checks": [
            {"judge": {"criteria": "{{ criterion }}", "task": "{% if task %}{{ task }}{% endif %}"}}
        ],
        "cases": [{"id": row["id"], "vars": row} for row in rows],
    }
    write_yaml(suite, folder / "suite.yaml")
    command = assay_command(folder, "run", "suite.yaml", "--json")
    cost = run(replace(command, env={**command.env, **server}, exit_codes=(0, 1, 3)), folder)
    cases = json.loads((folder / "stdout").read_bytes())["cases"]
    if broken := {case["cause"] for case in cases} - {None, "judge_unsure", "invalid_decision"}:
        raise console.BenchmarkError(f"Assay could not judge: {', '.join(broken)}.")
    return cost.seconds, {case["id"]: case["outcome"] for case in cases}


async def _vouch_for(config: Config) -> None:
    async with ModelPool(config, Observer()) as pool:
        judge = pool.get("openai:judge")
        identity = (await judge.probe()).identity
    score = Score.blank(60, 40)
    for draft in JUDGE.shipped().drafts:
        score.count(draft.verdict, draft.verdict)
    Lockfile(config).put(entry_for(JUDGE, judge.spec, identity, JUDGE.shipped(), score))


def with_promptfoo(rows: Rows, engine: Engine, folder: Path) -> tuple[float, Verdicts]:
    config = {
        "providers": ["echo"],
        "prompts": ["{{ work }}"],
        "defaultTest": {"options": {"provider": "openai:chat:judge"}},
        "tests": [
            {"vars": row, "assert": [{"type": "llm-rubric", "value": _rubric(row)}]} for row in rows
        ],
    }
    write_yaml(config, folder / "promptfooconfig.yaml")
    cost = run(promptfoo_command(engine.url, folder, key=engine.key), folder)
    # It counts a grader's unreadable reply as a fail. Here that is no verdict, as in the others.
    query = """
        SELECT json_extract(test_case, '$.vars.id'), success,
            grading_result IS NULL OR grading_result LIKE '%graderError%'
        FROM eval_results
    """
    with closing(sqlite3.connect(folder / "state" / "promptfoo.db")) as database:
        results = database.execute(query).fetchall()
    said = {name: None if broken else ("fail", "pass")[passed] for name, passed, broken in results}
    return cost.seconds, said


def _rubric(row: dict[str, str]) -> str:
    return f"{row['criterion']}\nThe task was: {row['task']}" if row["task"] else row["criterion"]


def with_inspect(rows: Rows, engine: Engine, folder: Path) -> tuple[float, Verdicts]:
    asked = [row | {"task": row["task"] or "Write a text."} for row in rows]  # It needs a question.
    (folder / "drafts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in asked))
    driver = Path(shutil.copy(DRIVERS / "inspect_judged.py", folder)).name
    flags = ["--model", "openai-api/local/judge", "--display", "none"]
    server = {"LOCAL_BASE_URL": f"{engine.url}/v1", "LOCAL_API_KEY": engine.key}
    cost = run(
        Command(argv=[INSPECT.program("inspect"), "eval", driver, *flags], env=server), folder
    )
    run(Command(argv=[INSPECT.program("python"), driver]), folder)
    return cost.seconds, json.loads((folder / "stdout").read_bytes())


TOOLS: dict[str, Contestant] = {
    "assay": with_assay,
    "promptfoo": with_promptfoo,
    "inspect": with_inspect,
}
PEERS = {"promptfoo": PROMPTFOO, "inspect": INSPECT}


@contextmanager
def serving(weights: Weights) -> Iterator[Engine]:
    tuning = asyncio.run(usable_tuning(Observer()))
    settings = server_settings(weights, context=8192, slots=1, tuning=tuning)
    engine = asyncio.run(Engine.launch(settings))
    try:
        yield engine
    finally:
        asyncio.run(engine.stop())


def evenly(count: int) -> list[Example]:
    """Bad and good in the shipped proportion."""
    bad, good = (JUDGE.shipped().labelled(verdict) for verdict in ("fail", "pass"))
    from_bad = round(min(count, len(bad + good)) * len(bad) / len(bad + good))
    shares = (bad, from_bad), (good, min(count - from_bad, len(good)))
    return [side[n * len(side) // taken] for side, taken in shares for n in range(taken)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B:Q4_0")
    parser.add_argument("--drafts", type=console.positive, default=100)
    console.add_selection(parser, "--tools", TOOLS)
    options = parser.parse_args()
    versions = {name: peer.version() for name, peer in PEERS.items() if name in options.tools}
    weights = obtain(options.model, base=Path.cwd(), yes=True, observer=Observer())
    drafts = {f"d{number}": draft for number, draft in enumerate(evenly(options.drafts))}
    rows = [
        {"id": name, "work": draft.work, "criterion": draft.criterion, "task": draft.task or ""}
        for name, draft in drafts.items()
    ]
    console.table(
        f"{len(rows)} drafts judged by {options.model} on {console.hardware()}",
        *("Tool", "Seconds", "Against Assay", "False passes", "False fails", "No verdict"),
    )
    ours = None
    for tool in options.tools:
        with serving(weights) as engine, scratch() as folder:
            seconds, said = TOOLS[tool](rows, engine, folder)
        ours = seconds if tool == "assay" else ours
        pairs = [(draft.verdict, said.get(name)) for name, draft in drafts.items()]
        labels = [label for label, _ in pairs]
        console.row(
            f"{tool} {versions.get(tool, '')}".strip(),
            f"{seconds:.0f}",
            console.ratio(seconds, ours),
            f"{pairs.count(('fail', 'pass'))} of {labels.count('fail')}",
            f"{pairs.count(('pass', 'fail'))} of {labels.count('pass')}",
            str(sum(verdict not in ("pass", "fail") for _, verdict in pairs)),
        )


if __name__ == "__main__":
    console.entry_point(main)
