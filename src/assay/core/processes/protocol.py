"""What passes between Assay and its Python children, and the loop that each child runs.

The parent sends a function with its arguments, and the child sends back what it returned or
raised. Both go over a socket of their own: anything may print to the standard streams, even before
our first line runs.
"""

import pickle
import socket
import sys
from contextlib import suppress
from typing import Any

HEADER_BYTES = 8


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(HEADER_BYTES) + body


def is_whole(received: bytearray) -> bool:
    return len(received) >= HEADER_BYTES + int.from_bytes(received[:HEADER_BYTES])


def unframed(received: bytearray) -> Any:
    return pickle.loads(memoryview(received)[HEADER_BYTES:])


def receive(channel: socket.socket) -> bytearray:
    """One message. Each side waits for the other's, so no read can run into the next."""
    received = bytearray()
    while not is_whole(received):
        received += expect(channel.recv(2**16))
    return received


def expect(piece: bytes) -> bytes:
    if not piece:
        raise ConnectionResetError
    return piece


def serve(descriptor: int) -> None:
    """Answer calls until the parent's end closes, as it does however the parent ends."""
    with socket.socket(fileno=descriptor) as channel, suppress(ConnectionError):
        channel.set_inheritable(False)
        channel.setblocking(True)
        while True:
            channel.sendall(_answer(receive(channel)))


def _answer(request: bytearray) -> bytes:
    try:
        function, arguments = unframed(request)
        return framed((True, function(*arguments)))
    except Exception as error:
        return framed((False, error))
    finally:
        with suppress(Exception):  # A function may have closed or replaced it.
            sys.stdout.flush()
