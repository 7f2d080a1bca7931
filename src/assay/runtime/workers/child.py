"""What a worker does: it loads a user's file and calls a function of it.

There a function can print, crash or hang without harming the run.
"""

import importlib.util
import inspect
import json
import os
import sys
import time
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from assay.runtime.workers.functions import Returned, arity_of, as_json, call, raised
from assay.runtime.workers.opened_files import OpenedFiles

_MOST_BYTES = 32 * 2**20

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
        value = call(function, _arity_of(function), arguments)
        if inspect.isawaitable(value):
            value = event_loop().run_until_complete(value)
        encoded = as_json(value)
    except BaseException as error:
        return raised(error, target["file"])
    if len(encoded) > _MOST_BYTES:
        return Returned(crash="it returned more than 32 MB")
    return Returned(json.loads(encoded))
