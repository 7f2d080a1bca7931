"""The child process that calls users' Python functions, one JSON line in and one out.

There a function can print, crash or hang without harming the run. It imports only the standard
library, so that it starts quickly.
"""

import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any


class Variables(dict[str, Any]):
    """Finds a spreadsheet's column under any spelling of its header."""

    def __missing__(self, name: str) -> Any:
        from assay.core.files.tables import fold_name

        for known, value in self.items():
            if fold_name(known) == fold_name(str(name)):
                return value
        raise KeyError(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


@cache
def _module(file: str) -> ModuleType:
    name = Path(file).stem
    if name in sys.modules:
        name = f"{name}_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Cached bytecode can miss an edit made within the same second.
    exec(compile(Path(file).read_bytes(), file, "exec"), module.__dict__)
    return module


@cache
def _arity(function: Callable[..., Any]) -> int | None:
    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        return None
    # A later parameter with a default is the user's own, unless it is called `vars`.
    return sum(
        parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        and (index == 0 or parameter.default is parameter.empty or parameter.name == "vars")
        for index, parameter in enumerate(parameters)
    )


@cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def _call(order: dict[str, Any]) -> Any:
    target = order["function"]
    os.chdir(target["folder"])
    sys.path[:0] = [root for root in target["search_path"] if root not in sys.path]
    function = getattr(_module(target["file"]), target["name"])
    arguments = [Variables(a) if isinstance(a, dict) else a for a in order["arguments"]]
    result = function(*arguments[: _arity(function)])
    return _event_loop().run_until_complete(result) if inspect.isawaitable(result) else result


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays.
        return value.tolist()
    raise TypeError(f"it returned a {type(value).__name__}, which is not JSON data")


def _answer(order: dict[str, Any]) -> bytes:
    try:
        result = {"value": _call(order)}
        return json.dumps(result, default=_plain, allow_nan=False, ensure_ascii=False).encode()
    except BaseException as error:
        file = order["function"]["file"]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f" (line {frame.lineno})" for frame in frames if frame.filename == file]
        kind = "assertion" if isinstance(error, AssertionError) else "crash"
        described = f"{type(error).__name__}: {error}".removesuffix(": ") + "".join(lines[-1:])
        return json.dumps({kind: described[:2000]}, ensure_ascii=False).encode(errors="replace")


def main() -> None:
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the function prints must not mix with its answer.
    for line in orders:
        answer = _answer(json.loads(line))
        sys.stdout.flush()
        answers.write(answer + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()
