"""A model server's JSON API, behind its key."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import msgspec

from assay.core.encoding import digest, shorten, to_json
from assay.core.errors import CallError, Cause, InputError
from assay.models.backends.http import Connection, Insecure, OnLine, Response
from assay.models.backends.refusals import refusal
from assay.models.references import ModelSpec, public_url

_PROBE_SECONDS = 20
_held_keys: dict[str, str] = {}


class Envelope(msgspec.Struct):
    """What any reply may be, even under HTTP 200: an error."""

    error: Any = None


T = TypeVar("T")
E = TypeVar("E", bound=Envelope)


def hold_key(key: str) -> str:
    """A name to use as `key_env`. Unlike a variable of the environment, no child inherits it."""
    name = f"key #{digest(key)[:12]}"
    _held_keys[name] = key
    return name


def key_for(spec: ModelSpec) -> str:
    name = spec.key_env or ""
    key = (_held_keys.get(name) or os.environ.get(name, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{spec.key_env} holds a character that no key has. Set it again.")
    return key


class Endpoint:
    def __init__(self, url: str, key: str = "") -> None:
        parts = urlsplit(url)
        self._base, _, query = url.partition("?")
        self._query = f"?{query}" if query else ""
        self.public_url = public_url(url)
        self._headers = {"Content-Type": "application/json"}
        if key and not parts.username:
            self._headers["Authorization"] = f"Bearer {key}"
        in_query = [value for _, value in parse_qsl(query)]
        self._connection = Connection([key, parts.password or "", *in_query])

    async def call(
        self,
        path: str,
        body: bytes | None,
        decode: Callable[[bytes], E],
        on_line: OnLine | None = None,
    ) -> E:
        response = await self._request(path, body, on_line)
        if response.status != 200:
            raise refusal(*response)
        try:
            decoded = decode(response.body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            start = self._connection.redact(response.body[:4096]).decode(errors="replace")
            detail = f"The reply is not a chat completion ({error}): {shorten(start, 120)!r}"
            raise CallError(Cause.BAD_REPLY, detail, transient=True) from None
        if decoded.error:
            raise refusal(200, response.headers, self._connection.redact(response.body))
        return decoded

    async def look_up(self, path: str, kind: type[T], body: object = None) -> T | None:
        """Ask for something that not every server offers. Only a failure to connect is raised."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                response = await self._request(path, None if body is None else to_json(body))
            if response.status == 200:
                return msgspec.json.decode(response.body, type=kind)
        except TimeoutError:
            detail = f"{self.public_url} did not answer within {_PROBE_SECONDS} s."
            raise CallError(Cause.UNREACHABLE, detail) from None
        except CallError as error:
            if error.cause is Cause.UNREACHABLE or isinstance(error, Insecure):
                raise
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            pass
        return None

    async def stream(self, path: str, body: bytes) -> AsyncGenerator[bytes]:
        """The lines of a reply that comes a line at a time."""
        responses = self._connection.stream(self._url(path), self._headers, body)
        async with aclosing(responses):
            async for response in responses:
                if response.status != 200:
                    raise refusal(*response)
                if response.body.strip():
                    yield response.body

    async def _request(
        self, path: str, body: bytes | None, on_line: OnLine | None = None
    ) -> Response:
        method = "GET" if body is None else "POST"
        return await self._connection.request(method, self._url(path), self._headers, body, on_line)

    def _url(self, path: str) -> str:
        """A path that starts with `../` is beside `/v1`, where llama-server keeps its own API."""
        base = self._base.removesuffix("/v1") if path.startswith("../") else self._base
        return f"{base}/{path.removeprefix('../')}{self._query}"

    async def close(self) -> None:
        await self._connection.close()
