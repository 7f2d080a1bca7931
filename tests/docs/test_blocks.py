"""Runs every fenced block of the manual, page by page, as a reader would."""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from assay.core.config import load_config
from assay.core.processes.running import run_command

MODEL = "ollama:llama3.1:8b"


def _commands(script):
    """Cuts a script wherever bash finds a command complete."""
    command = ""
    for line in script.splitlines(keepends=True):
        if command or line.partition("#")[0].strip():
            command += line
            checked = subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True)
            if not (checked.stderr or line.endswith("\\\n")):
                yield command
                command = ""
    assert not command, f"bash cannot read {command!r}"


class Reader:
    """Follows a page. Blocks share a folder, and a shell's `cd` lasts."""

    def __init__(self, project, server, monkeypatch):
        self.project, self.server, self.monkeypatch = project, server, monkeypatch
        self.output = ""
        self.is_live = False
        programs = [project.path / ".tools/bin", Path(sys.executable).parent, os.environ["PATH"]]
        variables = {
            "PATH": os.pathsep.join(map(str, programs)),
            "UV_TOOL_DIR": project.path / ".tools",
            "UV_TOOL_BIN_DIR": programs[0],
            "BROWSER": "true",
            "APP_TOKEN": "token",
            "WORKSTATION_KEY": "key",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        # The application that the manual's http target talks to.
        server.routes["/chat"] = {"choices": [{"text": "You will get a refund."}]}
        server.routes["/version"] = {}

    def follow(self, page, *, live=False):
        """Takes the live blocks or the others. Output goes with the command above it."""
        self.is_live, is_taken = live, False
        for index, block in enumerate(page.blocks):
            is_output = block.language == "text" and not block.file
            is_taken = is_taken if is_output else block.live == live and not block.unrun
            is_named = block.file and any(
                Path(block.file).parts[0] in later.text and not later.unrun
                for later in page.blocks[index + 1 :]
            )
            try:
                assert not is_output or index, "no command gives this output"
                path = self.write(block)
                if block.unrun:
                    self.check_syntax(block, path)
                elif is_taken and not is_named and not (is_output and block.seen):
                    self.run(block, path)
            except Exception as error:
                error.add_note(f"In the block at {page.path}:{block.line}")
                raise

    def write(self, block):
        text = re.sub(r"(localhost|127\.0\.0\.1):\d+", f"127.0.0.1:{self.server.port}", block.text)
        path = Path(block.file or f"line-{block.line}.{block.language}").absolute()
        if block.file.startswith("examples/"):
            assert path.read_text() == text, "the page and the example differ"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, block, path):
        runner = getattr(self, f"run_{block.language}", None)
        assert runner, f"nothing runs a block of {block.language!r}"
        runner(block, path)

    def check_syntax(self, block, path):
        """test_references.py checks the commands and flags in such a block."""
        if block.language == "sh":
            assert list(_commands(block.text))
        elif block.language == "yaml":
            assert yaml.safe_load(block.text)
        elif block.language == "ini":
            assert re.fullmatch(r"(\[\w+\]\n(\w+=.+\n)+\n?)+", block.text)
        else:
            self.run_toml(block, path)

    def start(self, *argv, code=0):
        finished = asyncio.run(run_command(argv, seconds=900))
        self.output = (finished.stdout + finished.stderr).decode()
        assert finished.exit_code == code, self.output

    def assay(self, *arguments):
        ran = self.project.assay(*arguments, "--json")
        assert ran.code == 0, ran.err + ran.out
        return ran.json

    def run_sh(self, block, path):
        *earlier, last = _commands(path.read_text())
        folder = self.project.path / ".folder"
        # An earlier command that fails must not be taken for the expected failure of the last.
        script = [
            f"exec 2>&1; set -uo pipefail; trap {shlex.quote(f'pwd > {folder}')} EXIT",
            *(f"{{ {command}}} || exit 99" for command in earlier),
            last,
        ]
        self.start("bash", "-c", "\n".join(script), code=int(block.exit))
        self.monkeypatch.chdir(folder.read_text().strip())

    def run_text(self, block, path):
        assert not block.file, "no later block names this file"
        printed = iter(" ".join(line.split()) for line in self.output.splitlines())
        for line in filter(None, map(str.split, block.text.splitlines())):
            pattern = ".*".join(map(re.escape, " ".join(line).split("...")))
            if self.is_live:  # A real model's counts may differ from one processor to another.
                pattern = re.sub(r"\d+", r"\\d+", pattern)
            if pattern != ".*":
                found = any(re.fullmatch(pattern, each) for each in printed)
                assert found, f"{' '.join(line)!r} is not in:\n{self.output}"

    def run_python(self, block, path):
        self.start(sys.executable, path, code=int(block.exit))

    def run_json(self, block, path):
        json.loads(block.text)

    def run_jsonl(self, block, path):
        assert all(json.loads(line) for line in block.text.splitlines())

    def run_toml(self, block, path):
        assert tomllib.loads(block.text)
        folder = self.project.path / f"line-{block.line}"
        folder.mkdir()
        shutil.copy(path, folder / "assay.toml")
        assert load_config(folder).root == folder

    def run_yaml(self, block, path):
        document = yaml.safe_load(block.text)
        if "expect" in document:
            self.assay("eval", "behavior", path)
        elif "match" in document:
            name = document["match"][0].strip("*")
            assert str(path) in json.dumps(self.assay("models", "profile", f"ollama:{name}"))
        else:
            self.run_suite(path)

    def run_markdown(self, block, path):
        if "\nscope:" not in block.text:
            self.run_suite(path if block.file else path.rename(path.with_suffix(".md")))
            return
        folder = self.project.path / f"line-{block.line}"
        folder.mkdir()
        shutil.copy(path, folder / "page.md")
        assert self.assay("kb", "context", "anything", "--kb", folder)["problems"] == []

    def run_suite(self, path):
        counts = self.assay("run", path, "--model", MODEL)["counts"]
        assert counts["pass"] == sum(counts.values()) > 0


@pytest.fixture
def reader(project, scripted, monkeypatch):
    return Reader(project, scripted, monkeypatch)


def test_the_page_runs(page, reader, monkeypatch):
    needs_a_sandbox = any(re.search("solve code|--verify", block.text) for block in page.blocks)
    if needs_a_sandbox and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    reader.follow(page)


@pytest.mark.live
def test_what_installs_or_needs_a_real_model(live_page, real_model, checkout, request, monkeypatch):
    real_model("embedded")
    monkeypatch.delenv("ASSAY_RETRIEVAL")
    reader = request.getfixturevalue("reader")  # Only now, so that its server is the one in use.
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=checkout, text=True).split("\0"):
        if (checkout / name).is_file():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / name, name)
    reader.follow(live_page, live=True)
    print(reader.output)


@pytest.mark.parametrize(
    "blocks",
    [
        "```sh\nfalse\ntrue\n```",
        "```sh\nfalse && true\ntrue\n```",
        "```sh\nfalse | cat\n```",
        "```sh exit=1\ntrue\n```",
        "```sh exit=1\nfalse\nfalse\n```",
        "```sh\necho one\n```\n```text\ntwo\n```",
        "```text\nprinted by nothing\n```",
        "```\nno language\n```",
        "    an indented block",
        "```rust\nfn main() {}\n```",
        "- ```sh\n  false\n  ```",
        "```sh skip\ntrue\n```",
        '```sh unrun="a reason"\nif then\n```',
        "```yaml\ncases: [{prompt: Hello., checks: [contains: absent]}]\n```",
        "```yaml file=unused.yaml\nchecks: [json]\n```",
        "```csv file=unused.csv\nid\n```",
        "```markdown\n---\nscope: nowhere\n---\n# A page\n```",
        "```toml\n[rolse]\n```",
        "```json\n{,}\n```",
        "```python\nraise SystemExit(1)\n```",
    ],
)
def test_a_wrong_block_fails(blocks, project, reader, read_page):
    path = project.write("page.md", blocks.encode())
    with pytest.raises(Exception):  # noqa: B017 (each kind of block fails in its own way)
        reader.follow(read_page(path))
