"""Run promptfoo and Assay on the same configs and replies, and require the same results.

    python -m benchmarks.promptfoo_parity [--update] [CONFIG...]

Results are each case's verdict, and each request's model, messages and settings. `--update`
stores promptfoo's beside each config, where the tests hold Assay to them without Node.
"""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from assay.testing import Call, FakeServer, Scripted
from benchmarks.console import BenchmarkError, entry_point, note, row, table
from benchmarks.install import PROMPTFOO
from benchmarks.process import Command, run, scratch
from benchmarks.tools.promptfoo import SOME_TESTS_FAILED, SWITCHED_OFF

CONFIGS = Path(__file__).parent.parent / "tests" / "evals" / "formats" / "promptfoo" / "configs"
STORED = "promptfoo-results.json"

# Assay always sets these: a seed for each sample, and Ollama's guards against a cut prompt.
_NOT_COMPARED = ("seed", "stream", "truncate", "shift")
_ASSAYS_OWN_BUDGET = 2048

Results = dict[str, list[str]]


def _reply(prompt: str) -> str:
    return prompt.rpartition("Say: ")[2] if prompt else "nothing"


def _reply_to(call: Call) -> str | Scripted:
    text, _, calls = _reply(call.prompt).partition("Call: ")
    return Scripted(text, tool_calls=json.loads(calls), finish="tool_calls") if calls else text


@contextmanager
def scripted_server() -> Iterator[FakeServer]:
    """It answers with what follows "Say: ", or else with the whole of the last message.

    What follows "Call: " is its tool calls, as pairs of a name and arguments.
    """

    def generate(body: dict[str, Any]) -> dict[str, Any]:
        prompt = body.pop("prompt")
        messages = [{"role": "user", "content": prompt}]
        server.calls.append(Call("ollama", body | {"messages": messages}, {}))
        return {"response": _reply(prompt), "done": True, "done_reason": "stop"}

    def application(body: dict[str, Any]) -> dict[str, Any]:
        server.calls.append(Call("ollama", body, {}))
        return {"reply": {"text": _reply(body["question"])}, "sources": ["a", "b"]}

    with FakeServer(_reply_to, models=("fake", "other")) as server:
        server.routes["/app"] = application
        server.routes["/api/generate"] = generate
        yield server


def results_of(verdicts: list[tuple[str, str, str]], calls: list[Call]) -> Results:
    return {
        "verdicts": sorted(f"{case} on {model}: {outcome}" for case, model, outcome in verdicts),
        "requests": sorted(map(_request, calls)),
    }


def assay_results(report: dict[str, Any], calls: list[Call]) -> Results:
    # A program's name stands with its prompt's.
    verdicts = [(c["id"], c["model"] or c["prompt"] or "", c["outcome"]) for c in report["cases"]]
    return results_of(verdicts, calls)


def _request(call: Call) -> str:
    fields = call.body | call.body.get("options", {})
    if call.schema and call.dialect == "openai":
        fields["response_format"] = call.schema  # Without the name around it, which is arbitrary.
    kept = {
        key: value
        for key, value in fields.items()
        if key not in (*_NOT_COMPARED, "options")
        and (key, value)
        not in [(name, _ASSAYS_OWN_BUDGET) for name in ("max_tokens", "num_predict")]
    }
    if call.dialect == "openai":
        kept["key"] = call.headers.get("Authorization")
    whole = {
        key: int(v) if isinstance(v, float) and v.is_integer() else v for key, v in kept.items()
    }
    return json.dumps(whole, sort_keys=True, ensure_ascii=False)


def environment(server: FakeServer) -> dict[str, str]:
    keys = {"OPENAI_API_KEY": "from-outside", "GROQ_API_KEY": "groq's own"}
    return {**server.environment, "OLLAMA_BASE_URL": server.url, "APP_URL": server.url, **keys}


def _run_promptfoo(folder: Path, server: FakeServer) -> Results:
    program = PROMPTFOO.program("promptfoo")
    flags = ["--no-cache", "--no-table", "--no-progress-bar", "--output", "results.json"]
    env = environment(server) | {f"PROMPTFOO_DISABLE_{name}": "1" for name in SWITCHED_OFF}
    env |= {
        "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
        "PROMPTFOO_CONFIG_DIR": str(folder / "state"),
        "PROMPTFOO_PYTHON": sys.executable,
        # As in tools/promptfoo.py, this turns away its report that telemetry is off.
        "HTTPS_PROXY": server.url,
        "NO_PROXY": urlsplit(server.url).netloc,
    }
    run(Command(argv=[program, "eval", *flags], env=env, exit_codes=(0, SOME_TESTS_FAILED)), folder)
    rows = json.loads((folder / "results.json").read_text())["results"]["results"]
    numbers: dict[str, set[int]] = {}
    for result in rows:
        numbers.setdefault(result["testCase"]["description"], set()).add(result["testIdx"])
    verdicts = []
    for result in rows:
        name = result["testCase"]["description"]
        if len(siblings := sorted(numbers[name])) > 1:
            name += f".{siblings.index(result['testIdx']) + 1}"
        outcome = ("pass", "fail", "error")[result["failureReason"]]
        is_asked = "providerOutput" not in result["testCase"]
        verdicts.append((name, result["provider"]["label"] if is_asked else "", outcome))
    return results_of(verdicts, server.calls)


def _run_assay(folder: Path, server: FakeServer) -> Results:
    argv = [sys.executable, "-m", "assay", "run", "promptfooconfig.yaml", "--json"]
    run(Command(argv=argv, env=environment(server), exit_codes=(0, 1, 3)), folder)
    return assay_results(json.loads((folder / "stdout").read_text()), server.calls)


def _differences(theirs: list[str], ours: list[str]) -> int:
    only_theirs, only_ours = Counter(theirs) - Counter(ours), Counter(ours) - Counter(theirs)
    for tool, lines in (("promptfoo", only_theirs), ("Assay", only_ours)):
        for line in lines.elements():
            note(f"Only {tool}: {line}")
    return max(only_theirs.total(), only_ours.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--update", action="store_true", help="store promptfoo's results")
    parser.add_argument("names", nargs="*", help="the configs to run, by default all")
    arguments = parser.parse_args()
    title = f"Assay against promptfoo {PROMPTFOO.version()}"
    table(title, "Config", "Verdicts", "Of which pass", "Differ", "Requests", "Differ")
    total = 0
    for config in sorted(path.parent for path in CONFIGS.glob("*/promptfooconfig.yaml")):
        if arguments.names and config.name not in arguments.names:
            continue
        results = []
        for tool in (_run_promptfoo, _run_assay):
            with scratch() as folder, scripted_server() as server:
                shutil.copytree(config, folder, dirs_exist_ok=True)
                results.append(tool(folder, server))
        theirs, ours = results
        if arguments.update:
            (config / STORED).write_text(json.dumps(theirs, indent=1, ensure_ascii=False) + "\n")
        verdicts, requests = (_differences(theirs[part], ours[part]) for part in theirs)
        passes = sum(line.endswith(": pass") for line in theirs["verdicts"])
        counts = (len(theirs["verdicts"]), passes, verdicts, len(theirs["requests"]), requests)
        row(config.name, *map(str, counts))
        total += verdicts + requests
    if total:
        raise BenchmarkError(f"{total} results differ.")


if __name__ == "__main__":
    entry_point(main)
