import json
import os
import subprocess

import pytest

UPLOADS = """\
# Uploads

Ferry splits uploads into chunks of 8 MB.

## Checksums

Each chunk carries a checksum, which the receiver compares before it acknowledges the chunk.
A chunk whose checksum differs is thrown away and asked for a second time by the receiver.

## Resuming

An interrupted upload resumes from the last chunk that the receiver has acknowledged in full.
The journal of acknowledged chunks is kept for a week, and is then deleted by the janitor.

## Compression

Chunks are compressed with zstd before the checksum of each upload chunk is computed.
The receiver decompresses every chunk of the upload after it compares the checksum.

## Parallel chunks

The receiver acknowledges four parallel chunks of one upload at the very most.
Later chunks of the upload wait until the receiver acknowledges an earlier checksum.
"""
PROXIES = "Proxies\n=======\n\nFerry tunnels through SOCKS proxies.\n"


class Repo:
    """A small project, outside the user's own folder."""

    def __init__(self, path):
        self.path, self.clock = path, 1_700_000_000
        self.write("docs/uploads.md", UPLOADS)
        self.write("docs/proxies.rst", PROXIES)
        self.write("ferry/chunks.py", "def split_upload(data):\n    return [data]\n")

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def git(self, *arguments, author="Tester"):
        self.clock += 60
        env = {
            f"GIT_{who}_{key}": value
            for who in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", author), ("EMAIL", "t@x"), ("DATE", f"{self.clock} +0000"))
        }
        argv = ["git", "-C", self.path, *arguments]
        return subprocess.check_output(argv, env=os.environ | env, text=True).strip()

    def commit(self, message, files=(), author="Tester"):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        for name, text in dict(files).items():
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self.git("rev-parse", "HEAD")

    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


@pytest.fixture
def repo(project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    # Without the embedding model, wherever the tests run.
    monkeypatch.setenv("ASSAY_CACHE", str(tmp_path_factory.mktemp("cache")))
    return Repo(tmp_path_factory.mktemp("elsewhere") / "ferry")


@pytest.fixture
def reader(server):
    """A model that finds two facts, wherever they stand."""
    facts = ("Ferry splits uploads into chunks of 8 MB.", "The limiter uses a leaky bucket.")

    def read(call):
        found = [{"quote": fact, "statement": fact} for fact in facts if fact in call.prompt]
        return json.dumps({"claims": found})

    server.script = read
    return server


@pytest.fixture
def figures():
    return lambda ran: {name: metric["value"] for name, metric in ran.json["metrics"].items()}


@pytest.fixture(autouse=True)
def no_entailment_model(monkeypatch):
    monkeypatch.setenv("ASSAY_GROUNDING_MODEL", "nli:./absent")  # Whatever this machine has.
