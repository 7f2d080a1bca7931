"""Install the peers, each in a folder of its own outside the checkout.

The benchmarks do this on first use. `python -m benchmarks.install` does it ahead of time.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.console import BenchmarkError, entry_point, note

CACHE = user_cache_path("assay-benchmarks")


@dataclass(frozen=True, slots=True, kw_only=True)
class Peer:
    package: str
    release: str
    installer: Callable[["Peer"], str]
    companion: str = ""

    @property
    def folder(self) -> Path:
        return CACHE / f"{self.package}-{self.release}"

    def version(self) -> str:
        """Return the installed version, installing the peer if that has not been done."""
        # Written last, so that an interrupted install starts over.
        stamp = self.folder / "installed-version"
        if not stamp.exists():
            note(f"Installing {self.package} {self.release} into {self.folder}")
            shutil.rmtree(self.folder, ignore_errors=True)
            CACHE.mkdir(parents=True, exist_ok=True)
            stamp.write_text(self.installer(self))
        return stamp.read_text()

    def program(self, name: str) -> Path:
        self.version()
        return self.folder / "bin" / name


def _call(*argv: str | Path, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(argv, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        command = " ".join(map(str, argv))
        raise BenchmarkError(f"`{command}` failed:\n{done.stderr[-2000:]}")
    return done.stdout.strip()


def _with_pip(peer: Peer) -> str:
    python = peer.folder / "bin" / "python"
    _call(sys.executable, "-m", "venv", peer.folder)
    requirement = f"{peer.package}=={peer.release}.*"
    _call(python, "-m", "pip", "install", "--compile", requirement, peer.companion)
    listing = json.loads(_call(python, "-m", "pip", "list", "--format", "json"))
    versions = {row["name"].replace("_", "-"): str(row["version"]) for row in listing}
    return versions[peer.package]


def _with_npm(peer: Peer) -> str:
    if not shutil.which("micromamba"):
        raise BenchmarkError(
            f"{peer.package} runs on a Node.js that micromamba installs. "
            "Install micromamba, or leave this peer out with --tools."
        )
    _call("micromamba", "create", "-y", "-p", peer.folder, "-c", "conda-forge", "nodejs>=22")
    programs = peer.folder / "bin"
    env = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    package = f"{peer.package}@{peer.release}"
    _call(programs / "npm", "install", "--global", "--prefix", peer.folder, package, env=env)
    manifest = peer.folder / "lib" / "node_modules" / peer.package / "package.json"
    return str(json.loads(manifest.read_text())["version"])


INSPECT = Peer(package="inspect-ai", release="0.3.299", installer=_with_pip, companion="openai")
PYDANTIC_EVALS = Peer(
    package="pydantic-evals",
    release="2.85",
    installer=_with_pip,
    companion="pydantic-ai-slim[openai]",
)
LANGEXTRACT = Peer(package="langextract", release="1.7", installer=_with_pip, companion="openai")
PROMPTFOO = Peer(package="promptfoo", release="0.126", installer=_with_npm)


def main() -> None:
    for peer in (PROMPTFOO, PYDANTIC_EVALS, INSPECT):
        print(f"{peer.package} {peer.version()} in {peer.folder}")


if __name__ == "__main__":
    entry_point(main)
