"""HTTP, with every failure of the connection translated into a cause."""

import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Mapping
from typing import NamedTuple

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from assay.core.errors import CallError, Cause
from assay.models.references import public_url

MAX_REPLY_BYTES = 32 * 2**20
_CONNECT_SECONDS = 10
_SHORTEST_SECRET = 4
# Placeholder keys are often common words, and an answer that holds one must not be altered.
SHORTEST_SECRET_IN_ANSWER = 12

OnLine = Callable[[bytes], Awaitable[None]]


class Dropped(CallError):
    """The server took the connection, and then let go of it."""


class Insecure(CallError):
    """A server is there, but no secure connection to it could be made."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Connection:
    """Follows no redirect and uses no proxy, so that only the given server is contacted."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets = sorted((secret.encode() for secret in secrets), key=len, reverse=True)
        self._session: aiohttp.ClientSession | None = None

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None = None,
        on_line: OnLine | None = None,
    ) -> Response:
        """`on_line` is given each line as it arrives, not yet redacted."""
        session = self._session or self._open()
        try:
            async with session.request(
                method, url, data=body, headers=headers, allow_redirects=False
            ) as response:
                content = await _read_within_limit(response, on_line)
        except aiohttp.ClientError as error:
            raise _translate(error, public_url(url)) from None
        shortest = SHORTEST_SECRET_IN_ANSWER if response.status < 300 else _SHORTEST_SECRET
        return Response(response.status, response.headers, self.redact(content, shortest))

    async def stream(
        self, url: str, headers: Mapping[str, str], body: bytes
    ) -> AsyncGenerator[Response]:
        """Post, and yield each line of the reply as it comes. A refusal comes whole."""
        session = self._session or self._open()
        try:
            async with session.post(
                url, data=body, headers=headers, allow_redirects=False
            ) as response:
                if response.status != 200:
                    content = self.redact(await _read_within_limit(response))
                    yield Response(response.status, response.headers, content)
                    return
                async for line in response.content:
                    yield Response(200, response.headers, self.redact(line))
        except (aiohttp.ClientError, HttpProcessingError, ValueError) as error:
            raise _translate(error, public_url(url)) from None

    def redact(self, content: bytes, shortest: int = _SHORTEST_SECRET) -> bytes:
        for secret in self._secrets:
            if len(secret) >= shortest:
                content = content.replace(secret, b"[redacted]")
        return content

    def _open(self) -> aiohttp.ClientSession:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        return self._session

    async def close(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()


async def _read_within_limit(
    response: aiohttp.ClientResponse, on_line: OnLine | None = None
) -> bytes:
    pieces, size, open_line = [], 0, bytearray()
    while piece := await response.content.readany():
        pieces.append(piece)
        size += len(piece)
        if size > MAX_REPLY_BYTES:
            raise CallError(Cause.BAD_REPLY, "The reply ran past the limit of 32 MB.")
        if on_line and response.status == 200:
            open_line += piece
            if b"\n" in piece:
                *lines, open_line = open_line.split(b"\n")
                for line in lines:
                    await on_line(bytes(line))
    return b"".join(pieces)


def _translate(error: Exception, url: str) -> CallError:
    # aiohttp's own messages can quote the URL with its credentials, so none is passed on.
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "it cannot be verified")
        return Insecure(
            Cause.AUTH,
            f"The TLS certificate of {url} is not trusted: {reason}. If you trust its issuer, "
            "set SSL_CERT_FILE to a file that holds the issuer's certificate.",
        )
    if isinstance(error, aiohttp.ClientSSLError):
        detail = f"No secure connection to {url}: {error.os_error}. Should it begin with http://?"
        return Insecure(Cause.BAD_REPLY, detail)
    if isinstance(error, aiohttp.ClientConnectorError):
        number = error.os_error.errno or 0
        reason = os.strerror(number) if number > 0 else error.os_error.strerror
        return CallError(Cause.UNREACHABLE, f"Nothing answers at {url}: {reason}.", transient=True)
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return CallError(Cause.UNREACHABLE, f"Nothing answers at {url}.", transient=True)
    if isinstance(error, aiohttp.ClientConnectionError):
        return Dropped(Cause.UNREACHABLE, f"The connection to {url} was lost.", transient=True)
    if isinstance(error, aiohttp.ClientPayloadError):
        return CallError(Cause.BAD_REPLY, f"The reply from {url} broke off.", transient=True)
    return CallError(Cause.BAD_REPLY, f"{url} did not answer in HTTP ({type(error).__name__}).")
