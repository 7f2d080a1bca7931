"""What a server's error means."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress

from assay.core.encoding import shorten
from assay.core.errors import CallError, Cause
from assay.models.schemas import parse_json

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (context|model) length"
    r"|(exceeds?|longer than|greater than|larger than|overflows?) [^.]{0,40}context"
    r"|context the overflows|prompt is too long",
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
    if status == 429:
        transient = "insufficient_quota" not in whole
        return Busy(Cause.RATE_LIMITED, said, transient=transient, retry_after=wait)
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
