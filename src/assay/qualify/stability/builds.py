"""Building an index and manifests again and again, in processes that order sets otherwise."""

import asyncio
import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from assay.core.encoding import digest, shorten, to_json
from assay.core.errors import CallError, Cause
from assay.core.processes.child import Child
from assay.knowledge.retrieve.manifest import manifest_from
from assay.knowledge.retrieve.standing import Audience
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import open_index
from assay.qualify.bases import with_state_in

PROCESSES = 4
_BUILDS_IN_EACH = 5
BUILDS = PROCESSES * _BUILDS_IN_EACH
_SECONDS = 3600


class ManifestTask(Struct, frozen=True):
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
    probes: list[ManifestTask]
    today: datetime.date  # One date for all, though midnight may pass.


async def build_repeatedly(
    base: KnowledgeBase, probes: list[ManifestTask], scratch: Path
) -> list[Build]:
    config, today = base.config, datetime.date.today()

    async def build_with(hash_seed: str) -> list[Build]:
        state = str(scratch / hash_seed)
        order = _Order(str(config.root), str(base.folder), state, config.projects, probes, today)
        child = Child(environment={"PYTHONHASHSEED": hash_seed})
        try:
            return await asyncio.wait_for(child.call_async(_builds, to_json(order)), _SECONDS)
        except Exception as error:
            why = shorten(f"{type(error).__name__}: {error}")
            raise CallError(
                Cause.CHECK_ERROR, f"A process could not build the index. {why}"
            ) from None
        finally:
            child.kill()

    batches = await asyncio.gather(*(build_with(str(n + 1)) for n in range(PROCESSES)))
    return [build for batch in batches for build in batch]


def _build(order: _Order) -> Build:
    base = with_state_in(Path(order.state), Path(order.root), Path(order.folder), order.projects)
    with open_index(base, rebuild=True) as index:
        manifests = [
            manifest_from(index, probe.task, replace(probe.audience, today=order.today))
            for probe in order.probes
        ]
        return Build(index.digest(), tuple(digest(manifest.document()) for manifest in manifests))


def _builds(encoded: bytes) -> list[Build]:
    order = msgspec.json.decode(encoded, type=_Order)
    return [_build(order) for _ in range(_BUILDS_IN_EACH)]
