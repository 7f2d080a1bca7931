"""Catching a prompt that a server cut without saying so."""

from msgspec import Struct, structs

from assay.ledger.facts import Facts
from assay.models.records import ModelInfo, Reply, Request
from assay.models.references import ModelSpec, public_url

_SMALLEST_USUAL_WINDOW = 2048
_TEMPLATE_TOKENS = 64
_BYTES_IN_A_TOKEN = 3  # A cautious average, for a server that reports no counts.
_PADDING = " 1 2 3 4"


class SilentCut(Struct, frozen=True):
    """A probe saw this server answer an over-long prompt, having read only `kept` tokens of it."""

    kept: int


SILENT_CUTS = Facts("silent cut", SilentCut)


def server_key(spec: ModelSpec) -> tuple[str, str, str]:
    return spec.provider, public_url(spec.url) if spec.url else "", spec.name


def known_cut(learned: SilentCut | None, info: ModelInfo) -> SilentCut | None:
    """Ollama's /v1 cannot be told not to cut, and LM Studio cuts by a setting we cannot see."""
    if learned is None and info.server in ("ollama-v1", "lm-studio"):
        return SilentCut(_SMALLEST_USUAL_WINDOW)
    return learned


def _bytes_in(request: Request) -> int:
    return sum(len(message.content.encode()) for message in request.messages)


def could_be_cut(request: Request, cut: SilentCut) -> bool:
    """A token is at least a byte, so a short prompt needs no second look."""
    window = min(cut.kept, request.settings.context or cut.kept)
    return _bytes_in(request) + _TEMPLATE_TOKENS * len(request.messages) >= window


def padded(request: Request) -> Request:
    """The request with a few more tokens in the message that a server drops first."""
    messages = list(request.messages)
    index = next((i for i, message in enumerate(messages) if message.role != "system"), 0)
    messages[index] = structs.replace(messages[index], content=messages[index].content + _PADDING)
    settings = structs.replace(request.settings, max_tokens=1)
    return structs.replace(request, messages=tuple(messages), settings=settings)


def was_cut(request: Request, reply: Reply, padded_reply: Reply, cut: SilentCut) -> bool:
    """A server that read the whole prompt reads more tokens of a longer one."""
    read, read_padded = reply.usage.prompt_tokens, padded_reply.usage.prompt_tokens
    if not read or not read_padded:
        return _bytes_in(request) / _BYTES_IN_A_TOKEN > cut.kept
    return read_padded <= read
