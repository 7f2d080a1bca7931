"""What runs in the engine's own process: llama.cpp's server."""

import atexit
import os
from enum import Enum
from functools import reduce
from typing import Any

_servers: list[object] = []


def start_server(settings: dict[str, Any]) -> str:
    """Load the model, and return the address at which it is served until the process ends."""
    # A thread that spins for long while it waits starves the others when cores are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    without_gpu = settings.pop("without_gpu")
    if not any(device["type"].name.endswith("GPU") for device in xllamacpp.get_device_info()):
        settings = without_gpu | settings
    parameters = xllamacpp.CommonParams()
    for name, value in settings.items():
        _assign(parameters, name, value)
    server = xllamacpp.Server(parameters)
    _servers.append(server)
    atexit.register(os._exit, 0)  # An orderly end would wait for the requests under way.
    return str(server.listening_address)


def _assign(parameters: Any, dotted_name: str, value: Any) -> None:
    *path, name = dotted_name.split(".")
    owner = reduce(getattr, path, parameters)
    setattr(owner, name, _like(getattr(owner, name), value))


def _like(default: Any, value: Any) -> Any:
    """The parent does not load the library, so members of its enumerations travel by name."""
    if isinstance(default, Enum):
        return type(default)[value]
    if isinstance(default, list) and default:
        return [_like(default[0], item) for item in value]
    return value
