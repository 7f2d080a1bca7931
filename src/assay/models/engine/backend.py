"""`local:` models: weights on this machine, served by the embedded engine."""

import asyncio
from typing import NamedTuple, Self

from msgspec import structs

from assay.core.observer import Observer
from assay.core.threads import once_in_background
from assay.models.backends.endpoint import Endpoint
from assay.models.backends.openai.chat import OpenAI
from assay.models.backends.openai.probe import template_capabilities
from assay.models.engine.chat_format import ChatFormat
from assay.models.engine.engine import Engine
from assay.models.engine.gguf_files import parts_of
from assay.models.engine.settings import default_slots
from assay.models.engine.tuned import UNTUNED, usable_tuning
from assay.models.engine.weights import obtain
from assay.models.records import ModelInfo, Reply, Request
from assay.models.references import ModelSpec
from assay.models.serving import Footprint, Serving


class _Start(NamedTuple):
    """What is fixed when an engine starts, so that each has its own."""

    context: int | None
    guesses_ahead: bool = True

    @classmethod
    def of(cls, request: Request) -> Self:
        # A label is too short to gain from guesses, and a guessed token has no probability.
        return cls(request.settings.context, not request.choices)


class Embedded:
    def __init__(self, spec: ModelSpec, observer: Observer, yes: bool) -> None:
        self._spec = spec
        self._observer = observer
        self._obtain = once_in_background(
            lambda: obtain(spec.name, base=spec.base, yes=yes, observer=observer)
        )
        self._tuning = UNTUNED
        self._format = ChatFormat("")
        self._starting = asyncio.Lock()
        self._engines: dict[_Start, tuple[Engine, OpenAI]] = {}

    async def probe(self) -> ModelInfo:
        weights = await self._obtain()
        self._tuning = await usable_tuning(self._observer)
        self._format = ChatFormat(weights.chat_template)
        added = {"vision": weights.projector, "thinking_limits": self._format.limits_thinking}
        return ModelInfo(
            identity=weights.digest,
            verified=True,
            server="embedded",
            server_version=self._tuning.engine,
            on_this_machine=True,
            parameters=weights.parameters,
            slots=default_slots(),
            cache_per_slot=True,
            capabilities=template_capabilities(weights.chat_template)
            | {name for name, present in added.items() if present},
        )

    async def serving(self, info: ModelInfo) -> Serving:
        client = await self._client(_Start(self._spec.settings.context), info)
        return await client.serving(info)

    async def footprint(self, info: ModelInfo) -> Footprint:
        weights = await self._obtain()
        parts = map(weights.path.with_name, parts_of(weights.path.name))
        files = [path for path in (*parts, weights.projector) if path and path.is_file()]
        alive = [engine for engine, _ in self._engines.values() if engine.alive]
        found = await alive[-1].footprint() if alive else Footprint()
        return structs.replace(found, disk_bytes=sum(f.stat().st_size for f in files) or None)

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        context = request.settings.context
        client = await self._client(_Start.of(request), info)
        return await client.prepare(
            self._format.write(request), structs.replace(info, window=context)
        )

    async def _client(self, start: _Start, info: ModelInfo) -> OpenAI:
        async with self._starting:
            if start in self._engines and not self._engines[start][0].alive:
                await self._stop(start)
            if start not in self._engines:
                engine = await Engine.start(
                    await self._obtain(),
                    context=start.context,
                    slots=info.slots,
                    tuning=self._tuning,
                    guesses_ahead=start.guesses_ahead,
                )
                endpoint = Endpoint(f"{engine.url}/v1", engine.key)
                self._engines[start] = engine, OpenAI(self._spec, endpoint, self._observer)
            return self._engines[start][1]

    async def send(self, request: Request, body: bytes) -> Reply:
        async with self._starting:
            client = self._engines[_Start.of(request)][1]
        if request.listener:
            request.listener.stop_at(*self._format.marks(request))
        reply = await client.send(request, body)
        if not request.render_only:
            self._format.read(request, reply)
        return reply

    async def close(self) -> None:
        for start in list(self._engines):
            await self._stop(start)

    async def _stop(self, start: _Start) -> None:
        engine, client = self._engines.pop(start)
        await client.close()
        await engine.stop()
