"""A loopback model server that answers at once, and costs as little as it can.

It runs in a process of its own: `python -m benchmarks.server ANSWER_BYTES MODEL...` prints its
URL and serves until its standard input closes.
"""

import asyncio
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast
from urllib.request import ProxyHandler, Request, build_opener

import msgspec

from benchmarks import replies
from benchmarks.console import BenchmarkError
from benchmarks.jobs import INSTANT_MODEL

SHORT_ANSWER = len(replies.SENTENCE)
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
CHATS = {b"/v1/chat/completions": replies.openai_chat, b"/api/chat": replies.ollama_chat}
NOT_FOUND = replies.whole({"error": "not found"}, "404 Not Found")


class ChatRequest(msgspec.Struct):
    model: str
    stream: bool | None = None


class Responder:
    def __init__(self, answer_bytes: int, models: Sequence[str]) -> None:
        answer = (replies.SENTENCE * (answer_bytes // SHORT_ANSWER + 1))[:answer_bytes]
        self.calls = 0
        self.decode = msgspec.json.Decoder(ChatRequest).decode
        self.descriptions = replies.descriptions(models)
        self.chats = {
            (path, name, stream): build(name, answer, stream)
            for path, build in CHATS.items()
            for model in models
            for name in (model, f"{model}:latest")
            for stream in (False, True)
        }

    def respond(self, path: bytes, body: bytes) -> bytes:
        if path in CHATS:
            self.calls += 1
            request = self.decode(body)
            # Ollama streams unless told not to; OpenAI only when told to.
            stream = path == b"/api/chat" if request.stream is None else request.stream
            return self.chats.get((path, request.model, stream), NOT_FOUND)
        if path == b"/calls":
            return replies.whole(self.calls)
        return self.descriptions.get(path, NOT_FOUND)


class Connection(asyncio.Protocol):
    def __init__(self, responder: Responder) -> None:
        self.responder = responder
        self.buffer = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        while (head_end := self.buffer.find(b"\r\n\r\n")) >= 0:
            length = CONTENT_LENGTH.search(self.buffer, 0, head_end)
            start = head_end + 4
            end = start + (int(length[1]) if length else 0)
            if len(self.buffer) < end:
                return
            path = self.buffer.split(b" ", 2)[1]
            self.transport.write(self.responder.respond(path, self.buffer[start:end]))
            self.buffer = self.buffer[end:]


async def serve(responder: Responder) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(responder), "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)


@contextmanager
def instant_server(
    answer_bytes: int = SHORT_ANSWER, models: Sequence[str] = (INSTANT_MODEL,)
) -> Iterator[str]:
    """Start the server and yield its URL."""
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.server", str(answer_bytes), *models],
        cwd=Path(__file__).parent.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as child:
        assert child.stdout is not None
        if not (url := child.stdout.readline().strip()):
            raise BenchmarkError("The instant server did not start.")
        yield url


def fetch(url: str, body: object = None, key: str = "") -> Any:
    """GET a JSON document, or POST `body` for one, past any proxy."""
    data = None if body is None else msgspec.json.encode(body)
    request = Request(url, data, {"Content-Type": "application/json"})
    if key:
        request.add_header("Authorization", f"Bearer {key}")
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=300) as response:
            return msgspec.json.decode(response.read())
    except OSError as error:
        raise BenchmarkError(f"{url} did not answer: {error}") from error


if __name__ == "__main__":
    asyncio.run(serve(Responder(int(sys.argv[1]), sys.argv[2:])))
