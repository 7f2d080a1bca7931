"""The seam: a request in, a proven reply or a named fault out."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from msgspec import structs

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.ledger.database import Ledger
from assay.ledger.records import Usage
from assay.models.backends.base import Backend, always_thinks
from assay.models.budget import Budget
from assay.models.choices import for_server, read_choice
from assay.models.pacing import Pacer, default_deadline
from assay.models.prompted import tools as prompted_tools
from assay.models.proof.replies import prove, was_held_to_schema
from assay.models.proof.silent_cuts import SILENT_CUTS, CutGuard, server_key
from assay.models.records import Fault, ModelInfo, Reply, Request
from assay.models.redaction import fit_to_keep
from assay.models.references import ModelSpec
from assay.models.serving import Footprint
from assay.models.settings import UNSET


class Model(Protocol):
    spec: ModelSpec

    async def probe(self) -> ModelInfo:
        """Identify the model, once. Raises CallError if there is no server or no such weights."""

    async def ask(self, request: Request) -> Reply | Fault:
        """Call the model. What goes wrong with the call is returned, never raised."""

    async def close(self) -> None:
        """Free the model's memory and connections. It can be asked again."""


class WrappedModel:
    """Passes everything on to another model. A subclass overrides what it changes."""

    def __init__(self, model: Model) -> None:
        self.spec, self._model = model.spec, model

    async def probe(self) -> ModelInfo:
        return await self._model.probe()

    async def ask(self, request: Request) -> Reply | Fault:
        return await self._model.ask(request)

    async def close(self) -> None:
        await self._model.close()


def with_defaults(request: Request, spec: ModelSpec) -> Request:
    """`request` with the settings of the model's alias and profile, where it has none."""
    if spec.settings is UNSET:
        return request
    return structs.replace(request, settings=request.settings.over(spec.settings))


def _unheard(request: Request) -> Request:
    return structs.replace(request, listener=None)


class _Server(NamedTuple):
    backend: Backend
    info: ModelInfo
    pacer: Pacer
    deadline: float
    budget: Budget
    guard: CutGuard | None


class LiveModel:
    def __init__(
        self,
        spec: ModelSpec,
        open_backend: Callable[[], Backend],
        observer: Observer,
        state_dir: Path,
        concurrency: int | None = None,
    ) -> None:
        self.spec = spec
        self._open_backend = open_backend
        self._observer = observer
        self._state_dir = state_dir
        self._concurrency = concurrency
        self._connecting = asyncio.Lock()
        self._backend: Backend | None = None
        self._server: _Server | None = None
        self._tell_once = cache(observer.notice)

    async def probe(self) -> ModelInfo:
        return (self._server or await self._connect()).info

    async def _connect(self) -> _Server:
        async with self._connecting:
            if self._server is None:
                self._backend = self._backend or self._open_backend()
                info = await self._backend.probe()
                self._server = _Server(
                    self._backend,
                    info,
                    Pacer(self.spec.reference, self._concurrency or info.slots, self._observer),
                    default_deadline(info.parameters, self.spec.name),
                    Budget(info, self.spec.name),
                    self._cut_guard(info),
                )
            return self._server

    def _cut_guard(self, info: ModelInfo) -> CutGuard | None:
        if info.server in ("embedded", "mlx"):  # Assay starts these, and they cut nothing.
            return None
        with Ledger(self._state_dir, create=False) as ledger:
            return CutGuard(info, SILENT_CUTS.get(ledger, server_key(self.spec)))

    async def ask(self, request: Request) -> Reply | Fault:
        request = with_defaults(request, self.spec)
        trace = Reply(usage=Usage())
        try:
            server = self._server or await self._connect()
            self._refuse_what_cannot_be_sent(request, server.info)
            if prompted := prompted_tools.wants_prompted_tools(request, server.info):
                self._tell_of_prompted_tools(request)
                # The reply is a decision in JSON, which is of no use in pieces.
                request = prompted_tools.with_tools_in_prompt(_unheard(request))
            if request.choices:
                can_skip_thought = not always_thinks(self.spec.name)
                request = for_server(request, server.info, can_skip_thought=can_skip_thought)
            if request.render_only:
                return await self._send(server, request, trace)
            result = await self._answer(server, request, trace)
        except CallError as error:
            return Fault(error.cause, error.detail, trace)
        if request.choices and isinstance(result, Reply):
            read_choice(request, result, server.info)
        if prompted and isinstance(result, Reply) and was_held_to_schema(result):
            prompted_tools.read_decision(result)
        return result

    async def _answer(self, server: _Server, request: Request, trace: Reply) -> Reply | Fault:
        """A budget that we chose is corrected, and the call made again, before it costs a case."""
        budget = server.budget
        sent = budget.applied_to(request)
        while True:
            try:
                reply = await self._send(server, sent, trace)
            except CallError as error:
                if not (corrected := budget.after_refusal(request, sent, error)):
                    raise
                sent = corrected
                continue
            if server.guard and server.guard.suspects(sent, reply):
                await server.guard.refuse_if_cut(sent, reply, partial(self._send_aside, server))
            if reply.tool_calls and reply.finish and budget.is_spent(sent, reply):
                reply.finish = "length"  # vLLM says `tool_calls` even of a call that it cut.
            result = prove(request, reply)
            if not budget.was_too_small(request, sent, reply):
                return result
            sent = budget.applied_to(request)

    def _refuse_what_cannot_be_sent(self, request: Request, info: ModelInfo) -> None:
        reference = self.spec.reference
        if request.local_only and not info.on_this_machine:
            raise CallError(
                Cause.UNSUPPORTED,
                f"This text must stay on this machine, and {reference} may not be on it. Nothing "
                "was sent. Use a local model, or vouch for the server with `local = true` in "
                "assay.toml.",
            )
        if info.lacks("vision") and any(message.images for message in request.messages):
            raise CallError(Cause.UNSUPPORTED, f"{reference} has no vision, so it takes no images.")

    def _tell_of_prompted_tools(self, request: Request) -> None:
        if request.settings.tool_calling != "prompt_based":
            self._tell_once(
                f"{self.spec.reference} has no tool calls of its own, so tools go in the prompt."
            )

    async def _send_aside(self, server: _Server, request: Request) -> Reply:
        return await self._send(server, _unheard(request), Reply(usage=Usage()))

    async def _send(self, server: _Server, request: Request, trace: Reply) -> Reply:
        """`trace` keeps what was sent and spent, which matters most when this raises."""
        usage = trace.usage

        async def timed_send() -> Reply:
            started = time.perf_counter()
            try:
                return await server.backend.send(request, body)
            finally:
                usage.seconds = time.perf_counter() - started

        body, failures = await server.backend.prepare(request, server.info), 0
        while True:
            trace.sent = fit_to_keep(body.decode(), request)
            usage.attempts += 1
            try:
                seconds = request.settings.timeout or server.deadline
                reply = await server.pacer.attempt(timed_send, seconds)
            except CallError as error:
                if request.listener:
                    if request.listener.has_begun:
                        raise
                    request.listener.restart()
                refused = body
                if error.transient:
                    failures += 1
                    if not await server.pacer.wait_to_retry(error, failures):
                        raise
                elif error.cause not in (Cause.UNSUPPORTED, Cause.AUTH):
                    raise
                # The backend may have learned to do without a field that it added.
                body = await server.backend.prepare(request, server.info)
                if body == refused and not error.transient:
                    raise
            else:
                reply.sent = trace.sent
                reply.usage.attempts, reply.usage.seconds = usage.attempts, usage.seconds
                return reply

    async def footprint(self) -> Footprint:
        """What the backend's `footprint(info)` says, if it has that method and is in use."""
        if self._server and hasattr(backend := self._server.backend, "footprint"):
            with suppress(CallError):
                return cast(Footprint, await backend.footprint(self._server.info))
        return Footprint()

    async def close(self) -> None:
        if self._backend:
            await self._backend.close()
