"""The engine's own process: llama.cpp's server, until standard input closes.

It reads one line of JSON, the server's parameters, and writes one line, the server's address.
It is run by its path and imports nothing of Assay, so that it starts at once.
"""

import json
import os
import sys
import threading
from enum import Enum
from functools import reduce
from typing import Any


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    # llama.cpp prints to both streams, so the address gets a descriptor of its own.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()

    # A thread that spins for long while it waits starves the others when cores are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    without_gpu = settings.pop("without_gpu")
    if not any(device["type"].name.endswith("GPU") for device in xllamacpp.get_device_info()):
        settings = without_gpu | settings
    parameters = xllamacpp.CommonParams()
    for name, value in settings.items():
        _assign(parameters, name, value)
    try:
        server = xllamacpp.Server(parameters)
    except RuntimeError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    print(server.listening_address, file=answer, flush=True)
    watcher.join()


def _exit_with_parent() -> None:
    # The system closes the pipe however the parent ends, kill -9 included.
    while os.read(0, 1024):
        pass
    os._exit(0)


def _assign(parameters: Any, dotted_name: str, value: Any) -> None:
    *path, name = dotted_name.split(".")
    owner = reduce(getattr, path, parameters)
    setattr(owner, name, _like(getattr(owner, name), value))


def _like(default: Any, value: Any) -> Any:
    """JSON has no enumerations: their members travel by name."""
    if isinstance(default, Enum):
        return type(default)[value]
    if isinstance(default, list) and default:
        return [_like(default[0], item) for item in value]
    return value


if __name__ == "__main__":
    main()
