"""What the recording endpoint adds to a call, under `assay serve` and in an observed program.

python -m benchmarks.endpoint
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.console import BenchmarkError, entry_point, hardware, row, table, target
from benchmarks.jobs import INSTANT_MODEL
from benchmarks.process import scratch
from benchmarks.server import instant_server
from benchmarks.tools.base import DRIVERS

CALLS, ROUNDS = 500, 5
LIMIT_MS = 2
MODEL = f"openai:{INSTANT_MODEL}"
CLIENT = [sys.executable, str(DRIVERS / "chat_client.py"), INSTANT_MODEL, str(CALLS)]
ASSAY = [sys.executable, "-m", "assay"]


def _output(argv: list[str], folder: Path, url: str) -> str:
    env = os.environ | {"OPENAI_BASE_URL": f"{url}/v1", "ASSAY_HOME": str(folder / ".assay")}
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(done.stdout + done.stderr)
    return done.stdout


def _direct(folder: Path, url: str, form: str) -> str:
    return _output([*CLIENT, form], folder, url)


def _served(folder: Path, url: str, form: str) -> str:
    return _output([*CLIENT, form, *ASSAY, "serve", "-m", MODEL, "--port", "0"], folder, url)


def _observed(folder: Path, url: str, form: str) -> str:
    suite = {"target": {"command": [*CLIENT, form]}, "cases": [{"id": "calls"}]}
    (folder / "suite.yaml").write_text(json.dumps(suite))
    _output([*ASSAY, "run", "suite.yaml", "-m", MODEL], folder, url)
    return json.loads(_output([*ASSAY, "export"], folder, url))["output"]


def main() -> None:
    title = f"Median time of a call, over {ROUNDS} rounds of {CALLS} in a row ({hardware()})"
    table(title, "Through", "Reply", "Direct", "Added", "Target")
    with scratch() as folder, instant_server() as url:
        for name, way in (("assay serve", _served), ("an observed program", _observed)):
            for form in ("whole", "streamed"):
                pairs = [
                    [float(each(folder, url, form).split()[0]) for each in (_direct, way)]
                    for _ in range(ROUNDS)
                ]
                direct = statistics.median(before for before, _ in pairs)
                added = statistics.median(after - before for before, after in pairs)
                verdict = target(f"under {LIMIT_MS} ms", added < LIMIT_MS)
                row(name, form, f"{direct:.2f} ms", f"{added:.2f} ms", verdict)


if __name__ == "__main__":
    entry_point(main)
