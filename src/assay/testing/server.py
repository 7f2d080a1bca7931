"""A server on loopback that speaks Ollama's API and Chat Completions from a script."""

import asyncio
import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

from aiohttp import web

from assay.testing.dialects import reply_body
from assay.testing.script import Call, Scripted

Line = str | Scripted
Script = Line | Sequence[Line] | Callable[[Call], Line]


class FakeServer:
    """Use it in a `with` block. Its attributes can be changed while it runs.

    `script` is one reply, a list whose last reply repeats, or a function of the call.
    `routes` maps any other path to the JSON that it returns, or to a function of the JSON posted.
    Bytes are returned as they are.
    """

    def __init__(self, script: Script = "ok", *, models: Sequence[str] = ("fake",)) -> None:
        self.script = script
        self.digests = {name: hashlib.sha256(name.encode()).hexdigest() for name in models}
        self.capabilities = ["completion", "tools"]
        self.routes: dict[str, Any] = {}
        self.calls: list[Call] = []
        self.most_at_once = 0
        self.port = 0
        self._at_once = 0
        self._stop: Callable[[], object] | None = None

    @property
    def script(self) -> Script:
        return self._script

    @script.setter
    def script(self, script: Script) -> None:
        self._script, self._next_line = script, 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self) -> dict[str, str]:
        """The variables that send `ollama:` and `openai:` models here."""
        return {"OLLAMA_HOST": self.url, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def start(self) -> Self:
        """After `stop`, it starts again on the same port."""
        loop = asyncio.new_event_loop()
        application = web.Application(client_max_size=2**28)
        application.router.add_route("*", "/{path:.*}", self._handle)
        runner = web.AppRunner(application, shutdown_timeout=0.01, handler_cancellation=True)
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()

        async def listen() -> None:
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", self.port).start()
            self.port = runner.addresses[0][1]

        def stop() -> None:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

        asyncio.run_coroutine_threadsafe(listen(), loop).result()
        self._stop = stop
        return self

    def stop(self) -> None:
        if stop := self._stop:
            self._stop = None
            stop()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        body = await request.json() if request.can_read_body else None
        if request.path in self.routes:
            route = self.routes[request.path]
            found = route(body) if callable(route) else route
            return (
                web.Response(body=found) if isinstance(found, bytes) else web.json_response(found)
            )
        if request.path in ("/api/chat", "/v1/chat/completions") and body:
            is_ollama = request.path == "/api/chat"
            call = Call("ollama" if is_ollama else "openai", body, dict(request.headers))
            return await self._chat(request, call)
        found = self._description(request.path, body or {})
        return web.json_response(found or {"error": "not found"}, status=200 if found else 404)

    def _description(self, path: str, body: dict[str, Any]) -> dict[str, Any] | None:
        if path == "/api/tags":
            return {"models": [{"name": name, "digest": d} for name, d in self.digests.items()]}
        if path == "/api/show" and body.get("model") in self.digests:
            return {"capabilities": self.capabilities}
        if path == "/api/version":
            return {"version": "0.0.0-fake"}
        if path == "/v1/models":
            return {"data": [{"id": name} for name in self.digests]}
        return None

    def _reply_to(self, call: Call) -> Scripted:
        if call.model not in self.digests:
            return Scripted(status=404, error=f"model '{call.model}' not found")
        script = self._script
        if callable(script):
            line = script(call)
        elif isinstance(script, str | Scripted):
            line = script
        else:
            line = script[min(self._next_line, len(script) - 1)]
            self._next_line += 1
        return Scripted(line) if isinstance(line, str) else line

    async def _chat(self, request: web.Request, call: Call) -> web.StreamResponse:
        self.calls.append(call)
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            reply = self._reply_to(call)
            await asyncio.sleep(reply.delay)
            body = reply_body(call, reply)
            if reply.breaks:
                return await _break(request, reply, body)
            return web.Response(
                body=body,
                status=reply.status,
                headers=reply.headers,
                content_type="application/json",
            )
        finally:
            self._at_once -= 1


async def _break(request: web.Request, reply: Scripted, body: bytes) -> web.StreamResponse:
    response = web.StreamResponse()
    with suppress(ConnectionError):
        if reply.breaks != "before reply":
            await response.prepare(request)
            await response.write(body[: len(body) // 2])
        while reply.breaks in ("drips", "never ends"):
            await response.write(b" " if reply.breaks == "drips" else b" " * 2**20)
            await asyncio.sleep(0.02 if reply.breaks == "drips" else 0)
    if request.transport:
        request.transport.close()
    return response
