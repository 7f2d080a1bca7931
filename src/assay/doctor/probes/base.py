"""What a probe is given and what it concludes.

The model is called with no defaults and no guard, so that the server shows.
"""

from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.models.backends.base import always_thinks
from assay.models.model import LiveModel, Model
from assay.models.records import Fault, Message, ModelInfo, Reply, Request, Tool, received
from assay.models.references import ModelSpec
from assay.models.serving import Serving
from assay.models.settings import Effort, Settings

# problem: calls fail, or results would be wrong. warning: results mean less than they seem to.
# unknown: this server gives no way to tell. error: the probe's own call failed.
Status = Literal["ok", "warning", "problem", "unknown", "error"]

_ROOM_TO_THINK = 2048


class Diagnostic(Struct, frozen=True):
    check: str
    status: Status
    detail: str
    fix: str | None = None


class UnguardedModel(LiveModel):
    def _cut_guard(self, info: ModelInfo) -> None:
        return None


def loading_settings(settings: Settings) -> Settings:
    """Those that decide how the model is loaded and reached. The others would sway a probe."""
    return Settings(
        context=settings.context,
        keep_alive=settings.keep_alive,
        timeout=settings.timeout,
        extra=settings.extra,
    )


@dataclass(frozen=True, kw_only=True)
class ProbedModel:
    spec: ModelSpec  # With all the user's settings.
    model: Model
    info: ModelInfo
    serving: Serving
    thorough: bool = False

    def request(
        self, prompt: str | tuple[Message, ...], tools: tuple[Tool, ...] = (), **settings: Any
    ) -> Request:
        """A request for one token, with as little thinking as the model allows."""
        messages = (Message("user", prompt),) if isinstance(prompt, str) else prompt
        usual = Settings(max_tokens=1, truncated="grade", seed=1, effort=self._least_effort())
        return Request(messages, Settings(**settings).over(usual), tools, budget_is_ours=True)

    def _least_effort(self) -> Effort | None:
        if not self.info.has("thinking"):
            return None
        return "low" if always_thinks(self.spec.name) else "off"

    async def reply_to(self, request: Request) -> Reply:
        """Whatever the model wrote, whole or not. Raises CallError if it was not answered."""
        result = await self.model.ask(request)
        if isinstance(result, Reply):
            return result
        if result.cause in MODEL_CAUSES and result.cause is not Cause.CONTEXT_OVERFLOW:
            return result.partial
        raise CallError(result.cause, result.detail)

    async def answer_to(
        self, prompt: str, tools: tuple[Tool, ...] = (), **settings: Any
    ) -> Reply | Fault:
        """A short answer, after as much thinking as the model insists on."""
        result = await self.model.ask(self.request(prompt, tools, max_tokens=48, **settings))
        reply = received(result)
        if reply.finish == "length" and (reply.reasoning or not reply.text):
            roomy = self.request(prompt, tools, max_tokens=_ROOM_TO_THINK, **settings)
            return await self.model.ask(roomy)
        return result

    async def rendered(
        self, messages: tuple[Message, ...], tools: tuple[Tool, ...] = ()
    ) -> str | None:
        """The prompt as the model would see it, if the server shows that."""
        request = Request(messages, Settings(tool_calling="native"), tools, render_only=True)
        result = await self.model.ask(request)
        return result.text if isinstance(result, Reply) else None
