"""Chat Completions to our own mlx-lm server, with what that server lacks made good."""

import asyncio
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec
from msgspec import structs

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.core.threads import once_in_background
from assay.models.backends.base import unsupported
from assay.models.backends.endpoint import Envelope
from assay.models.backends.openai.chat import OpenAI
from assay.models.backends.openai.probe import template_capabilities
from assay.models.budget import NO_BUDGET, token_budget, with_budget
from assay.models.folders import obtain
from assay.models.mlx.server import MlxServer, require_mlx
from assay.models.prompted.schema import with_schema_in_prompt
from assay.models.records import ModelInfo, Reply, Request
from assay.models.references import ModelSpec
from assay.models.serving import Serving
from assay.models.settings import Settings

_LOADED_MODEL = "default_model"  # Any other name makes the server load that model.
_EXTRAS = (
    "chat_template_kwargs",
    "frequency_context_size",
    "logit_bias",
    "presence_context_size",
    "repetition_context_size",
    "xtc_probability",
    "xtc_threshold",
)


class _Counted(Envelope):
    tokens: int = 0


_counted_decoder = msgspec.json.Decoder(_Counted)


class Mlx:
    def __init__(self, spec: ModelSpec, observer: Observer, yes: bool) -> None:
        require_mlx()
        self._spec = spec
        self._observer = observer
        self._obtain = once_in_background(lambda: obtain(spec, yes=yes, observer=observer))
        self._starting = asyncio.Lock()
        self._server: MlxServer | None = None

    async def probe(self) -> ModelInfo:
        weights = await self._obtain()
        return ModelInfo(
            identity=weights.digest,
            verified=True,
            server="mlx",
            server_version=_installed_version(),
            on_this_machine=True,
            window=weights.trained_context or None,
            slots=1,  # The server batches no request that has a seed, and every sample has one.
            capabilities=template_capabilities(weights.chat_template),
        )

    async def serving(self, info: ModelInfo) -> Serving:
        window = _window(self._spec.settings, info)
        return Serving(window=window, trained_window=info.window, defaults={"temperature": "0"})

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        for key in request.settings.extra or ():
            if key not in _EXTRAS:
                raise unsupported(f"extra.{key}", f"mlx: takes only {', '.join(_EXTRAS)}")
        window = _window(request.settings, info)
        request, info = _without_response_format(request), structs.replace(info, window=window)
        server = await self._running()
        client = self._client(server)
        body = await client.prepare(request, info)
        if window is None or request.render_only:
            return body
        # The server has no window: it would read on past the length that the model was trained on.
        tokens = (
            await server.endpoint.call("../apply-template", body, _counted_decoder.decode)
        ).tokens
        if tokens >= window:
            detail = f"The prompt has {tokens:,} tokens, and the window holds {window:,}."
            raise CallError(Cause.CONTEXT_OVERFLOW, detail)
        wanted, left = token_budget(request.settings, info), window - tokens
        budget = left if wanted == NO_BUDGET else min(wanted, left)
        return await client.prepare(with_budget(request, budget), info)

    async def send(self, request: Request, body: bytes) -> Reply:
        try:
            return await self._client(await self._running()).send(request, body)
        except CallError as error:
            # The server answers 404 to any failure to start generating.
            if error.cause is Cause.MODEL_MISSING:
                error.cause = Cause.SERVER_ERROR
            raise

    def _client(self, server: MlxServer) -> OpenAI:
        spec = structs.replace(self._spec, name=_LOADED_MODEL)
        return OpenAI(spec, server.endpoint, self._observer)

    async def _running(self) -> MlxServer:
        async with self._starting:
            if self._server is None or not self._server.alive:
                await self.close()
                self._server = await MlxServer.start(Path((await self._obtain()).path))
            return self._server

    async def close(self) -> None:
        if server := self._server:
            self._server = None
            await server.stop()


def _installed_version() -> str | None:
    try:
        return version("mlx-lm")
    except PackageNotFoundError:  # A checkout on the path.
        return None


def _window(settings: Settings, info: ModelInfo) -> int | None:
    if settings.context and info.window and settings.context > info.window:
        raise unsupported("context", f"the model was trained on {info.window:,} tokens")
    return settings.context or info.window


def _without_response_format(request: Request) -> Request:
    """The server ignores `response_format`. The reply is still proven against the schema."""
    settings = structs.replace(request.settings, schema=None)
    return structs.replace(with_schema_in_prompt(request), settings=settings)
