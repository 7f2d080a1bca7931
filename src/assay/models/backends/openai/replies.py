"""Reading a chat completion, whole or from the chunks of a stream."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import to_json_text
from assay.core.errors import CallError, Cause
from assay.ledger.records import ToolCall, Usage
from assay.models.backends.base import Count, shallow
from assay.models.backends.endpoint import Envelope
from assay.models.backends.probabilities import tokens_of
from assay.models.backends.streams import Stream, out_of_order
from assay.models.records import Reply
from assay.models.schemas import parse_json


class _Function(Struct):
    name: str
    arguments: Any = "{}"


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    type: str
    text: str = ""
    thinking: Any = None


class _Words(Struct):
    content: str | list[_Part] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    thinking: str | None = None
    refusal: str | None = None


class _Message(_Words):
    tool_calls: list[_Call] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None


class _PromptDetails(Struct):
    cached_tokens: Count | None = None


class _Tokens(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Timings(Struct):
    cache_n: Count | None = None
    prompt_ms: float | None = None
    predicted_ms: float | None = None


class _Counted(Envelope):
    usage: _Tokens | None = None
    timings: _Timings | None = None


class Completion(_Counted):
    choices: list[_Choice] | None = None


class _FunctionPiece(Struct):
    name: str | None = None
    arguments: Any = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _FunctionPiece | None = None


class _Delta(_Words):
    tool_calls: list[_CallPiece] | None = None


class _ChoicePiece(Struct):
    index: int | None = None
    delta: _Delta | None = None
    message: _Delta | None = None  # Some servers send the whole reply as one event.
    finish_reason: str | None = None
    logprobs: Any = None


class _Chunk(_Counted):
    choices: list[_ChoicePiece] | None = None


_chunk_decoder = msgspec.json.Decoder(_Chunk)


def reply_of(completion: Completion, *, with_tokens: bool) -> Reply:
    if not completion.choices:
        raise CallError(Cause.BAD_REPLY, "The reply holds no choices.", transient=True)
    choice = completion.choices[0]
    text, reasoning = _text_and_reasoning(choice.message)
    return Reply(
        text=text,
        reasoning=reasoning,
        tool_calls=tuple(map(_tool_call, choice.message.tool_calls or ())),
        tokens=tokens_of(_positions(choice.logprobs)) if with_tokens else (),
        finish=choice.finish_reason,
        usage=_usage(completion.usage or _Tokens(), completion.timings or _Timings()),
    )


def assemble(stream: Stream) -> Completion:
    """What the server would have sent whole. Without its closing frame, it has no finish."""
    whole, calls = Completion(), _Calls()
    texts: list[str] = []
    thoughts: list[str] = []
    positions: list[Any] = []
    finish = None
    for chunk in stream.frames(_chunk_decoder):
        if chunk.error:
            return Completion(error=chunk.error)
        whole.usage, whole.timings = chunk.usage or whole.usage, chunk.timings or whole.timings
        for choice in (choice for choice in chunk.choices or () if not choice.index):
            delta = choice.delta or choice.message or _Delta()
            text, thought = _text_and_reasoning(delta)
            if finish and (text or thought or delta.tool_calls):
                raise out_of_order()
            texts.append(text)
            thoughts.append(thought)
            positions += _positions(choice.logprobs)
            for piece in delta.tool_calls or ():
                calls.add(piece)
            if finish in (None, "stop"):  # A later `length` overrules it.
                finish = choice.finish_reason or finish
    message = _Message(
        content="".join(texts), reasoning="".join(thoughts), tool_calls=calls.whole()
    )
    whole.choices = [_Choice(message, finish if stream.is_whole else None, {"content": positions})]
    return whole


def _positions(logprobs: Any) -> list[Any]:
    content = logprobs.get("content") if isinstance(logprobs, dict) else None
    return content if isinstance(content, list) else []


@dataclass
class _OpenCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class _Calls:
    """Tool calls, from pieces that belong together by their index."""

    def __init__(self) -> None:
        self._calls: list[_OpenCall] = []
        self._latest: dict[int | None, _OpenCall] = {}

    def add(self, piece: _CallPiece) -> None:
        function, call = piece.function or _FunctionPiece(), self._latest.get(piece.index)
        # Some servers give every call the same index, or none. An id or a name then starts one.
        is_another = call and (
            call.id != piece.id if call.id and piece.id else piece.index is None and function.name
        )
        if call is None or is_another:
            self._calls.append(call := _OpenCall())
            self._latest[piece.index] = call
        call.id, call.name = call.id or piece.id or "", call.name or function.name or ""
        if (arguments := shallow(function.arguments)) is not None:
            is_text = isinstance(arguments, str)
            call.arguments.append(arguments if is_text else to_json_text(arguments))

    def whole(self) -> list[_Call]:
        return [_Call(_Function(c.name, "".join(c.arguments)), c.id) for c in self._calls]


def _text_and_reasoning(message: _Words) -> tuple[str, str]:
    reasoning = message.reasoning_content or message.reasoning or message.thinking or ""
    if not isinstance(message.content, list):
        return message.content or message.refusal or "", reasoning
    for part in message.content:
        if part.type != "text":
            thought = shallow(part.thinking) or part.text
            reasoning += thought if isinstance(thought, str) else to_json_text(thought)
    return "".join(part.text for part in message.content if part.type == "text"), reasoning


def _tool_call(call: _Call) -> ToolCall:
    arguments = call.function.arguments
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = parse_json(arguments or "{}")
    return ToolCall(call.function.name, shallow(arguments), call.id or "")


def _usage(tokens: _Tokens, timings: _Timings) -> Usage:
    details = tokens.prompt_tokens_details
    return Usage(
        prompt_tokens=tokens.prompt_tokens,
        cached_tokens=details.cached_tokens if details else timings.cache_n,
        output_tokens=tokens.completion_tokens,
        prompt_seconds=None if timings.prompt_ms is None else timings.prompt_ms / 1000,
        output_seconds=None if timings.predicted_ms is None else timings.predicted_ms / 1000,
    )
