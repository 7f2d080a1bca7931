"""A chat request as a program sent it, in the terms that both of its dialects share."""

import base64
import math
import os
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import msgspec
from msgspec import Struct, structs

from assay.core.errors import InputError
from assay.ledger.records import ToolCall
from assay.models.budget import NO_BUDGET, with_budget
from assay.models.images import Image
from assay.models.model import with_defaults
from assay.models.records import Message, Reply, Request, Role, Tool, answered_call
from assay.models.references import ModelSpec
from assay.models.schemas import parsed_if_json, validator_for
from assay.models.settings import UNSET, Settings

_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatCall:
    model: str  # The name that the program asked for.
    request: Request  # What any model can be asked.
    streams: bool
    wants_usage: bool = True
    id: str = field(default_factory=lambda: os.urandom(12).hex())
    # Settings that take the place of the request's, by the provider that understands them.
    settings_for: dict[str, Settings] = field(default_factory=dict)

    def request_for(self, spec: ModelSpec, defaults: Settings = UNSET) -> Request:
        settings = self.settings_for.get(spec.provider, self.request.settings).over(defaults)
        is_seeded = settings.seed is not None
        request = structs.replace(self.request, settings=settings, seed_is_required=is_seeded)
        # A budget of ours would cut replies that the program's users get whole.
        has_budget = with_defaults(request, spec).settings.max_tokens
        return request if has_budget else with_budget(request, NO_BUDGET)


class Dialect(Protocol):
    """A module that reads one kind of request, and writes its replies."""

    STREAM_TYPE: str

    def read(self, body: dict[str, Any]) -> ChatCall:
        """Raises InputError or ValueError, with a message for the program's author."""

    def whole(self, call: ChatCall, reply: Reply) -> object: ...

    def piece(self, call: ChatCall, text: str, reasoning: str, *, is_first: bool) -> bytes: ...

    def ending(self, call: ChatCall, reply: Reply) -> bytes:
        """All that follows the reply's words in a stream."""

    def error(self, code: str, message: str) -> object: ...

    def frame(self, value: object) -> bytes: ...


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None
    arguments: Any = None


class _Tool(Struct):
    """A tool that is offered, or a call of one."""

    function: _Function
    type: Literal["function"] | None = None
    id: str | None = None
    extra_content: Any = None


class _Link(Struct):
    url: str


class _Part(Struct):
    type: str
    text: str = ""
    image_url: _Link | str = ""


class _Message(Struct):
    role: Role
    content: str | list[_Part] | None = None
    images: list[str] | None = None
    tool_calls: list[_Tool] | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    name: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    thinking: str | None = None


class _Conversation(Struct):
    messages: list[_Message]
    tools: list[_Tool] | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = None


CONVERSATION_FIELDS = frozenset({"model", "stream", *_Conversation.__struct_fields__})


def read_conversation(body: dict[str, Any], settings: dict[str, Any]) -> Request:
    written = msgspec.convert(body, _Conversation)
    if not written.messages:
        raise InputError("`messages` is empty.")
    unanswered: list[ToolCall] = []
    return Request(
        tuple(_message(message, unanswered) for message in written.messages),
        _settings(settings),
        tuple(_tool(tool.function) for tool in written.tools or ()),
        top_tokens=(written.top_logprobs or 1) if written.logprobs else 0,
    )


def _settings(written: dict[str, Any]) -> Settings:
    if isinstance(written.get("stop"), str):
        written = written | {"stop": [written["stop"]]}
    if written.get("max_tokens") in (-1, -2):  # How llama.cpp and Ollama spell "no limit".
        written = written | {"max_tokens": None}
    settings = msgspec.convert(written, Settings, strict=False)
    if settings.schema:
        validator_for(settings.schema)
    return settings


def _tool(function: _Function) -> Tool:
    parameters = function.parameters or {"type": "object", "properties": {}}
    strict = msgspec.UNSET if function.strict is None else function.strict
    return Tool(function.name, function.description or "", parameters, strict)


def _message(written: _Message, unanswered: list[ToolCall]) -> Message:
    content = written.content or ""
    parts = content if isinstance(content, list) else [_Part("text", content)]
    if other := next((part for part in parts if part.type not in ("text", "image_url")), None):
        raise InputError(f"A message can hold text and images, but no {other.type[:40]!r}.")
    images = [_inline_data(part.image_url) for part in parts if part.type == "image_url"]
    calls = tuple(map(_tool_call, written.tool_calls or ()))
    unanswered += calls
    answers, kept = None, {name: getattr(written, name) for name in ("name", *_REASONING_FIELDS)}
    if written.role == "tool":
        name = written.tool_name or written.name or ""
        answers, kept = answered_call(written.tool_call_id or "", name, unanswered), {}
    signed = [call.extra_content for call in written.tool_calls or ()]
    if any(signed):
        kept["signatures"] = [{"extra_content": each} if each else {} for each in signed]
    return Message(
        written.role,
        "\n".join(part.text for part in parts if part.type == "text"),
        calls,
        answers,
        tuple(Image(base64.b64decode(data)) for data in (*images, *(written.images or ()))),
        {name: value for name, value in kept.items() if value} or None,
    )


def _inline_data(link: _Link | str) -> str:
    url = link if isinstance(link, str) else link.url
    if not url.startswith("data:"):
        raise InputError("Assay fetches no image. Send it as a data: URL.")
    return url.partition(",")[2]


def _tool_call(written: _Tool) -> ToolCall:
    arguments = parsed_if_json(written.function.arguments or {})
    return ToolCall(written.function.name, arguments, written.id or "")


def logprobs_of(reply: Reply) -> list[dict[str, Any]]:
    def spelled(text: str, probability: float) -> dict[str, Any]:
        logprob = math.log(probability) if probability else -9999.0
        return {"token": text, "logprob": logprob, "bytes": list(text.encode())}

    return [
        spelled(token.text, 1 if token.probability is None else token.probability)
        | {"top_logprobs": [spelled(*each) for each in token.top.items()]}
        for token in reply.tokens
    ]
