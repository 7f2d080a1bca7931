"""Ollama's native API."""

import asyncio
import os
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import to_json
from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.ledger.records import ToolCall, Usage
from assay.models.backends.base import (
    Count,
    add_extra,
    cannot_render,
    declared,
    ollama_call,
    refuse_unless_it_can_stop_thinking,
    shallow,
)
from assay.models.backends.endpoint import Endpoint, Envelope, key_for
from assay.models.backends.ollama.installed import (
    ListedModel,
    called,
    describe,
    footprint_of,
    identity_of,
    is_cloud,
    list_models,
    show,
    version_of,
)
from assay.models.backends.ollama.levels import learn_of_levels, think_level
from assay.models.backends.optional import RefusedFields
from assay.models.backends.probabilities import probability_fields, tokens_of
from assay.models.backends.streams import Replies, Stream, out_of_order
from assay.models.budget import token_budget
from assay.models.choices import ollama_format
from assay.models.records import Message, ModelInfo, Reply, Request
from assay.models.references import ModelSpec, is_loopback
from assay.models.serving import Footprint, Serving

_TOP_LEVEL_EXTRAS = frozenset({"options", "think", "format", "logprobs", "top_logprobs"})
_SET_BY_ASSAY = frozenset({"model", "messages", "stream", "truncate", "shift", "keep_alive"})
_RENDERS_SINCE = (0, 12)  # An older server would ignore the flag, and answer.


class _Function(Struct):
    name: str
    arguments: Any = {}


class _Call(Struct):
    function: _Function
    id: str = ""


class _Message(Struct):
    content: str | None = None
    thinking: str | None = None
    tool_calls: list[_Call] | None = None


class _Debug(Struct):
    rendered_template: str = ""


class _Chat(Envelope):
    message: _Message | None = None
    done: bool | None = None
    done_reason: str | None = None
    logprobs: list[Any] | None = None
    prompt_eval_count: Count | None = None
    eval_count: Count | None = None
    load_duration: float | None = None
    prompt_eval_duration: float | None = None
    eval_duration: float | None = None
    debug: _Debug | None = msgspec.field(default=None, name="_debug_info")


_chat_decoder = msgspec.json.Decoder(_Chat)


def _words_in(frame: bytes) -> tuple[str, str]:
    message = _chat_decoder.decode(frame).message or _Message()
    return message.content or "", message.thinking or ""


def _assemble(stream: Stream) -> _Chat:
    """The last frame, which holds the counts, with all that the frames said."""
    last, messages = _Chat(), []
    positions: list[Any] = []
    for frame in stream.frames(_chat_decoder):
        if frame.error:
            return frame
        if last.done:
            raise out_of_order()
        last = frame
        messages.append(frame.message or _Message())
        positions += frame.logprobs or ()
    last.logprobs = positions
    last.message = _Message(
        content="".join(message.content or "" for message in messages),
        thinking="".join(message.thinking or "" for message in messages),
        tool_calls=[call for message in messages for call in message.tool_calls or ()],
    )
    last.done = last.done and stream.is_whole
    return last


class Ollama:
    def __init__(self, spec: ModelSpec, observer: Observer) -> None:
        self._spec = spec
        self._endpoint = Endpoint(spec.url, key_for(spec))
        self._replies = Replies(_Chat, _assemble, key_for(spec))
        self._refused = RefusedFields(spec.reference, observer)

    async def probe(self) -> ModelInfo:
        name, endpoint = self._spec.name, self._endpoint
        listed = called(name, await list_models(endpoint)) or ListedModel(name)
        shown, version = await asyncio.gather(show(endpoint, name), version_of(endpoint))
        nearby = is_loopback(self._spec.url)
        forwarded = is_cloud(listed) or bool(shown.remote_host)
        digest = None if forwarded else identity_of(listed)
        parameters = (shown.model_info or {}).get("general.parameter_count")
        # No API tells how many calls Ollama serves at once; its own variable is the best sign.
        parallel = os.environ.get("OLLAMA_NUM_PARALLEL", "") if nearby else ""
        return ModelInfo(
            identity=digest or f"{endpoint.public_url} {name}",
            verified=digest is not None,
            server="ollama",
            server_version=version,
            on_this_machine=nearby and not forwarded,
            parameters=parameters if isinstance(parameters, int) else None,
            slots=max(1, int(parallel)) if parallel.isdecimal() else 1,
            cache_per_slot=True,
            capabilities=None if shown.capabilities is None else frozenset(shown.capabilities),
        )

    async def serving(self, info: ModelInfo) -> Serving:
        return await describe(self._endpoint, self._spec.name, context=self._spec.settings.context)

    async def footprint(self, info: ModelInfo) -> Footprint:
        return await footprint_of(self._endpoint, self._spec.name)

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        settings = request.settings
        options = settings.sampling()
        options["num_predict"] = token_budget(settings, info)
        if settings.context:
            options["num_ctx"] = settings.context
        body: dict[str, Any] = {
            "model": self._spec.name,
            "messages": [_wire_message(message) for message in request.messages],
            "stream": request.listener is not None,
            # Left on, these cut an over-long prompt and still answer 200.
            "truncate": False,
            "shift": False,
            "options": options,
        }
        if request.top_tokens and "logprobs" not in self._refused:
            body |= probability_fields(request, info)
        if request.render_only:
            if info.release < _RENDERS_SINCE:
                raise cannot_render()
            body["_debug_render_only"] = True
        if settings.effort:
            refuse_unless_it_can_stop_thinking(settings, self._spec.name)
            body["think"] = not settings.forbids_thinking and think_level(
                settings.effort, self._refused
            )
        if settings.keep_alive is not None:
            body["keep_alive"] = settings.keep_alive
        if settings.schema is not None:
            body["format"] = settings.schema or "json"
        if request.choices:
            body["format"] = ollama_format(request)
            # Ollama's own penalty would count against the labels of the last examples.
            options.setdefault("repeat_penalty", 1)
        if request.tools:
            body["tools"] = declared(request.tools)
        for key, value in (settings.extra or {}).items():
            is_option = key not in _TOP_LEVEL_EXTRAS and key not in _SET_BY_ASSAY
            add_extra(body, {"options": {key: value}} if is_option else {key: value}, _SET_BY_ASSAY)
        return to_json(body)

    async def send(self, request: Request, body: bytes) -> Reply:
        try:
            on_line = self._replies.told_to(request.listener, _words_in)
            chat = await self._endpoint.call("api/chat", body, self._replies.decode, on_line)
        except CallError as error:
            if error.cause is Cause.MODEL_MISSING:
                error.detail += f". Fetch it with `ollama pull {self._spec.name}`."
            if request.top_tokens:
                self._refused.learn(error, "logprobs", "logprob")
            if request.settings.effort:
                learn_of_levels(error, self._refused)
            raise
        if request.render_only:
            if chat.debug is None:
                raise cannot_render()
            return Reply(text=chat.debug.rendered_template, usage=Usage())
        if chat.message is None and chat.done is None:
            raise CallError(Cause.BAD_REPLY, "The reply holds no message.", transient=True)
        message = chat.message or _Message()
        is_needed_again = request.tools and message.tool_calls and message.thinking
        return Reply(
            text=message.content or "",
            reasoning=message.thinking or "",
            tool_calls=tuple(
                ToolCall(call.function.name, shallow(call.function.arguments), call.id)
                for call in message.tool_calls or ()
            ),
            tokens=tokens_of(chat.logprobs) if request.top_tokens else (),
            to_send_back={"thinking": message.thinking} if is_needed_again else None,
            finish=chat.done_reason if chat.done else None,
            usage=Usage(
                prompt_tokens=chat.prompt_eval_count,
                output_tokens=chat.eval_count,
                load_seconds=_seconds(chat.load_duration),
                prompt_seconds=_seconds(chat.prompt_eval_duration),
                output_seconds=_seconds(chat.eval_duration),
            ),
        )

    async def close(self) -> None:
        await self._endpoint.close()


def _wire_message(message: Message) -> dict[str, Any]:
    # Most of Ollama's templates drop a message whose role they do not know.
    role = "system" if message.role == "developer" else message.role
    wire: dict[str, Any] = {"role": role, "content": message.content}
    if message.sent_back:
        wire |= message.sent_back
    if message.tool_calls:
        wire["tool_calls"] = [*map(ollama_call, message.tool_calls)]
    if message.images:
        wire["images"] = [image.data for image in message.images]
    if message.answers:
        wire["tool_name"] = message.answers.name
        if message.answers.id:
            wire["tool_call_id"] = message.answers.id
    return wire


def _seconds(nanoseconds: float | None) -> float | None:
    return None if nanoseconds is None else nanoseconds / 1e9
