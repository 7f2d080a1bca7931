"""What happened on the way: each call, verdict and tool use."""

from collections.abc import Iterable, Iterator
from typing import Any

from assay.core.encoding import shorten, to_json_text
from assay.core.views.text import dim, heading, one_line
from assay.ledger.records import Event
from assay.reports.documents import timestamp


def trace_lines(events: Iterable[Event]) -> Iterator[str]:
    started = None
    for event in events:
        if started is None:
            started = event.at
            yield heading("Trace")
        summary = event.data.get("summary") or shorten(to_json_text(event.data))
        yield f"  {dim(f'{event.at - started:6.1f} s  {event.kind:<8}')} {one_line(str(summary))}"


def event_row(event: Event) -> dict[str, Any]:
    return {"kind": event.kind, "time": timestamp(event.at), **event.data}
