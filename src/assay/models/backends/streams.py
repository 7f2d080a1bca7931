"""The frames of a reply that was streamed, whether or not we asked for that."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import msgspec

from assay.core.encoding import to_json
from assay.core.errors import CallError, Cause
from assay.models.backends.endpoint import Envelope
from assay.models.backends.http import SHORTEST_SECRET_IN_ANSWER, Connection, OnLine
from assay.models.backends.refusals import refusal
from assay.models.listener import Listener

MAX_LINES = 1_000_000

_LINE_END = re.compile(rb"\r\n?|\n")
_FIRST_OF_EVENTS = re.compile(rb"\s*(data|event|id|retry|error|):")
_FIRST_OF_LINES = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]+\s*\{")
_END_OF_EVENTS = b"[DONE]"

T = TypeVar("T")
E = TypeVar("E", bound=Envelope)


class Stream:
    """Server-sent events, or a JSON value on each line."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._is_events = bool(_FIRST_OF_EVENTS.match(body))
        # Whether it ended as its framing demands. That is known once `frames` has been read.
        self.is_whole = not self._is_events

    @staticmethod
    def is_one(body: bytes) -> bool:
        return bool(_FIRST_OF_EVENTS.match(body) or _FIRST_OF_LINES.match(body))

    def frames(self, decoder: msgspec.json.Decoder[T]) -> Iterator[T]:
        """A last frame that was cut is left out. Any other that is unreadable raises."""
        texts = self._events() if self._is_events else filter(bytes.strip, self._lines())
        for text in texts:
            if text.strip() == _END_OF_EVENTS:
                self.is_whole = True
                if next(texts, None):
                    raise out_of_order()
                return
            try:
                frame = decoder.decode(text)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                is_alien = isinstance(error, msgspec.ValidationError)
                if (is_alien and not _END_OF_EVENTS.startswith(text)) or next(texts, None):
                    raise
                self.is_whole = False
                return
            yield frame

    def _events(self) -> Iterator[bytes]:
        kind, data = b"", list[bytes]()
        for line in self._lines():
            name, _, value = line.partition(b":")
            if name in (b"data", b"error"):  # An older llama-server has a field for errors.
                data.append(value.removeprefix(b" "))
            if name in (b"event", b"error"):
                kind = value.strip() if name == b"event" else name
            if not line:
                text = b"\n".join(data)
                if kind == b"error":
                    yield msgspec.json.encode({"error": text.decode(errors="replace") or "error"})
                elif text.strip() and kind != b"ping":
                    yield text
                kind, data = b"", []

    def _lines(self) -> Iterator[bytes]:
        """An empty line follows the last, to end its event."""
        start = 0
        for number, end in enumerate(_LINE_END.finditer(self._body)):
            if number == MAX_LINES:
                raise CallError(Cause.BAD_REPLY, f"The stream has over {MAX_LINES:,} lines.")
            yield self._body[start : end.start()]
            start = end.end()
        yield self._body[start:]
        yield b""


class Replies(Generic[E]):
    """Reads one kind of reply, whether it comes whole or as a stream that `assemble` joins."""

    def __init__(self, kind: type[E], assemble: Callable[[Stream], E], key: str) -> None:
        self._decoder = msgspec.json.Decoder(kind)
        self._assemble = assemble
        self._redact = Connection([key]).redact
        self._key = key if len(key) >= SHORTEST_SECRET_IN_ANSWER else ""

    def told_to(
        self, listener: Listener | None, words_in: Callable[[bytes], tuple[str, str]]
    ) -> OnLine | None:
        """`words_in` gives the answer and the reasoning in one frame."""
        if listener is None:
            return None
        listener.stop_at(self._key)

        async def on_line(line: bytes) -> None:
            try:
                words = words_in(line.removeprefix(b"data:"))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                return  # `decode` judges it, with all the rest.
            await listener.hear(*words)

        return on_line

    def decode(self, body: bytes) -> E:
        try:
            return self._decoder.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError):
            if not Stream.is_one(body):
                raise
        whole = self._assemble(Stream(body))
        if whole.error:
            raise refusal(200, {}, self._redact(to_json(Envelope(whole.error))))
        # A key that is echoed across several frames shows only now.
        return self._decoder.decode(self._redact(to_json(whole), SHORTEST_SECRET_IN_ANSWER))


def out_of_order() -> CallError:
    return CallError(Cause.BAD_REPLY, "The stream goes on after its end.", transient=True)
