"""The seam: a request in, a proven reply or a named fault out."""

import asyncio
import time

from msgspec import structs

from assay.errors import CallError, Cause
from assay.ledger.records import Usage
from assay.models.backend import Backend
from assay.models.pacing import Pacer, default_deadline
from assay.models.proof import prove
from assay.models.records import Fault, ModelInfo, Reply, Request
from assay.models.references import ModelSpec
from assay.models.settings import UNSET
from assay.observer import Observer


class Model:
    def __init__(
        self, spec: ModelSpec, backend: Backend, observer: Observer, concurrency: int | None = None
    ) -> None:
        self.spec = spec
        self._backend = backend
        self._observer = observer
        self._concurrency = concurrency
        self._probing = asyncio.Lock()
        self._probed: tuple[ModelInfo, Pacer, float] | None = None

    async def probe(self) -> ModelInfo:
        """Identify the model, once. Raises CallError if there is no server or no such weights."""
        return (self._probed or await self._probe())[0]

    async def _probe(self) -> tuple[ModelInfo, Pacer, float]:
        async with self._probing:
            if self._probed is None:
                info = await self._backend.probe()
                pacer = Pacer(self.spec.reference, self._concurrency or info.slots, self._observer)
                self._probed = info, pacer, default_deadline(info.parameters, self.spec.name)
            return self._probed

    async def ask(self, request: Request) -> Reply | Fault:
        """Call the model. What goes wrong with the call is returned, never raised."""
        if self.spec.settings is not UNSET:
            request = structs.replace(request, settings=request.settings.over(self.spec.settings))
        trace = Reply(usage=Usage())
        try:
            reply = await self._send(request, trace)
        except CallError as error:
            return Fault(error.cause, error.detail, trace)
        reply.sent = trace.sent
        reply.usage.attempts = trace.usage.attempts
        reply.usage.seconds = trace.usage.seconds
        return prove(request, reply)

    async def _send(self, request: Request, trace: Reply) -> Reply:
        """`trace` keeps what was sent and spent, which matters most when this raises."""
        info, pacer, deadline = self._probed or await self._probe()
        if request.local_only and not info.on_this_machine:
            raise CallError(
                Cause.UNSUPPORTED,
                f"This text must stay on this machine, and {self.spec.reference} may not be on "
                "it. Nothing was sent. Use a local model, or vouch for the server with "
                "`local = true` in assay.toml.",
            )

        async def timed_send() -> Reply:
            started = time.perf_counter()
            try:
                return await self._backend.send(request, body)
            finally:
                trace.usage.seconds = time.perf_counter() - started

        while True:
            body = await self._backend.prepare(request, info)
            trace.sent = body.decode()
            trace.usage.attempts += 1
            try:
                return await pacer.attempt(timed_send, request.settings.timeout or deadline)
            except CallError as error:
                if not await pacer.wait_to_retry(error, trace.usage.attempts):
                    raise

    async def close(self) -> None:
        """Free the model's memory and connections. It can be asked again."""
        await self._backend.close()
