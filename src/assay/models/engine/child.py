"""What runs in the engine's own process: llama.cpp's server."""

import atexit
import ctypes
import os
import re
import sys
import time
from contextlib import suppress
from enum import Enum
from functools import reduce
from pathlib import Path
from typing import Any

_servers: list[tuple[object, float]] = []  # With the seconds that each took to load.


def start_server(settings: dict[str, Any]) -> str:
    """Load the model, and return the address at which it is served until the process ends."""
    xllamacpp = _library()
    if kernels := settings.pop("kernels"):
        load_kernels(kernels)
    without_gpu = settings.pop("without_gpu")
    if not has_gpu():
        settings = without_gpu | settings
    parameters = xllamacpp.CommonParams()
    for name, value in settings.items():
        _assign(parameters, name, value)
    started = time.perf_counter()
    server = xllamacpp.Server(parameters)
    _servers.append((server, time.perf_counter() - started))
    atexit.register(os._exit, 0)  # An orderly end would wait for the requests under way.
    return str(server.listening_address)


def load_seconds_and_memory() -> tuple[float, int | None]:
    """The memory is the most that this process has held, in bytes."""
    memory = None
    if sys.platform == "darwin":  # Its GPU shares this memory.
        import resource

        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux's `getrusage` would count the parent's memory too. A GPU's own is in neither.
    elif sys.platform == "linux" and not has_gpu():
        with suppress(OSError):  # A container may hide /proc.
            peak = re.search(rb"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_bytes())
            memory = int(peak[1]) * 1024 if peak else None
    return _servers[-1][1], memory


def has_gpu() -> bool:
    return any(device["type"].name.endswith("GPU") for device in _library().get_device_info())


def load_kernels(path: str) -> None:
    """Put the CPU backend at `path` in the place of the wheel's own."""
    # The backend calls the rest of ggml, which it finds in the wheel.
    ggml = ctypes.CDLL(_library().xllamacpp.__file__, mode=ctypes.RTLD_GLOBAL)
    ggml.ggml_backend_reg_by_name.restype = ggml.ggml_backend_load.restype = ctypes.c_void_p
    built_in = ggml.ggml_backend_reg_by_name(b"CPU")
    if not ggml.ggml_backend_load(os.fsencode(path)):
        raise OSError(f"{path} cannot be loaded")
    ggml.ggml_backend_unload(ctypes.c_void_p(built_in))


def _library() -> Any:
    # A thread that spins for long while it waits starves the others when cores are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    return xllamacpp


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
