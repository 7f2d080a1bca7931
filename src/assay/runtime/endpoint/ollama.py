"""Ollama's chat, from the server's side."""

from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from assay.core.encoding import to_json
from assay.models.backends.base import ollama_call
from assay.models.records import Reply
from assay.models.settings import SAMPLING
from assay.runtime.endpoint.calls import ChatCall, logprobs_of, read_conversation

STREAM_TYPE = "application/x-ndjson"


class _Options(Struct):
    model: str = ""
    stream: bool | None = None
    options: dict[str, Any] | None = None
    format: Literal["", "json"] | dict[str, Any] | None = None
    think: bool | str | None = None
    keep_alive: float | str | None = None


def read(body: dict[str, Any]) -> ChatCall:
    written = msgspec.convert(body, _Options)
    options = {name: value for name, value in (written.options or {}).items() if value is not None}
    settings = {name: options.pop(name) for name in SAMPLING if name in options}
    settings["max_tokens"] = options.pop("num_predict", None) or None
    if written.format:
        settings["schema"] = {} if written.format == "json" else written.format
    think = written.think
    settings["effort"] = ("high" if think else "off") if isinstance(think, bool) else think
    request = read_conversation(body, settings)
    # Other servers have a fixed window, and none of Ollama's remaining options.
    context = msgspec.convert(options.pop("num_ctx", 0), int, strict=False) or None
    windowed = structs.replace(request.settings, context=context)
    stay = written.keep_alive
    native = structs.replace(
        windowed,
        effort=None,
        keep_alive=int(stay) if isinstance(stay, float) else stay,
        extra=options | ({} if think is None else {"think": think}) or None,
    )
    return ChatCall(
        model=written.model,
        request=request,
        streams=written.stream is not False,
        settings_for={"ollama": native, "local": windowed},
    )


def whole(call: ChatCall, reply: Reply) -> object:
    usage, body = reply.usage, _body(call, reply.text, reply.reasoning)
    if reply.tool_calls:
        body["message"]["tool_calls"] = _calls(reply)
    seconds = {
        "total_duration": usage.seconds,
        "load_duration": usage.load_seconds,
        "prompt_eval_duration": usage.prompt_seconds,
        "eval_duration": usage.output_seconds or usage.seconds,
    }
    return body | {
        "done": True,
        "done_reason": "stop" if reply.finish == "tool_calls" else reply.finish,
        "prompt_eval_count": usage.prompt_tokens or 0,
        "eval_count": usage.output_tokens or 0,
        # Programs divide by these.
        **{name: max(1, int((value or 0) * 1e9)) for name, value in seconds.items()},
        **({"logprobs": logprobs_of(reply)} if reply.tokens else {}),
    }


def piece(call: ChatCall, text: str, reasoning: str, *, is_first: bool) -> bytes:
    return frame(_body(call, text, reasoning))


def ending(call: ChatCall, reply: Reply) -> bytes:
    calls = _body(call, "", "")
    calls["message"]["tool_calls"] = _calls(reply)
    last = whole(call, structs.replace(reply, text="", reasoning="", tool_calls=()))
    return (frame(calls) if reply.tool_calls else b"") + frame(last)


def error(code: str, message: str) -> object:
    return {"error": f"{code}: {message}"}


def frame(value: object) -> bytes:
    return to_json(value) + b"\n"


def _body(call: ChatCall, text: str, reasoning: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": text} | (
        {"thinking": reasoning} if reasoning else {}
    )
    return {"model": call.model, "created_at": datetime.now(UTC), "message": message, "done": False}


def _calls(reply: Reply) -> list[dict[str, Any]]:
    """Ollama has no way to pass on arguments that are not JSON."""
    return [ollama_call(call) for call in reply.tool_calls if isinstance(call.arguments, dict)]
