"""Building an index and manifests again and again, in processes that order their sets otherwise.

Run as a module, this is one of those processes.
"""

import asyncio
import datetime
import os
import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from assay.core.encoding import digest, shorten, to_json
from assay.core.errors import CallError, Cause
from assay.core.processes.interpreter import argv_for
from assay.core.processes.running import Finished, run_command
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.retrieve.standing import Audience
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.qualify.bases import with_state_in

PROCESSES = 4
_BUILDS_IN_EACH = 5
BUILDS = PROCESSES * _BUILDS_IN_EACH
_SECONDS = 3600


class Probe(Struct, frozen=True):
    task: str
    audience: Audience


class Build(Struct, frozen=True):
    """Digests of one rebuilt index, and of each probe's manifest from it."""

    index: str
    manifests: tuple[str, ...]


class _Order(Struct):
    root: str
    folder: str
    state: str
    projects: dict[str, Any]
    probes: list[Probe]
    today: datetime.date  # One date for all, though midnight may pass.


async def build_repeatedly(base: KnowledgeBase, probes: list[Probe], scratch: Path) -> list[Build]:
    config, today = base.config, datetime.date.today()

    async def build_with(hash_seed: str) -> Finished:
        state = str(scratch / hash_seed)
        order = _Order(str(config.root), str(base.folder), state, config.projects, probes, today)
        return await run_command(
            argv_for(__name__),
            seconds=_SECONDS,
            stdin=to_json(order),
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        )

    builds = []
    for finished in await asyncio.gather(*(build_with(str(n + 1)) for n in range(PROCESSES))):
        if finished.exit_code or finished.stopped_for:
            last = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            why = shorten(last) or "It was stopped."
            raise CallError(Cause.CHECK_ERROR, f"A process could not build the index. {why}")
        builds += msgspec.json.decode(finished.stdout, type=list[Build])
    return builds


def _build(order: _Order) -> Build:
    base = with_state_in(Path(order.state), Path(order.root), Path(order.folder), order.projects)
    with open_index(base, rebuild=True) as index:
        manifests = [
            manifest_from(index, probe.task, replace(probe.audience, today=order.today))
            for probe in order.probes
        ]
        return Build(index.digest(), tuple(digest(manifest.document()) for manifest in manifests))


def _main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=_Order)
    sys.stdout.buffer.write(to_json([_build(order) for _ in range(_BUILDS_IN_EACH)]))


if __name__ == "__main__":
    _main()
