"""Calling a model from Python."""

import asyncio
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

from assay.api.notebook import observer_or_default
from assay.core.errors import CallError, InputError, ended_by
from assay.core.files.place import Place
from assay.core.observer import Observer
from assay.core.threads import BackgroundLoop
from assay.evals.cases.prompts import read_history
from assay.models.records import Fault, Message, Reply, Request, Tool
from assay.models.references import resolve
from assay.models.settings import Effort, ToolIntent, read_settings
from assay.runtime.session import Session, Setup, open_session, reference_for

PromptLike = str | Sequence[Message | Mapping[str, Any]]
ToolLike = Tool | Mapping[str, Any]


class CallSettings(TypedDict, total=False):
    """What a suite has under `settings`."""

    temperature: float
    top_p: float
    top_k: int
    min_p: float
    repeat_penalty: float
    presence_penalty: float
    frequency_penalty: float
    seed: int
    stop: str | list[str]
    max_tokens: int
    effort: Effort
    context: int
    keep_alive: int | str
    timeout: float
    schema: dict[str, Any]
    schema_options: dict[str, str | bool]
    extra: dict[str, Any]
    tool_calling: ToolIntent
    truncated: Literal["error", "grade"]


def request_of(
    prompt: PromptLike,
    system: str | None,
    tools: Sequence[ToolLike],
    settings: Mapping[str, Any],
    place: Place,
) -> Request:
    if not isinstance(prompt, Iterable) or isinstance(prompt, Mapping):
        raise InputError("A prompt is text, or a list of messages with `role` and `content`.")
    messages = [Message("user", prompt)] if isinstance(prompt, str) else read_history(prompt, place)
    declared = [t if isinstance(t, Tool) else (place / "tools").read(t, Tool) for t in tools]
    lead = [Message("system", system)] if system else []
    own = read_settings(dict(settings), place)
    return Request((*lead, *messages), own, tuple(declared), seed_is_required=own.seed is not None)


class _Calls:
    """One run in the ledger, begun at the first call. It lives on a loop of its own."""

    def __init__(self, reference: str, setup: Setup) -> None:
        self.loop = BackgroundLoop()
        self._reference, self._setup = reference, setup
        self._session: Session | None = None

    async def ask(self, request: Request) -> Reply:
        if self._session is None:
            opening = open_session("model", self._setup)
            self._session = await self.loop.held.enter_async_context(opening)
        session = self._session
        result = await session.ask(session.model(self._reference), request, "ask")
        if isinstance(result, Fault):
            session.exit_code = ended_by(result.cause, had_begun=session.spent.attempts > 1)
            raise CallError(result.cause, result.detail)
        return result


class ModelClient:
    """What `assay.model` gives. A `local:` model stays loaded until this is closed or dropped."""

    def __init__(self, reference: str, setup: Setup, settings: CallSettings) -> None:
        resolve(reference, setup.config)
        self.reference = reference
        self._settings = settings
        self._calls = _Calls(reference, setup)
        self.close = weakref.finalize(self, self._calls.loop.close)

    def ask(
        self,
        prompt: PromptLike,
        *,
        system: str | None = None,
        tools: Sequence[ToolLike] = (),
        **settings: Unpack[CallSettings],
    ) -> Reply:
        """A reply that is proven whole. A broken call raises CallError, with its `cause`."""
        request = self._request(prompt, system, tools, settings)
        return self._calls.loop.wait_for(self._calls.ask(request))

    async def ask_async(
        self,
        prompt: PromptLike,
        *,
        system: str | None = None,
        tools: Sequence[ToolLike] = (),
        **settings: Unpack[CallSettings],
    ) -> Reply:
        """`ask`, for a coroutine."""
        request = self._request(prompt, system, tools, settings)
        return await asyncio.wrap_future(self._calls.loop.submit(self._calls.ask(request)))

    def _request(
        self, prompt: PromptLike, system: str | None, tools: Sequence[ToolLike], own: CallSettings
    ) -> Request:
        if not self.close.alive:
            raise InputError(f"{self!r} is closed. Call assay.model again.")
        return request_of(prompt, system, tools, self._settings | own, Place(Path("ask")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"assay.model({self.reference!r})"


def model(
    reference: str | None = None,
    *,
    yes: bool = False,
    observer: Observer | None = None,
    **settings: Unpack[CallSettings],
) -> ModelClient:
    """A model to ask, by default the role `default`. `settings` hold for each of its calls."""
    if not isinstance(reference, str | None):
        raise InputError(f"A model is named by text, such as 'ollama:NAME', and not {reference!r}.")
    read_settings(dict(settings), Place(Path("model")))
    setup = Setup(observer=observer_or_default(observer), yes=yes)
    return ModelClient(reference_for(setup.config, reference, "default"), setup, settings)
