"""Pieces of plain text that the views share."""

import re
from typing import Protocol

from assay.core.observer import Unit

# Control characters could move the cursor or retitle the window; these others reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Safe for a terminal and for XML: what is not a character to read is spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def readable_size(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def column_name(model: str | None, prompt: str | None) -> str:
    return " ".join(filter(None, (model, prompt and f"[{prompt}]")))


class NamedCase(Protocol):
    suite: str
    id: str
    prompt: str | None
    model: str | None


def case_label(case: NamedCase) -> str:
    return f"{case.id} [{case.prompt}]" if case.prompt else case.id


def case_title(case: NamedCase) -> str:
    name = case_label(case) if case.suite == case.id else f"{case.suite}/{case_label(case)}"
    return one_line(f"{name} on {case.model}" if case.model else name)


def count_or_blank(count: int) -> str:
    return f"{count:,}" if count else ""


def percent(share: float | None) -> str:
    """Never rounds to 0% or 100% what is not."""
    if share is None:
        return ""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.01), 0.99):.0%}"


def percent_range(interval: tuple[float, float] | None) -> str:
    return "" if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def short_digest(identity: str | None) -> str:
    """The start of a digest, and nothing of any other identity."""
    digest = (identity or "").removeprefix("sha256:")
    return digest[:12] if digest.isalnum() else ""


def amount_of(done: int, total: int, unit: Unit) -> str:
    if unit == "bytes":
        return f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
    return f"{done:,} of {total:,}"
