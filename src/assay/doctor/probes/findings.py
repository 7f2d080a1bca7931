"""What a probe concludes."""

from typing import Literal

from msgspec import Struct

# problem: calls fail, or results would be wrong. warning: results mean less than they seem to.
# unknown: this server gives no way to tell. error: the probe's own call failed.
Status = Literal["ok", "warning", "problem", "unknown", "error"]


class Diagnostic(Struct, frozen=True):
    check: str
    status: Status
    detail: str
    fix: str | None = None
