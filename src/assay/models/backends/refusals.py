"""What a server's error means."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.models.schemas import parse_json

_OVERFLOW = re.compile(
    r"exceed_context_size|maximum (context|model|prompt|sequence) length"
    r"|(exceed\w*|longer than|greater than|larger than|overflows?|too (long|large) for)"
    r" [^.]{0,40}(context|max_model_len|max_num_tokens|max_seq_len|token limit|allowed length)"
    r"|context[ _](length|window|size|limit)[ _](\w+ ){0,2}(exceed|overflow)|context the overflows"
    r"|(prompt|input)\b[^.]{0,30} too long|reduce the length of the (messages|input|prompt)"
    r"|(input|prompt) (token count|tokens|length)[^.]{0,40} (exceeds?|should not exceed)"
    r"|`inputs` (tokens \+|must have less than)|range of input length|n_keep[^.]{0,20}>= n_ctx"
    r"|reached context length|too many (input )?tokens(?!,| per)|prompt exceeds max"
    r"|max_tokens must be at least 1, got -",  # vLLM's own budget: the window less the prompt.
    re.IGNORECASE,
)
# The server could not parse what its own model wrote. Asking again would hide how often that is.
_GARBLED = re.compile(
    r"tool_use_failed|output_parse_failed|(parsing|parse) (\w+ ){0,2}tool.?call"
    r"|output that does not match|Failed to parse input at pos|remaining in message header"
    r"|now finding less tool calls|MALFORMED_FUNCTION_CALL",
    re.IGNORECASE,
)
# Ollama's parsers of tool calls. Under HTTP 400, the same words would be about the request.
_GARBLED_IF_NOT_OUR_REQUEST = re.compile(
    r"XML syntax error|expected element type <|failed to parse (XML|JSON|arguments|function call)"
    r"|(invalid|incomplete|malformed) (\w+ )?(tool|function) call|empty function name|ATEM "
    r"|mismatched arg_key|tool '[^']*' not found"
)
_RATE_LIMIT = re.compile(r"rate.?limit|per min|\bTPM\b", re.IGNORECASE)
# No wait that a run could sit out would end these.
_LASTING_LIMIT = re.compile(
    r"insufficient.(quota|balance)|per.?day|per 86400s|daily|(weekly|monthly) |\b[TR]PD\b"
    r"|request too large",
    re.IGNORECASE,
)
_UNSUPPORTED = re.compile(r"(does not|doesn't|not) support|requires --", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|model .{0,200}(not found|does not exist)|no models? loaded", re.IGNORECASE
)
# llama-server's slots share one pool, which parallel calls can fill though each alone would fit.
_POOL_FULL = "Context size has been exceeded"


class Busy(CallError):
    """The server asks for fewer calls at once."""


def refusal(status: int, headers: Mapping[str, str], body: bytes) -> CallError:
    """Name the cause of an error status, or of an error inside a 200."""
    whole = body[:8192].decode(errors="replace")
    said = f"The server said (HTTP {status}): {shorten(_message(whole), 400)}"
    wait = _retry_after(headers)
    if status in (401, 403):
        return CallError(Cause.AUTH, said)
    if status in (402, 429) or (status == 413 and _RATE_LIMIT.search(whole)):
        transient = status != 402 and not _LASTING_LIMIT.search(whole)
        return Busy(Cause.RATE_LIMITED, said, transient=transient, retry_after=wait)
    # These errors quote the model, whose words must not be taken for the server's.
    if "json_validate_failed" in whole:
        if "max completion tokens reached" in whole:
            return CallError(Cause.OUTPUT_TRUNCATED, f"The JSON was cut by max_tokens. {said}")
        return CallError(Cause.SCHEMA_IGNORED, f"The model's JSON is invalid. {said}")
    if _GARBLED.search(whole) or (status != 400 and _GARBLED_IF_NOT_OUR_REQUEST.search(whole)):
        return CallError(Cause.TOOL_CALL_LEAKED, f"The model garbled its output. {said}")
    if status == 503 or _POOL_FULL in whole:
        return Busy(Cause.SERVER_ERROR, said, transient=True, retry_after=wait)
    if status == 413 or _OVERFLOW.search(whole):
        return CallError(Cause.CONTEXT_OVERFLOW, said)
    if status == 404 or _NO_SUCH_MODEL.search(whole):
        return CallError(Cause.MODEL_MISSING, said)
    if status in (400, 422, 501) or _UNSUPPORTED.search(whole):
        return CallError(Cause.UNSUPPORTED, said)
    if 300 <= status < 400:
        return CallError(Cause.BAD_REPLY, "The server redirects. Give Assay the final URL.")
    transient = status in (200, 408, 409) or status >= 500
    return CallError(Cause.SERVER_ERROR, said, transient=transient, retry_after=wait)


def _message(body: str) -> str:
    try:
        found = parse_json(body)
    except ValueError:
        return body or "nothing"
    if isinstance(found, list) and found:  # Gemini puts its error in a list.
        found = found[0]
    for key in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(key) or found
    return found if isinstance(found, str) else body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
