"""The token budget of a call that sets none, and what a model's replies teach about it."""

import math
import re

from msgspec import structs

from assay.core.errors import CallError, Cause
from assay.models.records import ModelInfo, Reply, Request
from assay.models.settings import Effort, Settings

DEFAULT_MAX_TOKENS = 2048
THINKING_MAX_TOKENS = 16_000
NO_BUDGET = -1  # The server's own limit holds: what the prompt leaves of the window, or less.
_TOKENS_AROUND_A_LABEL = 16

# These may refuse a budget that does not fit beside the prompt. The others stop at the window.
_RESERVING_SERVERS = ("vllm", "sglang", "openai")
_REFUSALS = (Cause.CONTEXT_OVERFLOW, Cause.UNSUPPORTED, Cause.RATE_LIMITED, Cause.OUTPUT_TRUNCATED)
_ABOUT_THE_BUDGET = re.compile(
    r"max_\w*tokens|(output|completion) tokens|(the|or) completion|you requested|too large",
    re.IGNORECASE,
)
# Their template opens the reasoning, so one that is cut has no tag to tell it from an answer.
_NAME_OF_A_THINKER = re.compile(r"\br1\b|qwq|think|reason", re.IGNORECASE)


def token_budget(settings: Settings, info: ModelInfo, *, seen_to_think: bool = False) -> int:
    if settings.max_tokens:
        return settings.max_tokens
    effort = settings.effort
    if not effort and (extra := settings.extra):
        effort = extra.get("reasoning_effort", extra.get("think"))
    thinks = info.has("thinking") if effort is None else effort not in ("off", "none", False)
    return THINKING_MAX_TOKENS if thinks or seen_to_think else DEFAULT_MAX_TOKENS


def with_budget(request: Request, tokens: int) -> Request:
    return structs.replace(request, settings=structs.replace(request.settings, max_tokens=tokens))


class Budget:
    """Chooses the budgets of one model's calls."""

    def __init__(self, info: ModelInfo, name: str) -> None:
        self._info = info
        self._may_think_untagged = bool(_NAME_OF_A_THINKER.search(name))
        self._thinks_at: set[Effort | None] = set()  # Some models think even at `off`.
        self._least_refused = (info.server in _RESERVING_SERVERS and info.window) or math.inf

    def applied_to(self, request: Request) -> Request:
        settings = request.settings
        if not _is_ours(request):
            return request
        tokens = self._wanted(request)
        if tokens >= self._least_refused or "max_completion_tokens" in (settings.extra or ()):
            return with_budget(request, NO_BUDGET)
        return with_budget(request, tokens) if self._thinks_at or request.choices else request

    def _wanted(self, request: Request) -> int:
        settings = request.settings
        thinks = settings.effort in self._thinks_at
        tokens = token_budget(settings, self._info, seen_to_think=thinks)
        if request.choices and tokens == DEFAULT_MAX_TOKENS and not settings.max_tokens:
            # Enough for the longest label, even at a token for each byte.
            return max(len(label.encode()) for label in request.choices) + _TOKENS_AROUND_A_LABEL
        return tokens

    def after_refusal(self, request: Request, sent: Request, error: CallError) -> Request | None:
        """`request` without our budget, if that may be what the server refused."""
        tokens = token_budget(sent.settings, self._info)
        if error.transient or error.cause not in _REFUSALS or tokens == NO_BUDGET:
            return None
        if not (_is_ours(request) and _ABOUT_THE_BUDGET.search(error.detail)):
            return None
        if error.cause is Cause.UNSUPPORTED:  # The other causes depend on the prompt.
            self._least_refused = min(self._least_refused, tokens)
        return with_budget(request, NO_BUDGET)

    def was_too_small(self, request: Request, sent: Request, reply: Reply) -> bool:
        """Learn whether the model thinks, and whether it was cut because we did not know that."""
        is_cut = reply.finish == "length"
        has_thought = bool(reply.reasoning or reply.reasoning_tokens)
        if is_cut and not request.settings.max_tokens:
            has_thought |= self._may_think_untagged or not (reply.text or reply.tool_calls)
        if has_thought:
            self._thinks_at.add(request.settings.effort)
        if not is_cut:
            return False
        tokens, usage = token_budget(sent.settings, self._info), reply.usage
        if not NO_BUDGET < tokens < self._wanted(request):
            return False
        # More would not help if it was the window that ended the reply.
        if window := self._info.window:
            return (usage.prompt_tokens or 0) + (usage.output_tokens or 0) < window
        return (usage.output_tokens or tokens) >= tokens * 0.9

    def is_spent(self, sent: Request, reply: Reply) -> bool:
        """Whether `reply` ran to the end of the budget or of the window, by the server's count."""
        tokens, spent = token_budget(sent.settings, self._info), reply.usage.output_tokens or 0
        window = self._info.window or math.inf
        return NO_BUDGET < tokens <= spent or (reply.usage.prompt_tokens or 0) + spent >= window


def _is_ours(request: Request) -> bool:
    return request.budget_is_ours or not request.settings.max_tokens
