"""Calling a user's function, whether here or in a worker.

It imports next to nothing, so that a worker starts quickly.
"""

import inspect
import json
import traceback
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from assay.core.errors import is_outage


class Returned(NamedTuple):
    value: Any = None
    assertion: str | None = None  # The function's own `assert` failed: a verdict, not an accident.
    crash: str | None = None
    timed_out: bool = False
    outage: bool = False  # It crashed because a service that it needs is down.

    @classmethod
    def after(cls, seconds: float) -> "Returned":
        return cls(crash=f"it ran for more than {seconds:g} s", timed_out=True)


class FoldedVariables(dict[str, Any]):
    """Finds a spreadsheet's column under any spelling of its header."""

    def __missing__(self, name: str) -> Any:
        from assay.core.files.names import headers_for

        if len(headers := headers_for([str(name)], self).get(str(name), [])) != 1:
            raise KeyError(f"{name} is ambiguous: {', '.join(headers)}" if headers else name)
        return self[headers[0]]

    def get(self, name: str, default: Any = None, /) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def arity_of(function: Callable[..., Any]) -> int | None:
    """How many of our arguments it takes, or None for all. It is slow, so keep the answer."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some built-ins do not tell.
        return 1
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        return None
    # A later parameter with a default is the user's own, unless it is called `vars`.
    return sum(
        parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        and (index == 0 or parameter.default is parameter.empty or parameter.name == "vars")
        for index, parameter in enumerate(parameters)
    )


def call(function: Callable[..., Any], arity: int | None, arguments: Sequence[Any]) -> Any:
    """What it returns, which may be an awaitable. It gets its own copy of each mapping."""
    return function(*[FoldedVariables(a) if isinstance(a, dict) else a for a in arguments[:arity]])


def as_json(value: object) -> bytes:
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False).encode()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays.
        return value.tolist()
    if hasattr(value, "model_dump"):  # Pydantic's records.
        return value.model_dump(mode="json")
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"it returned a {type(value).__name__}, which is not JSON data")


def raised(error: BaseException, file: str | None) -> Returned:
    """The error in words, with the last line of `file` that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f" (line {frame.lineno})" for frame in frames if frame.filename == file]
    described = f"{type(error).__name__}: {error}".removesuffix(": ") + "".join(lines[-1:])
    described = described[:2000].encode(errors="replace").decode()
    if isinstance(error, AssertionError):
        return Returned(assertion=described)
    return Returned(crash=described, outage=is_outage(error))
