"""Which of a program's broken calls it did not recover from."""

from collections.abc import Sequence
from dataclasses import dataclass

from assay.core.errors import Cause
from assay.models.records import Fault, Message, Reply

_NOT_ON_TAPE = (Cause.TAPE_MISSING, Cause.TAPE_MISMATCH)
# The server would not take the request itself, so only another request can do better.
_REFUSED = (Cause.CONTEXT_OVERFLOW, Cause.UNSUPPORTED)


@dataclass(frozen=True, slots=True)
class InnerCall:
    messages: tuple[Message, ...]
    result: Reply | Fault
    earlier: int  # How many calls had ended when it began.
    is_chat: bool = True


def unrecovered(calls: Sequence[InnerCall], answer: str) -> tuple[int, Fault] | None:
    """The first, with its number from 1. `calls` are in the order in which they ended."""
    faults = [(i, call.result) for i, call in enumerate(calls) if isinstance(call.result, Fault)]
    for index, fault in faults:
        if fault.cause in _NOT_ON_TAPE:
            return index + 1, fault
    settled: dict[int, bool] = {}
    for index, fault in reversed(faults):  # A second try may need a third.
        settled[index] = any(
            later.earlier > index
            and settled.get(place, True)
            and _makes_good(later, calls[index], fault, answer)
            for place, later in enumerate(calls[index + 1 :], index + 1)
        )
    return next(((index + 1, fault) for index, fault in faults if not settled[index]), None)


def _makes_good(later: InnerCall, broken: InnerCall, fault: Fault, answer: str) -> bool:
    if fault.cause in _REFUSED:
        return later.is_chat == broken.is_chat
    if not _asks_again(later.messages, broken.messages):
        return False
    cut = _bare(fault.partial.text)
    if fault.cause is not Cause.OUTPUT_TRUNCATED:
        return True
    added = later.messages[len(broken.messages) - 1 :]
    if later.messages == broken.messages or not any(cut in _bare(m.content) for m in added):
        return True
    # It sent the cut text back: to have it continued, or else as if it were whole.
    rest = later.result.partial if isinstance(later.result, Fault) else later.result
    return cut + _bare(rest.text) in _bare(answer)


def _asks_again(later: tuple[Message, ...], broken: tuple[Message, ...]) -> bool:
    """The same messages, perhaps with more words after the last, or more messages."""
    *history, last = broken
    if len(later) < len(broken) or list(later[: len(history)]) != history:
        return False
    again = later[len(history)].content
    return again.startswith(last.content) and not again[len(last.content) :][:1].isalnum()


def _bare(text: str) -> str:
    return "".join(text.split())
