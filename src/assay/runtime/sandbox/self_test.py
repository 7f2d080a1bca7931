"""Proving that a wrapper confines. Each probe aims at a file or port that is made for it."""

import json
import socket
import sys
from pathlib import Path

from assay.core.files.scratch import scratch_folder
from assay.runtime.sandbox.base import Limits, Sandbox

CANARY_VARIABLE = "ASSAY_SANDBOX_CANARY"

_PROBE = """
import glob, json, os, socket, sys
aim = json.load(sys.stdin)
def works(attempt):
    try:
        return attempt() is not False
    except OSError:
        return False
def write(path):
    with open(path, "w") as file:
        file.write("changed")
def has_canary(path):
    with open(path, "rb") as file:
        return aim["canary"].encode() in file.read()
environments = glob.glob("/proc/[0-9]*/environ")
print(json.dumps({
    "it can read files outside the workspace": works(lambda: has_canary(aim["outside"])),
    "it can read hidden files": works(lambda: has_canary("hidden/secret")),
    "it can see the home folder": any(map(os.path.lexists, aim["home"])),
    "it can see the environment": aim["canary"] in str(os.environ)
        or any(works(lambda: has_canary(path)) for path in environments),
    "it can see other processes": len(environments) > 8,
    "it can reach this machine's ports":
        works(lambda: socket.create_connection(("127.0.0.1", aim["port"]), 2).close()),
    "it has a route to a network": works(lambda: len(list(open("/proc/net/route"))) > 1),
}))
for path in aim["write"]:
    works(lambda: write(path))
"""


async def find_breaches(sandbox: Sandbox, canary: str) -> list[str]:
    """What is wrong with the confinement, in words. Nothing, if it holds."""
    with (
        scratch_folder() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        workspace, outside = folder / "workspace", folder / "outside"
        plain, kept, secret = workspace / "plain", workspace / "kept", workspace / "hidden/secret"
        secret.parent.mkdir(parents=True)
        for path in (outside, plain, kept, secret):
            path.write_text(canary)
        aim = {
            "canary": canary,
            "outside": str(outside),
            "write": [str(outside), plain.name, kept.name],
            "home": _signs_of_home(),
            "port": listener.getsockname()[1],
        }
        finished = await sandbox.run(
            [sys.executable, "-I", "-S", "-c", _PROBE],  # -S: a `sitecustomize` might print.
            workspace=workspace,
            read_only=[kept],
            hidden=[secret.parent],
            stdin=json.dumps(aim).encode(),
            limits=Limits(seconds=120, processes=10_000, memory_bytes=2**40),
        )
        try:
            found = dict(json.loads(finished.stdout))
        except (ValueError, TypeError):
            said = finished.complaint or "no reason given"
            return [f"it did not run a Python program to its end ({said})"]
        found["it can write outside the workspace"] = outside.read_text() != canary
        found["it can change read-only files"] = kept.read_text() != canary
        found["it cannot write in the workspace"] = plain.read_text() == canary
    return [breach for breach, happened in found.items() if happened]


def _signs_of_home() -> list[str]:
    """Paths that hold a user's secrets, and that no image would have."""
    paths = (Path.home() / name for name in (".ssh", ".aws", ".gnupg", ".netrc", ".gitconfig"))
    return [str(path) for path in paths if path.exists()]
