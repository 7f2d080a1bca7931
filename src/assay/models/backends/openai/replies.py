"""Reading a chat completion, whole or from the chunks of a stream."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import to_json, to_json_text
from assay.core.errors import CallError, Cause
from assay.ledger.records import ToolCall, Usage
from assay.models.backends.base import Count, shallow
from assay.models.backends.endpoint import Envelope
from assay.models.backends.probabilities import tokens_of
from assay.models.backends.refusals import refusal
from assay.models.backends.streams import Stream, out_of_order
from assay.models.records import Reply, Request
from assay.models.schemas import parsed_if_json

# A server gets these fields of a message back under the names that it gave them.
_TEXTS = ("reasoning_content", "reasoning", "thinking")
_OPAQUE = ("reasoning_details", "thinking_blocks", "extra_content")
SENT_BACK = frozenset({*_TEXTS, *_OPAQUE})
SIGNATURES = "signatures"  # What goes back inside each tool call. Gemini signs its thoughts there.
_FAILED_ENDS = ("error", "abort", "insufficient_system_resource", "MALFORMED_FUNCTION_CALL")


class _Function(Struct):
    name: str
    arguments: Any = "{}"


class _Call(Struct):
    function: _Function
    id: str | None = None
    extra_content: Any = None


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
    reasoning_details: Any = None
    thinking_blocks: Any = None
    extra_content: Any = None


class _Message(_Words):
    tool_calls: list[_Call] | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None


class _Details(Struct):
    cached_tokens: Count | None = None
    reasoning_tokens: Count | None = None


class _Tokens(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Timings(Struct):
    cache_n: Count | None = None
    prompt_ms: float | None = None
    predicted_ms: float | None = None


class _Counted(Envelope):
    model: Any = None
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
    extra_content: Any = None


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


def reply_of(completion: Completion, request: Request) -> Reply:
    choice = completion.choices[0] if completion.choices else _Choice()
    if choice.error or (choice.finish_reason or "").endswith(_FAILED_ENDS):
        error = shallow(choice.error) or f"The reply ended with {choice.finish_reason!r}."
        raise refusal(200, {}, to_json({"error": error}))
    if choice.message is None and choice.finish_reason is None:
        raise CallError(Cause.BAD_REPLY, "The reply holds no choices.", transient=True)
    message, counts = choice.message or _Message(), completion.usage or _Tokens()
    text, reasoning = _text_and_reasoning(message)
    details = counts.completion_tokens_details
    return Reply(
        text=text,
        reasoning=reasoning,
        tool_calls=tuple(map(_tool_call, message.tool_calls or ())),
        finish=choice.finish_reason,
        usage=_usage(counts, completion.timings or _Timings()),
        tokens=tokens_of(_positions(choice.logprobs)) if request.top_tokens else (),
        reasoning_tokens=(details.reasoning_tokens or 0) if details else 0,
        to_send_back=_to_send_back(message) if request.tools else None,
    )


def _fields_to_send_back(words: _Words) -> dict[str, Any]:
    given = ((name, getattr(words, name)) for name in (*_TEXTS, *_OPAQUE))
    return {name: shallow(value) for name, value in given if value is not None}


def _to_send_back(message: _Message) -> dict[str, Any] | None:
    fields, calls = _fields_to_send_back(message), message.tool_calls or ()
    if any(call.extra_content for call in calls):
        fields[SIGNATURES] = [
            {"extra_content": shallow(call.extra_content)} if call.extra_content else {}
            for call in calls
        ]
    if calls and isinstance(message.content, str) and "</think>" in message.content:
        fields["content"] = message.content
    return fields or None


def assemble(stream: Stream) -> Completion:
    """What the server would have sent whole. Without its closing frame, it has no finish."""
    whole, calls = Completion(), _Calls()
    texts: list[str] = []
    thoughts: list[str] = []
    thought_field, opaque = "reasoning", dict[str, Any]()
    positions: list[Any] = []
    finish = None
    for chunk in stream.frames(_chunk_decoder):
        if chunk.error:
            return Completion(error=chunk.error)
        whole.usage, whole.timings = chunk.usage or whole.usage, chunk.timings or whole.timings
        whole.model = shallow(chunk.model) or whole.model
        for choice in (choice for choice in chunk.choices or () if not choice.index):
            delta = choice.delta or choice.message or _Delta()
            text, thought = _text_and_reasoning(delta)
            if finish and (text or thought or delta.tool_calls):
                raise out_of_order()
            texts.append(text)
            thoughts.append(thought)
            for name, value in _fields_to_send_back(delta).items():
                if name in _TEXTS:
                    thought_field = name
                else:
                    earlier = opaque.get(name)
                    joins = isinstance(earlier, list) and isinstance(value, list)
                    opaque[name] = earlier + value if joins else value
            positions += _positions(choice.logprobs)
            for piece in delta.tool_calls or ():
                calls.add(piece)
            if finish in (None, "stop"):  # A later `length` overrules it.
                finish = choice.finish_reason or finish
    message = _Message(content="".join(texts), tool_calls=calls.whole(), **opaque)
    setattr(message, thought_field, "".join(thoughts) or None)
    whole.choices = [_Choice(message, finish if stream.is_whole else None, {"content": positions})]
    return whole


def words_in(frame: bytes) -> tuple[str, str]:
    choices = _chunk_decoder.decode(frame).choices
    return _text_and_reasoning(choices[0].delta) if choices and choices[0].delta else ("", "")


def _positions(logprobs: Any) -> list[Any]:
    content = logprobs.get("content") if isinstance(logprobs, dict) else None
    return content if isinstance(content, list) else []


@dataclass
class _OpenCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra_content: Any = None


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
        call.extra_content = call.extra_content or shallow(piece.extra_content)
        if (arguments := shallow(function.arguments)) is not None:
            is_text = isinstance(arguments, str)
            call.arguments.append(arguments if is_text else to_json_text(arguments))

    def whole(self) -> list[_Call]:
        return [
            _Call(_Function(call.name, "".join(call.arguments)), call.id, call.extra_content)
            for call in self._calls
        ]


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
    arguments = {} if call.function.arguments == "" else parsed_if_json(call.function.arguments)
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
