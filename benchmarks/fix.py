"""One-line bugs, mended by `assay agent --verify` and by aider on the same server.

python -m benchmarks.fix --url http://127.0.0.1:8080/v1 [--aider PROGRAM] [--count 3]

aider is told which file holds the bug, and runs its edits unconfined, in a scratch folder.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

INSTRUCTION = "Fix the bug that makes the test fail."
PYTEST = f"{sys.executable} -m pytest -q -x -p no:cacheprovider"
ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def plant(bug: dict[str, str], folder: Path, toolz: Path | None) -> tuple[str, str]:
    """The file with the bug, and the command that shows it."""
    if "code" in bug:
        folder.mkdir()
        (folder / "lib.py").write_text(bug["code"])
        test = f"from lib import *\n\n\ndef test_it():\n    assert {bug['test']}\n"
        (folder / "test_lib.py").write_text(test)
        return "lib.py", f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST}"
    if not toolz:
        sys.exit("Name the unpacked source of toolz 0.12.1 with --toolz.")
    file = shutil.copytree(toolz, folder) / bug["file"]
    assert file.read_text().count(bug["old"]) == 1, bug
    file.write_text(file.read_text().replace(bug["old"], bug["new"]))
    tests = (f"toolz/tests/test_{name}.py" for name in ("itertoolz", "dicttoolz", "recipes"))
    return bug["file"], f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST} {' '.join(tests)}"


def shell(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    environment = ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def run(argv: list[str], cwd: Path, home: Path, flags: argparse.Namespace) -> str:
    environment = ENVIRONMENT | {
        "HOME": str(home),
        "OPENAI_BASE_URL": flags.url,
        "OPENAI_API_BASE": flags.url,
        "OPENAI_API_KEY": "none",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    try:
        return subprocess.check_output(
            argv, cwd=cwd, env=environment, timeout=flags.seconds, text=True
        )
    except subprocess.CalledProcessError as error:
        return str(error.output)
    except subprocess.TimeoutExpired as error:
        return (error.output or b"").decode()


def assay(folder: Path, file: str, test: str, flags: argparse.Namespace) -> dict[str, object]:
    argv = [sys.executable, "-m", "assay", "agent", INSTRUCTION, "-w", str(folder), "--json"]
    argv += ["--allow", "write"]
    argv += ["--verify", test, "--model", "openai:any", "--max-steps", str(flags.calls)]
    report = json.loads(run(argv, folder.parent, folder.parent, flags) or "{}")
    keys = ("calls", "prompt_tokens", "output_tokens")
    spent = {key: sum(phase[key] for phase in report.get("phases", ())) for key in keys}
    return spent | {"claimed": report.get("exit_code") == 0}


def aider(folder: Path, file: str, test: str, flags: argparse.Namespace) -> dict[str, object]:
    # With this list in its cache, it does not fetch one.
    known = {"openai/any": {"max_input_tokens": 4096, "litellm_provider": "openai", "mode": "chat"}}
    cache = folder.parent / ".aider/caches/model_prices_and_context_window.json"
    cache.parent.mkdir(parents=True)
    cache.write_text(json.dumps(known))
    off = "analytics check-update show-release-notes show-model-warnings detect-urls git stream"
    off += " suggest-shell-commands pretty fancy-input"
    argv = [flags.aider, file, "--model", "openai/any", "--yes-always", "--disable-playwright"]
    argv += [*(f"--no-{name}" for name in off.split()), "--auto-test", "--test-cmd", test]
    argv += ["--message", f"{INSTRUCTION}\n\n{shell(test, folder).stdout}"]
    printed = run(argv, folder, folder.parent, flags)
    calls = re.findall(r"Tokens: ([\d.]+k?) sent.*? ([\d.]+k?) received", printed)
    sent, received = (sum(float(c[side].replace("k", "e3")) for c in calls) for side in (0, 1))
    return {"calls": len(calls), "prompt_tokens": int(sent), "output_tokens": int(received)}


def cpu_seconds(pid: int | None) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() if pid else []
    return sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    bugs = yaml.safe_load(Path(__file__).with_name("bugs.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True)
    parser.add_argument("--pid", type=int, help="The server's, for its CPU seconds.")
    parser.add_argument("--aider", help="Its program.")
    parser.add_argument("--only-aider", action="store_true")
    parser.add_argument("--set", choices=list(bugs), default="unseen")
    parser.add_argument("--toolz", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=180, help="For each bug and tool.")
    parser.add_argument("--calls", type=int, default=4, help="Assay's limit. aider's is 4.")
    flags = parser.parse_args()
    tools = [assay] * (not flags.only_aider) + [aider] * bool(flags.aider)
    for number, bug in list(enumerate(bugs[flags.set], 1))[flags.skip :][: flags.count]:
        for tool in tools:
            with tempfile.TemporaryDirectory() as home:
                file, test = plant(bug, folder := Path(home, "work"), flags.toolz)
                started, used = time.monotonic(), cpu_seconds(flags.pid)
                row = {"tool": tool.__name__, "bug": number, **tool(folder, file, test, flags)}
                row["seconds"] = round(time.monotonic() - started, 1)
                row["server_cpu_seconds"] = round(cpu_seconds(flags.pid) - used, 1)
                row["passes"] = shell(test, folder).returncode == 0
                if "more" in bug:
                    (folder / "more.py").write_text(f"from lib import *\nassert {bug['more']}\n")
                    row["passes_more"] = not shell(f"{sys.executable} more.py", folder).returncode
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
