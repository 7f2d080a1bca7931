"""Chat Completions, as llama-server, vLLM, LM Studio, mlx_lm.server and hosted APIs speak it."""

from typing import Any

import msgspec

from assay.core.encoding import shorten, to_json
from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.ledger.records import Usage
from assay.models.backends.base import (
    add_extra,
    cannot_render,
    declared,
    refuse_unless_it_can_stop_thinking,
    response_format,
    unsupported,
)
from assay.models.backends.endpoint import Endpoint, Envelope, key_for
from assay.models.backends.ollama.levels import learn_of_levels, think_level
from assay.models.backends.openai.names import is_another_model
from assay.models.backends.openai.probe import (
    Listed,
    describe_server,
    list_models,
    probe_server,
    server_footprint,
)
from assay.models.backends.openai.replies import (
    SENT_BACK,
    SIGNATURES,
    Completion,
    assemble,
    reply_of,
    words_in,
)
from assay.models.backends.optional import RefusedFields
from assay.models.backends.probabilities import probability_fields
from assay.models.backends.streams import Replies
from assay.models.budget import NO_BUDGET, token_budget
from assay.models.choices import completion_fields
from assay.models.records import Message, ModelInfo, Reply, Request
from assay.models.references import ModelSpec, is_openai_reasoning_model
from assay.models.serving import Footprint, Serving
from assay.models.settings import Settings

_DROPPED_BY_OLLAMA_V1 = ("top_k", "min_p", "repeat_penalty")
_SERVERS_WITH_TEMPLATE_ARGUMENTS = ("llama-server", "vllm", "sglang", "embedded", "mlx")
_TEMPLATE_ARGUMENTS = "chat_template_kwargs"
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
        self._refused = RefusedFields(spec.reference, observer)
        if is_openai_reasoning_model(spec.name):
            self._refused.add("max_tokens")
        self._listed: list[Listed] = []
        self._server = ""
        self._own_names = {spec.name}

    async def probe(self) -> ModelInfo:
        self._listed = await list_models(self._endpoint) or []
        info = await probe_server(self._endpoint, self._spec, self._listed, self._observer)
        self._server = info.server
        return info

    async def serving(self, info: ModelInfo) -> Serving:
        return await describe_server(self._endpoint, self._spec, info)

    async def footprint(self, info: ModelInfo) -> Footprint:
        return await server_footprint(self._endpoint, self._spec, info)

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        settings, refused = request.settings, self._refused
        _refuse_what_would_be_dropped(request, info)
        if request.render_only and info.server not in _SERVERS_THAT_RENDER:
            raise cannot_render()
        body: dict[str, Any] = {
            "model": self._spec.name,
            "messages": [self._wire_message(message, info) for message in request.messages],
            "stream": request.listener is not None,
            **settings.sampling(),
        }
        if (budget := token_budget(settings, info)) != NO_BUDGET:
            is_renamed = "max_tokens" in refused and info.server == "openai"
            body["max_completion_tokens" if is_renamed else "max_tokens"] = budget
        if "seed" in refused and not self._requires_seed(request):
            body.pop("seed", None)
        if request.top_tokens and "logprobs" not in refused:
            body |= probability_fields(request, info)
        if settings.repeat_penalty is not None:
            body |= _repeat_penalty_fields(body.pop("repeat_penalty"), info)
        if settings.effort:
            refuse_unless_it_can_stop_thinking(settings, self._spec.name)
            body |= _effort_fields(settings, info, refused)
        if settings.schema is not None:
            body["response_format"] = response_format(settings)
        if request.listener and "stream_options" not in refused:
            body["stream_options"] = {"include_usage": True}
        if request.choices and "choices" not in refused:
            body |= completion_fields(request, info)
        if request.tools:
            body["tools"] = declared(request.tools)
        if settings.extra:
            add_extra(body, settings.extra, reserved=("n", "truncate_prompt_tokens"))
        return to_json(body)

    def _requires_seed(self, request: Request) -> bool:
        return request.seed_is_required or self._spec.settings.seed is not None

    def _wire_message(self, message: Message, info: ModelInfo) -> dict[str, Any]:
        wire = message.as_json()
        # A chat template may drop a message whose role it does not know.
        if message.role == "developer" and (info.server != "openai" or "role" in self._refused):
            wire["role"] = "system"
        if message.sent_back:
            wire |= {k: v for k, v in message.sent_back.items() if k not in self._refused}
            for call, signature in zip(
                wire.get("tool_calls", ()), wire.pop(SIGNATURES, ()), strict=False
            ):
                call.update(signature)
        return wire

    async def send(self, request: Request, body: bytes) -> Reply:
        if request.render_only:
            return await self._render(body)
        try:
            on_line = self._replies.told_to(request.listener, words_in)
            completion = await self._endpoint.call(
                "chat/completions", body, self._replies.decode, on_line
            )
        except CallError as error:
            self._learn_what_is_refused(request, error)
            raise
        reply = reply_of(completion, request)
        name = completion.model
        if isinstance(name, str) and name and name != self._spec.name and self._server:
            reply.model = self._checked_name(shorten(name, 200))
        return reply

    def _learn_what_is_refused(self, request: Request, error: CallError) -> None:
        learn, settings = self._refused.learn, request.settings
        # Hosted reasoning models know the budget only by its newer name.
        learn(error, "max_tokens", r"(use|supported|deprecated).*max_completion_tokens")
        if not self._requires_seed(request):
            learn(error, "seed", notice="the server takes no seed, so samples will not repeat.")
        if request.listener:
            learn(error, "stream_options")
        if request.top_tokens:
            learn(error, "logprobs", "logprob")
        if request.choices:
            notice = "the server cannot hold an answer to the labels, so some may lie outside them."
            learn(error, "choices", "response_format|json_schema|structured output|grammar", notice)
        if settings.effort:
            learn(error, _TEMPLATE_ARGUMENTS)
            learn_of_levels(error, self._refused)
        if settings.forbids_thinking:
            # Either the template has been told, or the model has no thinking to turn off.
            is_told = self._server in _SERVERS_WITH_TEMPLATE_ARGUMENTS
            if is_told or "none" not in error.detail:
                learn(error, "reasoning_effort")
        for message in request.messages:
            if message.role == "developer":
                learn(error, "role", r"\bdeveloper\b|\brole\b")
            for field in (message.sent_back or {}).keys() & SENT_BACK:
                learn(error, field)

    def _checked_name(self, name: str) -> str:
        """LM Studio, for one, answers with whichever model is loaded."""
        if name not in self._own_names:
            if is_another_model(self._spec.name, name, self._listed, self._server):
                raise CallError(
                    Cause.MODEL_MISSING,
                    f"The server answered with {name}, which is another of its models. Load "
                    f"{self._spec.name} there, or ask for openai:{name}.",
                )
            self._own_names.add(name)
            self._observer.notice(f"{self._spec.reference} is answered by {name}.")
        return name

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
    if settings.effort and not settings.forbids_thinking and info.lacks("thinking"):
        raise unsupported("effort", "this model's chat template has no way to think")
    if request.tools and info.lacks("tools"):
        raise unsupported("tools", "this model's chat template has no place for tools")
    if info.server == "ollama-v1":
        for name in _DROPPED_BY_OLLAMA_V1:
            if getattr(settings, name) is not None:
                raise unsupported(name, "Ollama's /v1 ignores it. Use an ollama: reference")


def _repeat_penalty_fields(penalty: float, info: ModelInfo) -> dict[str, float]:
    """Servers disagree on the name and ignore the other one, so an unknown server gets both."""
    if info.server in ("vllm", "sglang", "mlx"):
        return {"repetition_penalty": penalty}
    if info.server == "openai":
        return {"repeat_penalty": penalty, "repetition_penalty": penalty}
    return {"repeat_penalty": penalty}


def _effort_fields(settings: Settings, info: ModelInfo, refused: RefusedFields) -> dict[str, Any]:
    thinks = not settings.forbids_thinking
    fields: dict[str, Any] = {}
    if thinks and info.server == "ollama-v1":
        level = think_level(str(settings.effort), refused)
        return {} if level is True else {"reasoning_effort": level}
    if thinks or "reasoning_effort" not in refused:
        fields["reasoning_effort"] = settings.effort if thinks else "none"
    # Hosted APIs refuse fields that they do not know, while mlx_lm.server reads only these.
    has_template = info.server in _SERVERS_WITH_TEMPLATE_ARGUMENTS
    if has_template or (info.identity.startswith("http://") and _TEMPLATE_ARGUMENTS not in refused):
        levels = {"reasoning_effort": settings.effort} if thinks else {}
        fields[_TEMPLATE_ARGUMENTS] = {"enable_thinking": thinks, **levels}
    return fields
