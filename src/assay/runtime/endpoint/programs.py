"""Observing programs: each gets an address of its own, so each call has one sample."""

import asyncio
import os
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from msgspec import structs

from assay.core.errors import Cause
from assay.models.listener import Listener
from assay.models.model import Model, WrappedModel
from assay.models.records import Fault, Reply, Request
from assay.models.settings import Settings
from assay.runtime.endpoint.calls import ChatCall
from assay.runtime.endpoint.openai import LABELS
from assay.runtime.endpoint.recovery import InnerCall
from assay.runtime.endpoint.relay import EMBEDDINGS, Relay
from assay.runtime.endpoint.server import RecordingEndpoint, variables_for
from assay.runtime.session import PROGRAM, PROGRAMS, Session
from assay.runtime.workers.child import OBSERVED
from assay.runtime.workers.pool import Workers

_SEED_RANGE = 2**31 - 1
_TOO_LATE = Fault(Cause.UNSUPPORTED, "The program has already given its answer to this case.")


class _Seeded(WrappedModel):
    """Gives a call that has no seed one from its sample. No tape holds it, so no match needs it.

    A request that is made again gets the next one: the program may want another reply.
    """

    def __init__(self, model: Model, seed: int) -> None:
        super().__init__(model)
        self._seed = seed
        self._asked: Counter[str] = Counter()

    async def ask(self, request: Request) -> Reply | Fault:
        if request.settings.seed is None:
            self._asked[asked := request.digest()] += 1
            step = (self._asked[asked] - 1) * 1_000_003  # Far from the seeds of other repeats.
            request = request.seeded((self._seed + step - 1) % _SEED_RANGE + 1)
        return await self._model.ask(request)


class SampleCalls:
    """The calls of one sample.

    A stream is sent once its reply is proved, so the program sees just what a replay will give it.
    """

    def __init__(
        self, session: Session, relay: Relay, reference: str, settings: Settings, seed: int
    ) -> None:
        """`session` is the sample's, and `settings` are for those that the program leaves open."""
        self.calls: list[InnerCall] = []
        self._session, self._relay, self._settings = session, relay, settings
        self._taping = session.models.taping and replace(session.models.taping, inner=True)
        model = _Seeded(session.models.with_taping(None).get(reference), seed)
        self._model = self._taping.around(model) if self._taping else model
        self._tasks: list[asyncio.Task[Reply | Fault]] = []

    async def chat(self, call: ChatCall, listener: Listener | None) -> Reply | Fault:
        request = call.request_for(self._model.spec, self._settings)
        if extra := request.settings.extra:  # A label is often new in each run, and fits no tape.
            kept = {name: value for name, value in extra.items() if name not in LABELS} or None
            request = structs.replace(
                request, settings=structs.replace(request.settings, extra=kept)
            )
        return await self._make(request, self._session.ask(self._model, request, PROGRAM))

    async def relay(self, path: str, body: dict[str, Any]) -> Reply | Fault:
        request = self._relay.request_of(path, body)

        async def pass_on() -> Reply | Fault:
            def call() -> Coroutine[Any, Any, Reply | Fault]:
                return self._relay.answer(path, body, request)

            reference = self._model.spec.reference
            result = await (
                self._taping.answer(reference, request, call) if self._taping else call()
            )
            self._note("relay", f"/{path}", result)
            return result

        work = self._make(request, pass_on(), is_chat=False) if path in EMBEDDINGS else pass_on()
        return await work

    def refused(self, fault: Fault) -> None:
        self._note("refused", "A call", fault)
        self.calls.append(InnerCall((), fault, len(self.calls)))

    def _note(self, kind: str, what: str, result: Reply | Fault) -> None:
        fault = result if isinstance(result, Fault) else None
        said = f"{fault.cause}: {fault.detail}" if fault else "passed on"
        self._session.journal.note(kind, summary=f"{what}: {said}", cause=fault and fault.cause)

    async def _make(
        self, request: Request, work: Coroutine[Any, Any, Reply | Fault], *, is_chat: bool = True
    ) -> Reply | Fault:
        """To its end, even if the program stops waiting: it is paid for, and a replay needs it."""
        earlier = len(self.calls)

        def count(task: asyncio.Task[Reply | Fault]) -> None:
            if not (task.cancelled() or task.exception()):
                self.calls.append(InnerCall(request.messages, task.result(), earlier, is_chat))

        self._tasks.append(task := asyncio.create_task(work))
        task.add_done_callback(count)
        return await asyncio.shield(task)

    async def end(self, seconds: float) -> None:
        """Give the calls that are still under way this long."""
        try:
            if waiting := [task for task in self._tasks if not task.done()]:
                await asyncio.wait(waiting, timeout=seconds)
        finally:
            for task in self._tasks:
                task.cancel()
            ends = await asyncio.gather(*self._tasks, return_exceptions=True)
        if failure := next((end for end in ends if isinstance(end, Exception)), None):
            raise failure


class _Address:
    """A key and the process that has it. A client made at import keeps it, sample after sample."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.workers = Workers(1, environment=environment)
        self.observation: SampleCalls | None = None

    async def chat(self, call: ChatCall, listener: Listener | None) -> Reply | Fault:
        return await self.observation.chat(call, listener) if self.observation else _TOO_LATE

    async def relay(self, path: str, body: dict[str, Any]) -> Reply | Fault:
        return await self.observation.relay(path, body) if self.observation else _TOO_LATE

    def refused(self, fault: Fault) -> None:
        if self.observation:
            self.observation.refused(fault)


class Programs:
    """A session's endpoint. No process serves two models, as it may remember answers."""

    def __init__(self, session: Session) -> None:
        self._failures: list[Exception] = []
        self._endpoint = RecordingEndpoint(self._failures.append)
        self._keys = session.key_variables()
        self._relays: dict[str, Relay] = {}
        self._idle: dict[str, list[_Address]] = {}

    @classmethod
    async def of(cls, session: Session) -> "Programs":
        async def start() -> Programs:
            programs = cls(session)
            session.on_close(programs._close)
            await programs._endpoint.listen()
            return programs

        return await session.once(PROGRAMS, start)

    @asynccontextmanager
    async def observing(
        self, session: Session, reference: str, settings: Settings, seed: int
    ) -> AsyncIterator[tuple[SampleCalls, Workers]]:
        """The programs that those workers run, or that get their environment, are observed."""
        if reference not in self._relays:
            self._relays[reference] = Relay(
                session, session.models.with_taping(None).get(reference)
            )
        idle = self._idle.setdefault(reference, [])
        address = idle.pop() if idle else self._new_address()
        relay = self._relays[reference]
        address.observation = observation = SampleCalls(session, relay, reference, settings, seed)
        try:
            yield observation, address.workers
        finally:
            address.observation = None
            try:
                await observation.end(0)
            finally:
                idle.append(address)
        if self._failures:
            raise self._failures[0]

    def _new_address(self) -> _Address:
        key = f"assay-{secrets.token_hex(16)}"
        own = dict.fromkeys(self._keys, key) | variables_for(self._endpoint.url, key)
        own[OBSERVED] = "1"
        self._endpoint.admit(key, address := _Address(own | _without_a_proxy()))
        return address

    async def release(self, reference: str) -> None:
        """End the processes of a model whose turn is over."""
        await asyncio.gather(*(each.workers.close() for each in self._idle.pop(reference, ())))

    async def _close(self) -> None:
        for reference, relay in self._relays.items():
            await self.release(reference)
            await relay.close()
        await self._endpoint.close()


def _without_a_proxy() -> dict[str, str]:
    """Clients differ in which spelling they read."""
    hosts = [host for name in ("NO_PROXY", "no_proxy") if (host := os.environ.get(name))]
    listed = "*" if "*" in hosts else ",".join(dict.fromkeys([*hosts, "127.0.0.1"]))
    return {"NO_PROXY": listed, "no_proxy": listed}
