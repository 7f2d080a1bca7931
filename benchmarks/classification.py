"""Choosing a classifier among the models of the Ollama at $OLLAMA_HOST, beside the peers.

The peers get the examples that Assay picked, so picking costs them no time. Nor does Assay's time
include embedding the examples, which it does once and keeps.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.observer import Observer
from assay.models.embeddings import open_embedder
from assay.models.engine.cache import cache_folder
from benchmarks import console, ollama
from benchmarks.install import INSPECT
from benchmarks.measure import print_setup
from benchmarks.process import Command, run, scratch
from benchmarks.real_jobs import MODELS
from benchmarks.tools import Assay, Inspect, Promptfoo
from benchmarks.tools.assay import assay_command
from benchmarks.tools.base import DRIVERS, Tally, write_yaml
from benchmarks.tools.promptfoo import promptfoo_command

LEAD = 2
PEERS_MAX_TOKENS = 24  # The longest label of Banking77 fits.

Conversation = dict[str, Any]  # `input` holds the messages, and `target` the right label.


class Result(NamedTuple):
    seconds: float
    tally: Tally


def with_assay(
    data: Path, cases: int, count: int, url: str, folder: Path
) -> tuple[Result, list[Conversation]]:
    suite = {
        "models": [f"ollama:{model}" for model in MODELS],
        "prompt": "{{ text }}",
        "classify": {"truth": "{{ category }}"},
        "examples": {"file": str(data / "train.csv"), "count": count, "pick": "meaning"},
        "cases": str(data / "test.csv"),
    }
    write_yaml(suite, folder / "suite.yaml")

    def seconds_for(limit: int) -> float:
        ollama.unload(url, MODELS)
        command = assay_command(folder, "run", "suite.yaml", "--limit", str(limit), "--json")
        env = {**command.env, "OLLAMA_HOST": url, "ASSAY_CACHE": str(cache_folder())}
        return run(replace(command, env=env, exit_codes=(0, 1)), folder).seconds

    print(f"\nA first run of one case, which embeds the examples, took {seconds_for(1):.1f} s.")
    result = Result(seconds_for(cases), Assay().tally(folder))
    run(assay_command(folder, "export"), folder)
    rows = map(json.loads, (folder / "stdout").read_bytes().splitlines())
    asked = {row["id"]: row for row in rows}.values()
    return result, [
        {"input": list(map(_unquoted, row["request"]["messages"])), "target": row["category"]}
        for row in asked
    ]


def _unquoted(message: dict[str, str]) -> dict[str, str]:
    """Assay shows labels in the quotes that Ollama's schema demands. The peers match bare ones."""
    if message["role"] == "assistant":
        return message | {"content": json.loads(message["content"])}
    return message | {"content": message["content"].partition("\n\nWrite the label as")[0]}


def with_promptfoo(asked: list[Conversation], url: str, folder: Path) -> Result:
    settings = {"temperature": 0, "num_predict": PEERS_MAX_TOKENS, "repeat_penalty": 1}
    config = {
        "providers": [{"id": f"ollama:chat:{model}", "config": settings} for model in MODELS],
        "prompts": ["{{ messages }}"],
        "defaultTest": {"assert": [{"type": "equals", "value": "{{ label }}"}]},
        "tests": [
            {"vars": {"messages": json.dumps(case["input"]), "label": case["target"]}}
            for case in asked
        ],
    }
    write_yaml(config, folder / "promptfooconfig.yaml")
    return Result(run(promptfoo_command(url, folder), folder).seconds, Promptfoo().tally(folder))


def with_inspect(asked: list[Conversation], url: str, folder: Path) -> Result:
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in asked))
    task = Path(shutil.copy(DRIVERS / "inspect_labels.py", folder)).name
    models = ",".join(f"ollama/{model}" for model in MODELS)
    flags = ["--display", "none", "--temperature", "0", "--max-tokens", str(PEERS_MAX_TOKENS)]
    command = Command(
        argv=[INSPECT.program("inspect"), "eval", task, "--model", models, *flags],
        env={"OLLAMA_BASE_URL": f"{url}/v1"},
    )
    return Result(run(command, folder).seconds, Inspect().tally(folder))


def compare(data: Path, cases: int, count: int, url: str) -> None:
    results: dict[str, Result] = {}
    with scratch() as folder:
        results["Assay"], asked = with_assay(data, cases, count, url, folder)
    for name, peer in (("promptfoo", with_promptfoo), ("Inspect", with_inspect)):
        ollama.unload(url, MODELS)
        with scratch() as folder:
            results[name] = peer(asked, url, folder)
    calls, ours = len(asked) * len(MODELS), results["Assay"].seconds
    title = f"{len(MODELS)} models x {len(asked)} cases, with {count} examples"
    console.table(title, "Tool", "Right", "Time", "Time over Assay")
    for name, (seconds, tally) in results.items():
        if tally.answers != calls:
            raise console.BenchmarkError(f"{name} graded {tally.answers} answers of {calls}.")
        right = f"{tally.passes} of {calls}"
        console.row(name, right, f"{seconds:.1f} s", console.ratio(seconds, ours))
    lead = min(results[name].seconds for name in ("promptfoo", "Inspect")) / ours
    most_right = max(result.tally.passes for result in results.values())
    print(f"\n- {console.target(f'{LEAD}x as fast as either peer ({lead:.2f}x)', lead >= LEAD)}")
    print(f"- {console.target('As accurate', results['Assay'].tally.passes == most_right)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.classification", description=__doc__
    )
    parser.add_argument("data", type=Path, help="a folder with Banking77's train.csv and test.csv")
    parser.add_argument("--cases", type=console.positive, default=40)
    parser.add_argument("--counts", type=console.positives, default=[4], help="of examples")
    options = parser.parse_args()
    url = ollama.address()
    open_embedder(Observer(), yes=True)
    ollama.prepare(url, MODELS)
    print_setup([Assay(), Promptfoo(), Inspect()])
    print(f"\nServer: Ollama {ollama.version(url)}")
    for count in options.counts:
        compare(options.data.resolve(), options.cases, count, url)
    ollama.unload(url, MODELS)


if __name__ == "__main__":
    console.entry_point(main)
