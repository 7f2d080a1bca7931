"""Catching a prompt that a server cut without saying so."""

import re
from collections.abc import Awaitable, Callable

from msgspec import Struct, structs

from assay.core.encoding import to_json_text
from assay.core.errors import CallError, Cause
from assay.ledger.facts import Facts
from assay.models.records import ModelInfo, Reply, Request
from assay.models.references import ModelSpec, public_url

_SMALLEST_USUAL_WINDOW = 2048
_TEMPLATE_TOKENS = 64
_IMAGE_TOKENS = 2048
_PADDING = " 1 2 3 4"
# Cautious, for a server whose counts tell nothing: a digit or a sign is often a token by itself.
_BYTES_IN_A_TOKEN = 3
_LIKELY_TOKEN = re.compile(r"[A-Za-z]{1,5}|\S|\n| (?=\d)")


class SilentCut(Struct, frozen=True):
    """A probe saw this server answer an over-long prompt. It reads `kept` tokens at least."""

    kept: int
    shows_in_counts: bool = True  # Whether the count of a cut prompt stays put when it is padded.


SILENT_CUTS = Facts("silent cut", SilentCut)


def server_key(spec: ModelSpec) -> tuple[str, str, str]:
    url = public_url(spec.url) if spec.url else ""
    return spec.provider, url, spec.name.removesuffix(":latest")


def known_cut(learned: SilentCut | None, info: ModelInfo) -> SilentCut | None:
    """Ollama's /v1 cannot be told not to cut, and LM Studio cuts by a setting we cannot see."""
    if learned is None and info.server in ("ollama-v1", "lm-studio"):
        learned = SilentCut(info.window or _SMALLEST_USUAL_WINDOW)
    if learned and info.window:
        return structs.replace(learned, kept=min(learned.kept, info.window))
    return learned


def _text_of(request: Request) -> str:
    calls = [call for message in request.messages for call in message.tool_calls]
    parts = [message.content for message in request.messages]
    return "".join([*parts, *map(to_json_text, (*calls, *request.tools))])


def could_be_cut(request: Request, cut: SilentCut) -> bool:
    """A token is at least a byte, so a short prompt needs no second look."""
    # The window may have shrunk since the probe, or been widened for one alias alone.
    window = min(cut.kept, _SMALLEST_USUAL_WINDOW, request.settings.context or cut.kept)
    around = sum(_TEMPLATE_TOKENS + _IMAGE_TOKENS * len(m.images) for m in request.messages)
    return len(_text_of(request).encode()) + around >= window


def _likely_tokens(request: Request) -> int:
    text = _text_of(request)
    return max(len(text.encode()) // _BYTES_IN_A_TOKEN, _LIKELY_TOKEN.subn("", text)[1])


def _first_to_go(request: Request) -> list[int]:
    """The oldest message; and, for a server that spares it, the next one and the middle one."""
    plain = [i for i, m in enumerate(request.messages) if m.role != "system" and not m.tool_calls]
    earlier = plain[:-1] or plain or [0]
    return sorted({*earlier[:2], earlier[len(earlier) // 2]})


def padded(request: Request, index: int | None = None) -> Request:
    """The request with a few more tokens in one message: by default, the first to be dropped."""
    index = _first_to_go(request)[0] if index is None else index
    messages = list(request.messages)
    messages[index] = structs.replace(messages[index], content=messages[index].content + _PADDING)
    settings = structs.replace(request.settings, max_tokens=1)
    return structs.replace(request, messages=tuple(messages), settings=settings)


def was_cut(request: Request, reply: Reply, padded_reply: Reply, cut: SilentCut) -> bool:
    """A server that read the whole prompt reads more tokens of a longer one."""
    read, read_padded = reply.usage.prompt_tokens, padded_reply.usage.prompt_tokens
    if not read or not read_padded:
        return _likely_too_long(request, cut)
    return read_padded <= read


def _likely_too_long(request: Request, cut: SilentCut) -> bool:
    return _likely_tokens(request) > (request.settings.context or cut.kept)


async def refuse_if_cut(
    request: Request,
    reply: Reply,
    cut: SilentCut,
    info: ModelInfo,
    send: Callable[[Request], Awaitable[Reply]],
) -> None:
    """Raise `context_overflow` unless the server read all of `request` to write `reply`."""
    if not could_be_cut(request, cut):
        return
    read = reply.usage.prompt_tokens
    if not (read and cut.shows_in_counts):
        if _likely_too_long(request, cut):
            raise CallError(
                Cause.CONTEXT_OVERFLOW,
                f"This server cuts long prompts without a sign. It is known to read "
                f"{request.settings.context or cut.kept:,} tokens, and this prompt may have "
                f"{_likely_tokens(request):,}.",
            )
        return
    places = _first_to_go(request)
    drops_oldest_first = info.server == "ollama-v1"
    for index in places[:1] if drops_oldest_first else places:
        if was_cut(request, reply, await send(padded(request, index)), cut):
            detail = f"The server silently cut the prompt, and read only {read:,} tokens of it."
            raise CallError(Cause.CONTEXT_OVERFLOW, detail)
