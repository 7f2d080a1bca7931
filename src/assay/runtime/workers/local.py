"""A callable that a Python program hands in. It runs in that program's own process."""

import asyncio
import copy
import inspect
import json
import linecache
from collections.abc import Callable
from types import CodeType
from typing import Any, Self
from weakref import WeakValueDictionary

from assay.core.encoding import digest
from assay.core.files.scalars import with_nulls
from assay.core.threads import in_background, on_callers_thread
from assay.runtime.workers.functions import Returned, arity_of, as_json, call, raised
from assay.runtime.workers.source import Function


class Handle:
    """Stands for the callable in a pickled job, for as long as its suite holds it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.arity = arity_of(function)
        _handles[id(self)] = self

    def __reduce__(self) -> tuple[Callable[[int], "Handle"], tuple[int]]:
        return _handle_at, (id(self),)

    def __str__(self) -> str:
        return ""  # Its address must not enter a fingerprint.


_handles: WeakValueDictionary[int, Handle] = WeakValueDictionary()


def _handle_at(address: int) -> Handle:
    return _handles[address]


class LocalFunction(Function, frozen=True):
    """Its digest shows an edit of its own code, but not of the objects that it uses.

    So nothing that it gave is ever reused: its verdicts are made again, and its answers refused.
    """

    handle: Handle

    @classmethod
    def of(cls, function: Callable[..., Any]) -> Self:
        code = getattr(inspect.unwrap(function), "__code__", None)
        name = getattr(function, "__name__", type(function).__name__)
        if code and name == "<lambda>":
            name = f"`{source}`" if (source := _expression_of(code)) else "a lambda"
        return cls("", name, "", (), digest(_parts_of(code)), Handle(function))

    def __str__(self) -> str:
        return self.name

    async def call(self, arguments: list[Any], seconds: float, *, in_thread: bool) -> Returned:
        """Only a coroutine can be stopped when its time is up."""
        function = self.handle.function
        file = getattr(getattr(function, "__code__", None), "co_filename", None)
        arguments = [_copy_of(each) if isinstance(each, dict) else each for each in arguments]

        def start() -> Any:
            try:
                return call(function, self.handle.arity, arguments)
            except (Exception, SystemExit) as error:
                return raised(error, file)

        if inspect.iscoroutinefunction(function):
            value = start()
        else:
            value = await (in_background if in_thread else on_callers_thread)(start)
        if isinstance(value, Returned):
            return value
        deadline = asyncio.timeout(seconds)
        try:
            if inspect.isawaitable(value):
                async with deadline:
                    value = await value
            return Returned(value if type(value) in (bool, str) else json.loads(as_json(value)))
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return raised(error, file)  # It awaited a task of its own that was cancelled.
        except (Exception, SystemExit) as error:
            return Returned.after(seconds) if deadline.expired() else raised(error, file)


def _copy_of(variables: dict[str, Any]) -> dict[str, Any]:
    """What one call appends to a list must not reach the next."""
    return {
        name: copy.deepcopy(value) if isinstance(value, list | dict) else value
        for name, value in with_nulls(variables).items()
    }


def _parts_of(value: object) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_parts_of(each) for each in value.co_consts]
    # A set's order differs from one process to the next.
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _expression_of(code: CodeType) -> str:
    """A lambda's body as it was typed, since a suite may have several and none has a name."""
    spans = [
        ((line, start), (last, end))
        for line, last, start, end in code.co_positions()
        if line and last and start is not None and end
    ]
    if not spans:
        return ""
    (first, start), (last, end) = min(s for s, _ in spans), max(e for _, e in spans)
    lines = [line.encode() for line in linecache.getlines(code.co_filename)[first - 1 : last]]
    if not lines:
        return ""
    lines[-1] = lines[-1][:end]
    return " ".join(b"".join(lines)[start:].decode(errors="replace").split())
