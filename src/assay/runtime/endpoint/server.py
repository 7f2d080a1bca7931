"""The endpoint's HTTP: who may speak to it, what it takes, and how a fault is told."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from aiohttp import web

from assay.core.encoding import shorten, to_json
from assay.core.errors import Cause, InputError
from assay.models.listener import Listener
from assay.models.records import Fault, Reply, received
from assay.models.references import is_loopback
from assay.models.schemas import parse_json
from assay.runtime.endpoint import ollama, openai
from assay.runtime.endpoint.calls import ChatCall, Dialect
from assay.runtime.endpoint.relay import DESCRIPTIONS, EMBEDDINGS

MAX_REQUEST_BYTES = 32 * 2**20

_CHATS = ("v1/chat/completions", "api/chat")
_FIRST_SEGMENTS = ("", "v1", "api", "chat", "embeddings", "models")  # Any other may be a key.
_SECONDS_TO_FINISH = 1.0
# The SDKs ask again after 408, 409, 429 and 5xx, and not after the rest.
_STATUSES = {
    Cause.CONTEXT_OVERFLOW: 400,
    Cause.UNSUPPORTED: 400,
    Cause.TAPE_MISSING: 400,
    Cause.TAPE_MISMATCH: 400,
    Cause.AUTH: 403,
    Cause.MODEL_MISSING: 404,
    Cause.INVALID_DECISION: 422,
    Cause.RATE_LIMITED: 429,
    Cause.UNREACHABLE: 503,
    Cause.TIMEOUT: 504,
}


class Recipient(Protocol):
    """Whoever answers, and records, the calls that come with one key."""

    async def chat(self, call: ChatCall, listener: Listener | None) -> Reply | Fault:
        """What it does not tell the listener is sent at the end. A hang-up cancels it."""

    async def relay(self, path: str, body: dict[str, Any]) -> Reply | Fault: ...

    def refused(self, fault: Fault) -> None:
        """A call could not be taken."""


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def is_delivered(result: Reply | Fault) -> bool:
    """A reply that is cut or malformed reaches the program as it would from the server itself."""
    return received(result).finish is not None


class RecordingEndpoint:
    def __init__(self, on_failure: Callable[[Exception], None]) -> None:
        """`on_failure` hears what a recipient raises, such as that the ledger is full."""
        self.url = ""
        self._on_failure = on_failure
        self._recipients: dict[bytes, Recipient] = {}
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=_SECONDS_TO_FINISH)

    async def listen(self, host: str = "127.0.0.1", port: int = 0) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, host, port, backlog=1024).start()
        self.url = url_of(host, self._runner.addresses[0][1])

    def admit(self, key: str, recipient: Recipient) -> None:
        """With an empty key, every program on this machine may call."""
        self._recipients[_hashed(key)] = recipient

    async def close(self) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path.strip("/")
        key, _, rest = path.partition("/")
        if key not in _FIRST_SEGMENTS:  # Ollama's clients take an address, but no key.
            path = rest if _hashed(key) in self._recipients else path
        path = path if path.startswith(("v1/", "api/")) else f"v1/{path}"
        dialect: Dialect = ollama if path.startswith("api/") else openai
        response = _Response(request, dialect)
        try:
            recipient = self._recipient_of(request, key)
            if path == "v1/" and request.method != "POST":  # Clients ask so whether Ollama is up.
                return web.Response(text="Assay is running")
            try:
                answer = await self._read(request, path, recipient, response)
            except Refusal as refusal:
                if request.method == "POST":
                    recipient.refused(Fault(Cause.UNSUPPORTED, str(refusal)))
                raise
            return await answer()
        except Refusal as refusal:
            return await response.error(refusal.status, refusal.code, str(refusal))
        except Exception as error:
            self._on_failure(error)
            return await response.error(500, "assay_failed", str(error))

    def _recipient_of(self, request: web.BaseRequest, key_in_path: str) -> Recipient:
        headers = request.headers
        if "Origin" in headers or headers.get("Sec-Fetch-Site", "none") != "none":
            raise Refusal(403, "forbidden", "This endpoint takes no request from a web page.")
        for key in (key_in_path, headers.get("Authorization", "").partition(" ")[2].strip()):
            if key and (recipient := self._recipients.get(_hashed(key))):
                return recipient
        if not (recipient := self._recipients.get(_hashed(""))):
            raise Refusal(
                401, "invalid_api_key", "The key of Assay's endpoint is wrong or missing."
            )
        # A page can point a name of its own at this machine, and is then of the same origin.
        with suppress(ValueError):
            if is_loopback(f"//{headers.get('Host', 'localhost')}"):
                return recipient
        raise Refusal(403, "forbidden", "Without a key, call this endpoint as localhost.")

    async def _read(
        self, request: web.BaseRequest, path: str, recipient: Recipient, response: "_Response"
    ) -> Callable[[], Awaitable[web.StreamResponse]]:
        """The work that the request asks for. Raises Refusal."""
        if path not in (*_CHATS, *EMBEDDINGS, *DESCRIPTIONS):
            raise Refusal(
                404,
                Cause.UNSUPPORTED,
                f"Assay does not serve /{shorten(path, 80)}. It serves "
                f"/{', /'.join((*_CHATS, *EMBEDDINGS, *DESCRIPTIONS))}.",
            )
        try:
            has_body = path not in DESCRIPTIONS
            body = await _body_of(request) if has_body else {}
            call = response.dialect.read(body) if path in _CHATS else None
        except (InputError, ValueError) as error:
            message = f"Assay cannot take this request: {shorten(str(error), 400)}"
            raise Refusal(400, Cause.UNSUPPORTED, message) from None

        async def answer() -> web.StreamResponse:
            if call:
                return await response.chat(call, recipient)
            result = await recipient.relay(path, body)
            if isinstance(result, Fault):
                return await response.fault(result)
            return web.Response(text=result.text, content_type="application/json")

        return answer


class _Response:
    """It begins with its first words, so that a fault before those has its own status."""

    def __init__(self, request: web.BaseRequest, dialect: Dialect) -> None:
        self.dialect = dialect
        self._request = request
        self._stream: web.StreamResponse | None = None

    async def chat(self, call: ChatCall, recipient: Recipient) -> web.StreamResponse:
        async def pass_on(text: str, reasoning: str) -> None:
            await self._write(self.dialect.piece(call, text, reasoning, is_first=not self._stream))

        listener = Listener(pass_on) if call.streams else None
        result = await recipient.chat(call, listener)
        if isinstance(result, Fault) and not is_delivered(result):
            return await self.fault(result)
        reply = received(result)
        if not listener:
            return _json(self.dialect.whole(call, reply))
        if any(rest := listener.rest_of(reply.text, reply.reasoning)) or not self._stream:
            await pass_on(*rest)
        return await self._write(self.dialect.ending(call, reply))

    async def fault(self, fault: Fault) -> web.StreamResponse:
        # Programs look for OpenAI's own code, to shorten the prompt and ask again.
        code = "context_length_exceeded" if fault.cause is Cause.CONTEXT_OVERFLOW else fault.cause
        return await self.error(_STATUSES.get(fault.cause, 502), code, fault.detail)

    async def error(self, status: int, code: str, message: str) -> web.StreamResponse:
        told = self.dialect.error(code, message)
        return await self._write(self.dialect.frame(told)) if self._stream else _json(told, status)

    async def _write(self, data: bytes) -> web.StreamResponse:
        if self._stream is None:
            headers = {"Content-Type": self.dialect.STREAM_TYPE, "Cache-Control": "no-cache"}
            self._stream = web.StreamResponse(headers=headers)
        with suppress(ConnectionError):  # The handler is about to be cancelled.
            await self._stream.prepare(self._request)
            await self._stream.write(data)
        return self._stream


async def _body_of(request: web.BaseRequest) -> dict[str, Any]:
    # A form on a web page can send anything else, without the browser asking first.
    if request.method != "POST" or request.content_type != "application/json":
        message = "Send a POST with the header Content-Type: application/json."
        raise Refusal(415 if request.method == "POST" else 405, Cause.UNSUPPORTED, message)
    if request.headers.get("Expect", "").lower() == "100-continue":  # curl, with a long body.
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0
    content = bytearray()
    try:
        while piece := await request.content.readany():
            content += piece
            if len(content) > MAX_REQUEST_BYTES:
                raise Refusal(413, Cause.UNSUPPORTED, "The request is past the limit of 32 MB.")
    except ConnectionError:
        raise asyncio.CancelledError from None
    except web.RequestPayloadError:
        raise ValueError("its body is not encoded as its headers say") from None
    if not isinstance(body := parse_json(bytes(content)), dict):
        raise ValueError("it is not a JSON object")
    return body


def _json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=to_json(value), status=status, content_type="application/json")


def _hashed(key: str) -> bytes:
    """So that the time of a look-up tells nothing of a key."""
    return hashlib.sha256(key.encode(errors="replace")).digest()


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def variables_for(url: str, key: str) -> dict[str, str]:
    """The environment that leads a program's client to the endpoint at `url`."""
    base = f"{url}/{key}" if key else url
    return {
        "OPENAI_BASE_URL": f"{base}/v1",
        "OPENAI_API_BASE": f"{base}/v1",  # LangChain, LlamaIndex and LiteLLM.
        "OPENAI_API_KEY": key or "unused",  # The SDK wants one.
        "OLLAMA_HOST": base,
        "OLLAMA_API_BASE": base,  # LiteLLM.
    }
