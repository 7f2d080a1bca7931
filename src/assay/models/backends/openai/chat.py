"""Chat Completions, as llama-server, vLLM, LM Studio, mlx_lm.server and hosted APIs speak it."""

from typing import Any

import msgspec

from assay.core.encoding import to_json, to_json_text
from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.ledger.records import Usage
from assay.models.backends.base import add_extra, cannot_render, declared, token_budget, unsupported
from assay.models.backends.endpoint import Endpoint, Envelope, key_for
from assay.models.backends.openai.probe import describe_server, probe_server
from assay.models.backends.openai.replies import Completion, assemble, reply_of
from assay.models.backends.probabilities import Probabilities
from assay.models.backends.streams import Replies
from assay.models.records import Message, ModelInfo, Reply, Request
from assay.models.references import ModelSpec
from assay.models.serving import Serving
from assay.models.settings import Settings

_DROPPED_BY_OLLAMA_V1 = ("top_k", "min_p", "repeat_penalty")
_SERVERS_WITH_TEMPLATE_ARGUMENTS = ("llama-server", "vllm", "embedded", "mlx")
_SERVERS_THAT_RENDER = ("llama-server", "embedded", "mlx")


class _Rendered(Envelope):
    prompt: str | None = None


_rendered_decoder = msgspec.json.Decoder(_Rendered)


class OpenAI:
    def __init__(self, spec: ModelSpec, endpoint: Endpoint, observer: Observer) -> None:
        self._spec = spec
        self._endpoint = endpoint
        self._observer = observer
        self._replies = Replies(Completion, assemble, key_for(spec))
        self._budget_field = "max_tokens"
        self._probabilities = Probabilities()

    async def probe(self) -> ModelInfo:
        return await probe_server(self._endpoint, self._spec, self._observer)

    async def serving(self, info: ModelInfo) -> Serving:
        return await describe_server(self._endpoint, self._spec, info)

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        settings = request.settings
        _refuse_what_would_be_dropped(request, info)
        if request.render_only and info.server not in _SERVERS_THAT_RENDER:
            raise cannot_render()
        body: dict[str, Any] = {
            "model": self._spec.name,
            "messages": [_wire_message(message) for message in request.messages],
            "stream": False,
            self._budget_field: token_budget(settings, info),
            **settings.sampling(),
            **self._probabilities.fields(request, info),
        }
        if settings.repeat_penalty is not None:
            body |= _repeat_penalty_fields(body.pop("repeat_penalty"), info)
        if settings.effort:
            body |= _effort_fields(settings, info)
        if settings.schema is not None:
            schema = {"name": "reply", "schema": settings.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.tools:
            body["tools"] = declared(request.tools)
        if settings.extra:
            add_extra(body, settings.extra, reserved=("n", "truncate_prompt_tokens"))
        return to_json(body)

    async def send(self, request: Request, body: bytes) -> Reply:
        if request.render_only:
            return await self._render(body)
        try:
            completion = await self._endpoint.call("chat/completions", body, self._replies.decode)
        except CallError as error:
            # Hosted reasoning models know the budget only by its newer name.
            if "max_completion_tokens" in error.detail and b'"max_tokens":' in body:
                self._budget_field = "max_completion_tokens"
                error.transient = error.cause is Cause.UNSUPPORTED
            self._probabilities.notice(error, request, body)
            raise
        return reply_of(completion, with_tokens=request.top_tokens > 0)

    async def _render(self, body: bytes) -> Reply:
        rendered = await self._endpoint.call("../apply-template", body, _rendered_decoder.decode)
        if rendered.prompt is None:
            raise cannot_render()
        return Reply(text=rendered.prompt, usage=Usage())

    async def close(self) -> None:
        await self._endpoint.close()


def _refuse_what_would_be_dropped(request: Request, info: ModelInfo) -> None:
    settings = request.settings
    if settings.keep_alive is not None:
        raise unsupported("keep_alive", "only Ollama's native API takes it")
    if settings.context and settings.context != info.window:
        known = f", at {info.window:,} tokens" if info.window else ""
        raise unsupported("context", f"this server's window is fixed when it starts{known}")
    if settings.effort not in (None, "off") and info.lacks("thinking"):
        raise unsupported("effort", "this model's chat template has no way to think")
    if request.tools and info.lacks("tools"):
        raise unsupported("tools", "this model's chat template has no place for tools")
    if info.server == "ollama-v1":
        for name in _DROPPED_BY_OLLAMA_V1:
            if getattr(settings, name) is not None:
                raise unsupported(name, "Ollama's /v1 ignores it. Use an ollama: reference")


def _repeat_penalty_fields(penalty: float, info: ModelInfo) -> dict[str, float]:
    """Servers disagree on the name and ignore the other one, so an unknown server gets both."""
    if info.server in ("vllm", "mlx"):
        return {"repetition_penalty": penalty}
    if info.server == "openai":
        return {"repeat_penalty": penalty, "repetition_penalty": penalty}
    return {"repeat_penalty": penalty}


def _effort_fields(settings: Settings, info: ModelInfo) -> dict[str, Any]:
    thinks = settings.effort != "off"
    fields: dict[str, Any] = {"reasoning_effort": settings.effort if thinks else "none"}
    # Hosted APIs refuse fields that they do not know, while mlx_lm.server reads only these.
    if info.server in _SERVERS_WITH_TEMPLATE_ARGUMENTS or info.identity.startswith("http://"):
        level = {"reasoning_effort": settings.effort} if thinks else {}
        fields["chat_template_kwargs"] = {"enable_thinking": thinks, **level}
    return fields


def _wire_message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        wire["tool_calls"] = [
            {
                "id": call.id or call.name,
                "type": "function",
                "function": {"name": call.name, "arguments": to_json_text(call.arguments)},
            }
            for call in message.tool_calls
        ]
    if message.images:
        urls = (f"data:{image.media_type};base64,{image.data}" for image in message.images)
        images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        wire["content"] = [{"type": "text", "text": message.content}, *images]
    if message.answers:
        wire["tool_call_id"] = message.answers.id or message.answers.name
    return wire
