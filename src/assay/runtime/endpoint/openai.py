"""Chat Completions, from the server's side."""

import time
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from assay.core.encoding import to_json
from assay.core.errors import InputError
from assay.core.files.scalars import as_text
from assay.models.backends.base import declared, response_format
from assay.models.records import Reply, Request
from assay.models.settings import SAMPLING
from assay.runtime.endpoint.calls import (
    CONVERSATION_FIELDS,
    ChatCall,
    logprobs_of,
    read_conversation,
)

STREAM_TYPE = "text/event-stream"

# These tell a hosted service whose call it is, and change no reply.
LABELS = ("user", "metadata", "store", "service_tier", "safety_identifier", "prompt_cache_key")
_SETTINGS = {name: name for name in SAMPLING} | {
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_tokens",
    "reasoning_effort": "effort",
}
_TOOL_OPTIONS = ("tool_choice", "parallel_tool_calls")


class _Format(Struct):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: dict[str, Any] = {}


class _Options(Struct):
    model: str = ""
    stream: bool = False
    stream_options: dict[str, Any] = {}
    response_format: _Format = msgspec.field(default_factory=_Format)
    n: int = 1


FIELDS = frozenset(
    {*CONVERSATION_FIELDS, *_SETTINGS, *_Options.__struct_fields__, *_TOOL_OPTIONS, *LABELS}
)


def read(body: dict[str, Any]) -> ChatCall:
    body = {name: value for name, value in body.items() if value is not None}
    options = msgspec.convert(body, _Options)
    if options.n != 1:
        raise InputError("Assay proves one reply to each call, so `n` must be 1.")
    if "functions" in body:
        raise InputError("Assay does not take the older `functions`. Send them as `tools`.")
    settings = {ours: body[name] for name, ours in _SETTINGS.items() if name in body}
    if (wanted := options.response_format).type != "text":
        notes = {key: value for key, value in wanted.json_schema.items() if value is not None}
        settings |= {"schema": notes.pop("schema", {}), "schema_options": notes or None}
    request = read_conversation(body, settings)
    others = {name: value for name, value in body.items() if name not in FIELDS}
    named = {name: body[name] for name in (*_TOOL_OPTIONS, *LABELS) if name in body}
    request, choice = _narrowed(request, body.get("tool_choice"))
    extras = {"openai": others | named, "local": others | choice, "mlx": others, "ollama": others}
    return ChatCall(
        model=options.model,
        request=request,
        streams=options.stream,
        wants_usage=bool(options.stream_options.get("include_usage")),
        settings_for={
            provider: structs.replace(request.settings, extra=extra)
            for provider, extra in extras.items()
            if extra
        },
    )


def _narrowed(request: Request, choice: object) -> tuple[Request, dict[str, object]]:
    """Not every server takes `tool_choice`, but none can call a tool that it is not offered."""
    match choice:
        case {"function": {"name": name}}:
            if not (chosen := tuple(tool for tool in request.tools if tool.name == name)):
                raise InputError("`tool_choice` names none of the `tools`.")
            return structs.replace(request, tools=chosen), {"tool_choice": "required"}
        case "none":
            return structs.replace(request, tools=()), {}
    return request, {"tool_choice": choice} if choice == "required" else {}


def body_of(request: Request) -> dict[str, Any]:
    """What `read` makes this request of again."""
    settings = request.settings
    body = {"messages": [message.as_json() for message in request.messages], **settings.sampling()}
    named = {
        "tools": declared(request.tools),
        "max_tokens": settings.max_tokens,
        "reasoning_effort": settings.effort,
        "response_format": settings.schema is not None and response_format(settings),
    }
    return body | {name: value for name, value in named.items() if value}


def whole(call: ChatCall, reply: Reply) -> object:
    message = {"role": "assistant", "content": reply.text or (None if reply.tool_calls else "")}
    more = _words("", reply.reasoning) | ({"tool_calls": c} if (c := _calls(call, reply)) else {})
    choice = {"index": 0, "message": message | more, **_end_of_choice(reply)}
    return _head(call, "chat.completion") | {"choices": [choice], "usage": _usage(reply)}


def piece(call: ChatCall, text: str, reasoning: str, *, is_first: bool) -> bytes:
    return _chunk(call, ({"role": "assistant"} if is_first else {}) | _words(text, reasoning))


def ending(call: ChatCall, reply: Reply) -> bytes:
    calls = [each | {"index": index} for index, each in enumerate(_calls(call, reply))]
    frames = [_chunk(call, {"tool_calls": [each]}) for each in calls]
    frames.append(_chunk(call, {}, **_end_of_choice(reply)))
    if call.wants_usage:  # A program that did not ask for it reads `choices[0]` of every chunk.
        frames.append(frame(_head(call) | {"choices": [], "usage": _usage(reply)}))
    return b"".join(frames) + b"data: [DONE]\n\n"


def error(code: str, message: str) -> object:
    return {"error": {"message": message, "type": "assay", "code": code, "param": None}}


def frame(value: object) -> bytes:
    return b"data: " + to_json(value) + b"\n\n"


def _head(call: ChatCall, kind: str = "chat.completion.chunk") -> dict[str, Any]:
    name = f"chatcmpl-{call.id}"
    return {"id": name, "object": kind, "created": int(time.time()), "model": call.model}


def _chunk(call: ChatCall, delta: dict[str, Any], **end: object) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": None, **end}
    return frame(_head(call) | {"choices": [choice]})


def _words(text: str, reasoning: str) -> dict[str, Any]:
    words = {"content": text, "reasoning_content": reasoning}
    return {name: value for name, value in words.items() if value}


def _calls(call: ChatCall, reply: Reply) -> list[dict[str, Any]]:
    """An id that we make is the same in a replay, since it comes back in the next request."""
    signatures = iter((reply.to_send_back or {}).get("signatures", ()))
    return [
        {
            "id": each.id or f"call_{len(call.request.messages)}_{index}",
            "type": "function",
            "function": {"name": each.name, "arguments": as_text(each.arguments)},
            **next(signatures, {}),
        }
        for index, each in enumerate(reply.tool_calls)
    ]


def _end_of_choice(reply: Reply) -> dict[str, Any]:
    finish = "tool_calls" if reply.tool_calls and reply.finish == "stop" else reply.finish
    logprobs = {"content": logprobs_of(reply)} if reply.tokens else None
    return {"finish_reason": finish, "logprobs": logprobs}


def _usage(reply: Reply) -> dict[str, int]:
    read, written = reply.usage.prompt_tokens or 0, reply.usage.output_tokens or 0
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
