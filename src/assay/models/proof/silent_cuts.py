"""Catching a prompt that a server cut without saying so."""

import itertools
import re
import time
from collections.abc import Awaitable, Callable

from msgspec import Struct, structs

from assay.core.encoding import to_json_text
from assay.core.errors import MODEL_CAUSES, CallError, Cause
from assay.ledger.facts import Facts
from assay.models.budget import with_budget
from assay.models.records import Message, ModelInfo, Reply, Request
from assay.models.references import ModelSpec, public_url

_SMALLEST_USUAL_WINDOW = 2048
_FEWEST_KEPT = 96  # No window is so small that it cuts a message to less.
_SMALL_COUNT = 248  # Below this, a count that stays put may also be what a cache left to read.
_NEAR = 8
_OLLAMA_REFUSES_SINCE = (0, 12, 6)  # Before, it ignores `truncate: false`.
_TEMPLATE_TOKENS = 64
_IMAGE_TOKENS = 2048
_PADDING = " 1 2 3 4"
# Cautious, for a server whose counts tell nothing: a digit or a sign is often a token by itself.
_BYTES_IN_A_TOKEN = 3
_IDEOGRAPHS = re.compile("[\u3040-\u9fff\uac00-\ud7a3]+")
_LIKELY_TOKEN = re.compile(r"[A-Za-z]{1,5}|\S|\n| (?=\d)")
_serial_numbers = itertools.count(time.time_ns() // 1000)


class SilentCut(Struct, frozen=True):
    """A probe saw this server answer an over-long prompt. It reads `kept` tokens at least."""

    kept: int
    shows_in_counts: bool = True  # Whether the count of a cut prompt stays put when it is padded.


SILENT_CUTS = Facts("silent cut", SilentCut)


def server_key(spec: ModelSpec) -> tuple[str, str, str]:
    url = public_url(spec.url) if spec.url else ""
    return spec.provider, url, spec.name.removesuffix(":latest")


Send = Callable[[Request], Awaitable[Reply]]


class CutGuard:
    """Doubts a reply by the server's count of prompt tokens, and settles the doubt by a trial.

    A server that read the whole prompt reads more tokens of a longer one. So no estimate of
    tokens, which would depend on the script and the tokenizer, can accuse it alone.
    """

    def __init__(self, info: ModelInfo, learned: SilentCut | None) -> None:
        # Ollama's /v1 cannot be told not to cut, and LM Studio cuts by a setting we cannot see.
        if learned is None and info.server in ("ollama-v1", "lm-studio"):
            learned = SilentCut(info.window or _SMALLEST_USUAL_WINDOW)
        if learned and info.window:
            learned = structs.replace(learned, kept=min(learned.kept, info.window))
        self._info = info
        self._known = learned
        is_old_ollama = info.server == "ollama" and (0, 0, 0) < info.release < _OLLAMA_REFUSES_SINCE
        self._cuts = bool(learned) or is_old_ollama
        self._whole: dict[int, int] = {}  # By count: the longest prompt that a trial found whole.
        self._whole_uncached = 0  # The same, where counts leave out the cached prefix.

    def suspects(self, request: Request, reply: Reply) -> bool:
        """Asked of every call, so a usual one must cost next to nothing."""
        if self._cuts and self._could_be_cut(request):
            return True
        read = _tokens_read(reply)
        if read and self._has_shifted(request, reply):
            return True
        if read < _FEWEST_KEPT and len(request.messages) < 3:
            return False
        return self._is_too_few(request, read) or self._is_at_a_window(request, read)

    async def refuse_if_cut(self, request: Request, reply: Reply, send: Send) -> None:
        """Raise `context_overflow` unless the server read all of `request` to write `reply`."""
        read, known, size = _tokens_read(reply), self._known, len(_text_of(request))
        if read and self._has_shifted(request, reply):
            detail = "The reply ran past the window, so the server dropped a part of the prompt."
            raise CallError(Cause.CONTEXT_OVERFLOW, detail)
        if known and not (read and known.shows_in_counts):
            limit, likely = request.settings.context or known.kept, _likely_tokens(request)
            if likely > limit:
                raise CallError(
                    Cause.CONTEXT_OVERFLOW,
                    f"This server cuts long prompts without a sign. It is known to read "
                    f"{limit:,} tokens, and this prompt may have {likely:,}.",
                )
            return
        if not read or size <= max(self._whole.get(read, 0), self._whole_uncached):
            return
        try:
            was_cut = await self._try(request, read, send)
        except CallError as error:
            # A server that refuses the longer prompt does not cut, and some refuse one token.
            if error.cause not in MODEL_CAUSES and error.cause is not Cause.UNSUPPORTED:
                raise
            was_cut = error.cause is not Cause.CONTEXT_OVERFLOW and _has_more_words(request, read)
        if was_cut:
            self._cuts = True
            detail = f"The server silently cut the prompt, and read only {read:,} tokens of it."
            raise CallError(Cause.CONTEXT_OVERFLOW, detail)
        self._whole[read] = size

    async def _try(self, request: Request, read: int, send: Send) -> bool:
        async def count(trial: Request) -> int:
            return _tokens_read(await send(trial))

        is_too_few = self._is_too_few(request, read)
        places = _first_to_go(request)
        for place in places[:1] if self._info.server == "ollama-v1" else places:
            growth = await count(padded(request, place)) - read
            if 0 < growth <= 2 * len(_PADDING) and not is_too_few:
                continue
            if growth or read < _SMALL_COUNT:
                break
            # The count of a mock or a gateway may be the same for any prompt.
            return self._cuts or is_too_few or await count(_greeting(request)) != read
        else:
            return False
        # The counts may leave out a cached prefix. No cache holds a prompt with a new start.
        afresh = await count(_with_new_start(request))
        if not afresh or (afresh < _SMALL_COUNT and await count(_greeting(request)) == afresh):
            return False
        if _has_more_words(request, afresh):
            return True
        for place in places:
            if await count(_with_new_start(padded(request, place))) <= afresh:
                return True
        if afresh > read + _TEMPLATE_TOKENS:
            self._whole_uncached = len(_text_of(request))
        return False

    def _window(self, request: Request) -> int | None:
        return request.settings.context or self._info.window

    def _has_shifted(self, request: Request, reply: Reply) -> bool:
        """A server that goes on writing in a full window makes room by forgetting its start."""
        window, usage = self._window(request), reply.usage
        # Ollama's cloud has a window of its own.
        if not window or (self._info.server == "ollama" and not self._info.verified):
            return False
        # Ollama thinks and then obeys a schema in two passes, and may count the thinking in both.
        if reply.reasoning and request.settings.schema is not None:
            return False
        read = usage.prompt_tokens or 0
        return read < window < read + (usage.output_tokens or 0) - _NEAR

    def _could_be_cut(self, request: Request) -> bool:
        """A token is at least a byte, so a short prompt needs no second look."""
        # The window may have shrunk since the probe, or been widened for one alias alone.
        kept = self._known.kept if self._known else None
        windows = (_SMALLEST_USUAL_WINDOW, kept, self._window(request))
        around = sum(_TEMPLATE_TOKENS + _IMAGE_TOKENS * len(m.images) for m in request.messages)
        return len(_text_of(request).encode()) + around >= min(filter(None, windows))

    def _is_too_few(self, request: Request, read: int) -> bool:
        texts = [_without_reasoning(message) for message in request.messages]
        size = sum(map(len, texts))
        if not read or (size < read * 2 and all(map(str.isascii, texts))):
            return False
        # Only a server that drops whole turns leaves so little. Otherwise the rest was cached.
        if read < _FEWEST_KEPT and (len(texts) < 3 or size < _SMALLEST_USUAL_WINDOW):
            return False
        return read < sum(map(fewest_tokens, texts))

    def _is_at_a_window(self, request: Request, read: int) -> bool:
        """A cut prompt fills the window, or on Ollama half of it, and windows are round numbers."""
        window = self._window(request) or 0
        is_round = any(
            read >= least - _NEAR and (read + _NEAR) % unit <= _NEAR * 3 // 2
            for least, unit in ((1024, 1024), (3000, 1000))
        )
        is_near = any(abs(read - kept) <= _NEAR for kept in (256, 512, window, window // 2) if kept)
        return (is_round or is_near) and len(_text_of(request).encode()) > read


def fewest_tokens(text: str) -> int:
    """Fewer than the most thrifty tokenizers make of `text`, in any script."""
    words = text.split()
    ideographs = 0 if text.isascii() else sum(map(len, _IDEOGRAPHS.findall(text)))
    return max(len(words), sum(map(len, words)) // 8 + ideographs // 3)


def _has_more_words(request: Request, read: int) -> bool:
    """By a wide margin, although hardly any token spans two words."""
    words = sum(len(_without_reasoning(message).split()) for message in request.messages)
    return read < words * 0.8


def _tokens_read(reply: Reply) -> int:
    read, cached = reply.usage.prompt_tokens or 0, reply.usage.cached_tokens or 0
    return read + cached if cached > read else max(read, 0)


def _without_reasoning(message: Message) -> str:
    """Chat templates drop the reasoning of earlier turns."""
    is_own = message.role == "assistant"
    return message.content.rpartition("</think>")[2] if is_own else message.content


def _text_of(request: Request) -> str:
    calls = [call for message in request.messages for call in message.tool_calls]
    parts = [message.content for message in request.messages]
    return "".join([*parts, *map(to_json_text, (*calls, *request.tools))])


def _likely_tokens(request: Request) -> int:
    text = _text_of(request)
    return max(len(text.encode()) // _BYTES_IN_A_TOKEN, _LIKELY_TOKEN.subn("", text)[1])


def _first_to_go(request: Request) -> list[int]:
    """The oldest message; and, for a server that spares it, the next one and the middle one."""
    plain = [
        index
        for index, message in enumerate(request.messages)
        if message.role not in ("system", "developer") and not message.tool_calls
    ]
    earlier = plain[:-1] or plain or [0]
    return sorted({*earlier[:2], earlier[len(earlier) // 2]})


def padded(request: Request, index: int | None = None) -> Request:
    """The request with a few more tokens in one message: by default, the first to be dropped."""
    index = _first_to_go(request)[0] if index is None else index
    return _trial(request, index, request.messages[index].content + _PADDING)


def _with_new_start(request: Request) -> Request:
    # Any six digits are as many tokens. Backwards, no two in a row share their start.
    start = f"{next(_serial_numbers) % 10**6:06}"[::-1]
    return _trial(request, 0, f"{start}\n{request.messages[0].content}")


def _greeting(request: Request) -> Request:
    return with_budget(structs.replace(request, messages=(Message("user", "Hi."),), tools=()), 1)


def _trial(request: Request, index: int, content: str) -> Request:
    messages = list(request.messages)
    messages[index] = structs.replace(messages[index], content=content)
    return with_budget(structs.replace(request, messages=tuple(messages)), 1)
