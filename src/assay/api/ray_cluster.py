"""`--ray`: a backend whose calls go to every node of a Ray cluster, each with its own server.

Retries, deadlines, proof, grading and the ledger stay on the driver. A call that is lost with its
node is one more transient fault, so its sample is drawn again and stored once.
"""

import asyncio
import logging
import os
from collections.abc import Awaitable
from typing import Any, TypeVar

from msgspec import structs

from assay.core.errors import CallError, Cause, InputError, missing_extra
from assay.core.observer import Observer
from assay.core.threads import in_background
from assay.models.backends.base import Backend
from assay.models.pool import BackendOpener, open_backend
from assay.models.records import ModelInfo, Reply, Request
from assay.models.references import ModelSpec, on_this_host

try:
    import ray
    from ray.exceptions import ActorUnschedulableError, RayActorError, RayError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ImportError:
    raise missing_extra("--ray", "ray") from None

T = TypeVar("T")


def cluster_opener(address: str) -> BackendOpener:
    return lambda spec, observer, yes: Cluster(address, spec, observer, yes)


def _connect(address: str) -> list[dict[str, Any]]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not ray.is_initialized():
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise CallError(Cause.UNREACHABLE, f"No Ray cluster at {address}: {error}") from None
    return [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


class _NodeBackend:
    """Runs on a node. It returns its errors, which Ray would otherwise wrap in its own."""

    def __init__(self, spec: ModelSpec, yes: bool) -> None:
        self._spec, self._yes = spec, yes
        self._backend: Backend | None = None

    async def call(self, method: str, *arguments: object) -> Any:
        try:
            if self._backend is None:
                self._backend = open_backend(on_this_host(self._spec), Observer(), self._yes)
            return await getattr(self._backend, method)(*arguments)
        except (CallError, InputError) as error:
            return error


class _Node:
    def __init__(self, described: dict[str, Any], spec: ModelSpec, yes: bool) -> None:
        self.name = f"{described['NodeManagerAddress']} ({described['NodeID'][:8]})"
        self.slots = 1
        self.busy = 0
        placement = NodeAffinitySchedulingStrategy(described["NodeID"], soft=False)
        actor = ray.remote(_NodeBackend).options(num_cpus=0, scheduling_strategy=placement)
        self._actor: Any = actor.remote(spec, yes)

    async def call(self, method: str, *arguments: object) -> Any:
        pending = self._actor.call.remote(method, *arguments)
        try:
            result = await pending
        except asyncio.CancelledError:
            ray.cancel(pending)
            raise
        except (RayActorError, ActorUnschedulableError) as error:
            reason = str(error).strip().splitlines()[-1]
            detail = f"The Ray node {self.name} cannot be used: {reason}"
            raise CallError(Cause.UNREACHABLE, detail, transient=True) from None
        except RayError as error:
            raise CallError(Cause.SERVER_ERROR, f"On {self.name}: {error}") from None
        if isinstance(result, Exception):
            raise result
        return result


class Cluster:
    def __init__(self, address: str, spec: ModelSpec, observer: Observer, yes: bool) -> None:
        self._address = address
        self._spec = spec
        self._observer = observer
        self._yes = yes
        self._nodes: list[_Node] = []
        self._warm: set[tuple[str, int | None]] = set()

    async def probe(self) -> ModelInfo:
        described = await in_background(lambda: _connect(self._address))
        nodes = [_Node(node, self._spec, self._yes) for node in described]
        probes = await asyncio.gather(*(n.call("probe") for n in nodes), return_exceptions=True)
        found: dict[_Node, ModelInfo] = {}
        for node, probe in zip(nodes, probes, strict=True):
            if isinstance(probe, ModelInfo):
                found[node], node.slots = probe, probe.slots
            elif isinstance(probe, CallError) and any(isinstance(p, ModelInfo) for p in probes):
                self._observer.notice(f"Leaving out the Ray node {node.name}: {probe.detail}")
            else:
                raise probe
        self._refuse_different_weights(found)
        self._nodes = list(found)
        return structs.replace(
            found[self._nodes[0]],
            slots=sum(node.slots for node in self._nodes),
            cache_per_slot=False,
            on_this_machine=False,
        )

    def _refuse_different_weights(self, found: dict[_Node, ModelInfo]) -> None:
        # With no digest an identity starts with the node's own URL, which says nothing of weights.
        weights = {node: info.identity.split(" ", 1)[-1] for node, info in found.items()}
        if len(set(weights.values())) > 1:
            listing = "; ".join(f"{node.name} has {digest}" for node, digest in weights.items())
            raise InputError(
                f"The nodes' digests for {self._spec.reference} differ: {listing}. "
                "Put the same weights on every node."
            )
        if not all(info.verified for info in found.values()):
            self._observer.notice(
                f"{self._spec.reference} has no digest, so the nodes are matched by name alone."
            )

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        """Each node prepares once for each window, so that loading costs no call its deadline."""
        context = request.settings.context
        cold = [node for node in self._nodes if (node.name, context) not in self._warm]
        await asyncio.gather(
            *(node.call("prepare", request, self._info_for(node, info)) for node in cold),
            return_exceptions=True,
        )
        self._warm.update((node.name, context) for node in cold)
        while True:
            node = self._least_busy()
            try:
                body: bytes = await self._on(
                    node, node.call("prepare", request, self._info_for(node, info))
                )
            except CallError:
                if node in self._nodes:
                    raise
            else:
                return body

    async def send(self, request: Request, body: bytes) -> Reply:
        node = self._least_busy()
        node.busy += 1
        try:
            reply: Reply = await self._on(node, node.call("send", request, body))
        finally:
            node.busy -= 1
        return reply

    def _info_for(self, node: _Node, info: ModelInfo) -> ModelInfo:
        return structs.replace(info, slots=node.slots)

    def _least_busy(self) -> _Node:
        return min(self._nodes, key=lambda node: node.busy / node.slots)

    async def _on(self, node: _Node, call: Awaitable[T]) -> T:
        try:
            return await call
        except CallError as error:
            if error.cause is Cause.UNREACHABLE and node in self._nodes and len(self._nodes) > 1:
                self._nodes.remove(node)
                self._observer.notice(f"Going on without the Ray node {node.name}.")
            raise

    async def close(self) -> None:
        self._warm.clear()
        await asyncio.gather(*(node.call("close") for node in self._nodes), return_exceptions=True)
