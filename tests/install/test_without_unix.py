"""Nothing that only Linux or Unix has is touched where it is not needed."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

IMPORT_EVERYTHING = """
import importlib, pathlib, assay

package = pathlib.Path(assay.__file__).parent
for path in sorted(package.rglob("*.py")):
    parts = path.relative_to(package.parent).with_suffix("").parts
    is_module = all((package.parent.joinpath(*parts[:end]) / "__init__.py").exists()
                    for end in range(1, len(parts)))
    if is_module and parts[-1] != "__main__":
        try:
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
        except Exception as error:
            print(".".join(parts), repr(error))
"""
# Each with the exit code that it has on Linux.
COMMANDS = {
    "init starter.yaml": 0,
    "run suite.yaml --record --html page.html --junit junit.xml": 0,
    "run suite.yaml --replay": 0,
    "compare previous latest": 0,
    "show": 0,
    "export --format csv -o samples.csv": 0,
    "watch skill.md --cycles 1": 0,
    "trend": 0,
    "prune --older-than 0s": 0,
    "status": 0,
    "doctor": 0,
    "ask skill.md hello": 0,
    "critique note.md --criterion Short --advisory -m ollama:fake": 3,
    "solve generate data --cases 1": 0,
    "solve graph-audit data/corpus.txt -m ollama:fake --max-rounds 1": 10,
    "kb add pattern Backoff --scope global": 0,
    "kb ingest note.md -m ollama:fake": 1,
    "kb context Backoff --receipt": 0,
    "kb lint": 0,
}


@pytest.fixture(autouse=True)
def without_unix(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("without_unix")))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def assay(project, command):
    with project.spawn(*shlex.split(command)) as process:
        said = "".join(process.communicate())
    assert "Traceback" not in said
    return process.returncode, said


@pytest.mark.parametrize(
    "code",
    [
        "import fcntl",
        "import os; os.killpg",
        "from signal import SIGHUP",
        "import pathlib; pathlib.Path('/proc/self/stat').read_text()",
        "import ctypes; ctypes.CDLL(None).prctl",
    ],
)
def test_assays_code_is_really_denied(code):
    as_assay = "import assay; f = assay.__file__; exec(compile(code, f, 'exec'), {'__file__': f})"
    assert python(code).returncode == 0
    assert python(f"code = {code!r}; {as_assay}").returncode == 1


def test_every_module_imports():
    failed = python(IMPORT_EVERYTHING)
    # The supervisor is a script that runs only inside the sandbox.
    supervisor = "assay.runtime.sandbox.supervisor ModuleNotFoundError"
    assert [line.partition("(")[0] for line in failed.stdout.splitlines()] == [supervisor], failed


def test_the_main_commands_work(project, server):
    project.write("own.py", "def check(output): return True\ndef answer(variables): return 'ok'")
    cases = [
        {"id": "model", "model": "ollama:fake"},
        {"id": "function", "target": {"python": "own.py:answer"}},
        {"id": "program", "target": {"command": [sys.executable, "-c", "print('ok')"]}},
    ]
    project.suite(model=None, cases=cases, checks=[{"python": "own.py:check"}, {"regex": "ok"}])
    project.write("skill.md", "---\nmodel: ollama:fake\ntest_input: hello\n---\n{{ input }}")
    project.write("note.md", "Tokens expire after 15 minutes.")
    for command, expected in COMMANDS.items():
        code, said = assay(project, command)
        assert code == expected, f"assay {command}:\n{said}"


def test_the_agent_says_what_it_needs(project, server):
    code, said = assay(project, "agent Explain --workspace . -m ollama:fake")
    assert (code, "WSL" in said, server.calls) == (2, True, []), said


@pytest.mark.live
def test_the_embedded_engine_works(project, real_model):
    project.suite(model=real_model("embedded"), settings={"max_tokens": 8, "truncated": "grade"})
    code, said = assay(project, "run suite.yaml --yes")
    assert code == 0, said
