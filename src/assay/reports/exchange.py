"""One sample in full: the exact request, the answer, each check, and the trace."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from assay.core.encoding import count_of, shorten, to_json_text
from assay.core.files.scalars import as_text
from assay.core.views.blocks import Block, Heading, Section, Verbatim, badge, bold, dim
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import case_title, duration
from assay.ledger.records import CaseRecord, Event, SampleRecord, ToolCall, Usage
from assay.reports.findings import describe_check, how_sure
from assay.runtime.endpoint.evidence import CALLS
from assay.runtime.session import PROGRAM


def exchange_view(case: CaseRecord, sample: SampleRecord) -> Iterator[Block]:
    facts = dim(", ".join(_facts(case, sample)))
    yield Section((badge(sample.outcome), case_title(case)), [facts])
    if sample.cause:
        yield from _section(str(sample.cause), f"{sample.detail}\n{REMEDIES[sample.cause]}")
    if sample.pruned:
        yield "The text of this sample has been pruned."
    if sample.request:
        yield Section(bold("Request"), list(_request(sample.request)))
    earlier = [entry.reasoning for entry in sample.transcript if entry.role == "assistant"][:-1]
    yield from _section("Reasoning in earlier replies", "\n\n".join(filter(None, earlier)))
    yield from _section("Reasoning", sample.reasoning)
    yield from _section(
        ", ".join(filter(None, ("Answer", how_sure(sample.confidence)))), sample.output
    )
    yield from _section("Tool calls", "\n".join(map(str, sample.tool_calls)))
    checks = [
        (badge(c.outcome), f"{c.check}: {describe_check(c)}", dim(how_sure(c.confidence)))
        for c in sample.checks
    ]
    if checks:
        yield Section(bold("Checks"), checks)


def trace_view(events: Iterable[Event]) -> Iterator[Block]:
    """What happened on the way: each call, verdict and tool use."""
    started, seen = None, list[object]()
    for event in events:
        if started is None:
            started = event.at
            yield Heading("Trace")
        summary = event.data.get("summary") or shorten(to_json_text(event.data))
        line = dim(f"  {event.at - started:6.1f} s  {event.kind:<8}"), str(summary)
        if event.data.get("purpose") == PROGRAM and "output" in event.data:  # Else it is pruned.
            messages = (event.data["request"] or {}).get("messages", [])
            said = [{"role": m["role"], "content": m["content"]} for m in _added(messages, seen)]
            said = [message for message in said if message["content"]]
            yield Section(line, [*_messages(said), _inner_reply(event.data)])
            seen = messages
        else:
            yield line


def _added(messages: list[Any], earlier: list[Any]) -> list[Any]:
    """A tool loop sends the whole conversation again with each call."""
    is_longer = len(messages) > len(earlier) and messages[: len(earlier)] == earlier
    if not (is_longer and earlier):
        return messages
    added = messages[len(earlier) :]
    return added[1:] if added[0]["role"] == "assistant" else added  # That reply was just shown.


def _inner_reply(call: dict[str, Any]) -> Block:
    usage, made = msgspec.convert(call["usage"], Usage), call["tool_calls"]
    said = [call["output"], *map(str, msgspec.convert(made, list[ToolCall]))]
    return Section(dim(f"reply, {', '.join(_cost(usage))}:"), [Verbatim("\n".join(said).strip())])


def _cost(usage: Usage) -> Iterator[str]:
    yield duration(usage.seconds)
    if usage.output_tokens is not None:
        yield f"{usage.prompt_tokens or 0:,} tokens in, {usage.output_tokens:,} out"


def _facts(case: CaseRecord, sample: SampleRecord) -> Iterator[str]:
    usage = sample.usage
    yield f"repeat {sample.repeat} of {case.repeats}, seed {sample.seed}"
    yield from _cost(usage)
    if sample.answered_by:
        yield f"answered by {sample.answered_by}"
    if calls := (sample.evidence or {}).get(CALLS):
        yield count_of(calls, "call")
    elif usage.attempts > 1:
        yield f"{usage.attempts} attempts"
    if case.source != "live":
        yield case.source


def _section(title: str, text: str) -> Iterator[Block]:
    if text:
        yield Section(bold(title), [Verbatim(text)])


def _request(sent: str) -> Iterator[Block]:
    body = msgspec.json.decode(sent)
    messages = body.pop("messages", [])
    yield Verbatim(to_json_text(body))
    yield from _messages(messages)


def _messages(messages: list[Any]) -> Iterator[Block]:
    for message in messages:
        role, content = message.pop("role"), as_text(message.pop("content"))
        rest = to_json_text(message) if message else ""
        yield Section(dim(f"{role}:"), [Verbatim(content + rest)])
