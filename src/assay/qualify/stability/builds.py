"""Building an index and manifests again and again, in processes that order sets otherwise."""

import asyncio
import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from assay.core.encoding import digest, shorten
from assay.core.errors import CallError, Cause
from assay.core.processes.child import Child
from assay.knowledge.retrieve.eligibility import Audience
from assay.knowledge.retrieve.manifest import manifest_from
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


async def build_repeatedly(
    base: KnowledgeBase, probes: list[ManifestTask], scratch: Path
) -> list[Build]:
    today = datetime.date.today()  # One date for all, though midnight may pass.
    tasks = [ManifestTask(p.task, replace(p.audience, today=today)) for p in probes]

    async def build_with(hash_seed: str) -> list[Build]:
        apart = with_state_in(scratch / hash_seed, base)
        child = Child(environment={"PYTHONHASHSEED": hash_seed})
        try:
            return await asyncio.wait_for(child.call_async(_builds, apart, tasks), _SECONDS)
        except Exception as error:
            why = shorten(f"{type(error).__name__}: {error}")
            raise CallError(
                Cause.CHECK_ERROR, f"A process could not build the index. {why}"
            ) from None
        finally:
            child.kill()

    batches = await asyncio.gather(*(build_with(str(n + 1)) for n in range(PROCESSES)))
    return [build for batch in batches for build in batch]


def _builds(base: KnowledgeBase, tasks: list[ManifestTask]) -> list[Build]:
    builds = []
    for _ in range(_BUILDS_IN_EACH):
        with open_index(base, rebuild=True) as index:
            manifests = [manifest_from(index, each.task, each.audience) for each in tasks]
            builds.append(Build(index.digest(), tuple(digest(m.document()) for m in manifests)))
    return builds
