"""What a worker does: it loads a user's file and calls a function of it.

There a function can print, crash or hang without harming the run.
"""

import importlib.util
import inspect
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from assay.runtime.workers.functions import Returned, arity_of, as_json, call, raised
from assay.runtime.workers.opened_files import OpenedFiles

OBSERVED = "ASSAY_OBSERVED"  # It is set where calls to a model lead through Assay.

_MOST_BYTES = 32 * 2**20
_SECONDS_FOR_BACKGROUND_WORK = 1

_arity_of = cache(arity_of)
_opened_files = cache(OpenedFiles)


@cache
def _distrust_fresh_sources() -> None:
    """Bytecode knows its source by size and whole second, so it would miss a quick second edit."""
    write = SourceFileLoader.set_data

    def write_if_settled(loader: SourceFileLoader, *arguments: Any, **options: Any) -> None:
        if time.time() - loader.path_stats(loader.path)["mtime"] > 1:
            write(loader, *arguments, **options)

    SourceFileLoader.set_data = write_if_settled  # type: ignore[method-assign, assignment]


@cache
def load_module(file: str) -> ModuleType:
    name = Path(file).stem
    if name in sys.modules:
        name = f"{name}_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    _distrust_fresh_sources()
    exec(compile(Path(file).read_bytes(), file, "exec"), module.__dict__)
    return module


@cache
def event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


@contextmanager
def _background_work_awaited() -> Iterator[None]:
    """A call from a thread or task that the function leaves behind must not meet the next sample.

    The wait is short, since some never end. A call that has begun by then is seen to its end.
    """
    import asyncio
    import threading

    loop = event_loop()
    threads, tasks = set(threading.enumerate()), asyncio.all_tasks(loop)
    try:
        yield
    finally:
        deadline = time.monotonic() + _SECONDS_FOR_BACKGROUND_WORK
        if left := asyncio.all_tasks(loop) - tasks:
            loop.run_until_complete(asyncio.wait(left, timeout=_SECONDS_FOR_BACKGROUND_WORK))
        for thread in set(threading.enumerate()) - threads:
            # A pool's threads stay for more work, and a dummy stands for one of another language.
            if not thread.name.startswith(("ThreadPoolExecutor", "asyncio_", "AnyIO", "Dummy")):
                with suppress(RuntimeError):  # It is only being started.
                    thread.join(max(0, deadline - time.monotonic()))


def answer_with_files(order: bytes, wanted: bool) -> tuple[Returned, dict[str, bool]]:
    opened = _opened_files() if wanted else None
    return answer(order), opened.take() if opened else {}


def answer(order: bytes) -> Returned:
    """Arguments and value are JSON, so that neither process loads the other's classes."""
    target, arguments = json.loads(order)
    try:
        os.chdir(target["folder"])
        sys.path[:0] = [root for root in target["search_path"] if root not in sys.path]
        function = getattr(load_module(target["file"]), target["name"])
        with _background_work_awaited() if OBSERVED in os.environ else nullcontext():
            value = call(function, _arity_of(function), arguments)
            if inspect.isawaitable(value):
                value = event_loop().run_until_complete(value)
        encoded = as_json(value)
    except BaseException as error:
        return raised(error, target["file"])
    if len(encoded) > _MOST_BYTES:
        return Returned(crash="it returned more than 32 MB")
    return Returned(json.loads(encoded))
