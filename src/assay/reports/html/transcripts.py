"""What was said in a sample: its prompt, then each reply with its thinking, calls and results."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from assay.core.files.scalars import as_text
from assay.core.views.text import one_line
from assay.ledger.records import Event, SampleRecord, ToolCall, TranscriptEntry
from assay.models.schemas import parsed_if_json
from assay.reports.html.blocks import without_blanks
from assay.reports.html.texts import Texts

_TARGET_INPUTS = ("vars", "command", "stdin", "body")
_OF_A_JUDGE = ("word", "issue", "reason", "thinking", "comparison", "grounding")

Shown = dict[str, Any]


def entries_of(sample: SampleRecord) -> Sequence[TranscriptEntry]:
    return sample.transcript or _from_request(sample)


def prompt_and_steps(
    entries: Sequence[TranscriptEntry], turn_count: int, texts: Texts
) -> tuple[list[Shown], list[Shown]]:
    """The prompt, and all that followed it. The reply that ends a turn has the turn's number."""
    asked = [at for at, entry in enumerate(entries) if entry.role == "user"]
    turns = asked[-turn_count:]
    shown = [_shown(entry, texts) for entry in entries]
    if len(turns) > 1:
        for turn, end in enumerate([*turns[1:], len(entries)], 1):
            shown[end - 1]["turn"] = turn
    start = turns[0] + 1 if turns else len(entries) - 1
    return shown[:start], shown[start:]


def inner_calls(events: Iterable[Event], texts: Texts) -> Iterator[Shown]:
    """A program's or an agent's calls. One that goes on from the last repeats none of it."""
    before: list[TranscriptEntry] = []
    for call in (e.data for e in events if e.kind == "call"):
        if call.get("purpose") in _OF_A_JUDGE:
            continue
        sent, usage = _messages(call.get("request") or {}), call.get("usage") or {}
        goes_on = 0 < len(before) < len(sent) and sent[: len(before)] == before
        new = sent[len(before) + (sent[len(before)].role == "assistant") :] if goes_on else sent
        made = msgspec.convert(call.get("tool_calls", ()), tuple[ToolCall, ...])
        reply = TranscriptEntry(
            "assistant", call.get("output", ""), call.get("reasoning", ""), made
        )
        yield without_blanks(
            model=one_line(call.get("model", "")),
            cause=call.get("cause"),
            detail=texts.add(call.get("detail") or ""),
            prompt=[_shown(entry, texts) for entry in new],
            steps=[_shown(reply, texts)],
            goesOn=goes_on,
            seconds=round(usage.get("seconds", 0), 3),
            tokensIn=usage.get("prompt_tokens"),
            tokensOut=usage.get("output_tokens"),
        )
        before = sent


def _shown(entry: TranscriptEntry, texts: Texts) -> Shown:
    return without_blanks(
        role=one_line(entry.role),
        text=texts.add(entry.text),
        thinking=texts.add(entry.reasoning),
        calls=[(texts.add(call.name), texts.add(_arguments(call))) for call in entry.tool_calls],
        tool=texts.add(entry.tool),
    )


def _arguments(call: ToolCall) -> str:
    parsed = parsed_if_json(call.arguments)  # Chat Completions sends them as text.
    return _as_lines(parsed if isinstance(parsed, dict) else call.arguments)


def _as_lines(values: Any) -> str:
    if not isinstance(values, dict):
        return as_text(values)
    return "\n".join(f"{name}: {as_text(value)}" for name, value in values.items())


def _from_request(sample: SampleRecord) -> Sequence[TranscriptEntry]:
    """For a single call, and for the conversations of runs that kept no transcript."""
    sent = _messages(msgspec.json.decode(sample.request) if sample.request else {})
    made = 0  # A sample's calls are those of its whole last turn.
    for entry in sent:
        made = 0 if entry.role == "user" else made + len(entry.tool_calls)
    reply = TranscriptEntry("assistant", sample.output, sample.reasoning, sample.tool_calls[made:])
    return [*sent, reply]


def _messages(body: dict[str, Any]) -> list[TranscriptEntry]:
    """Only what was said: settings can hold a credential, and images would swell the page."""
    if not isinstance(messages := body.get("messages"), list):
        return [TranscriptEntry(k, _as_lines(body[k])) for k in _TARGET_INPUTS if body.get(k)]
    entries, tools = [], dict[str, str]()
    for message in (each for each in messages if isinstance(each, dict)):
        calls = tuple(map(_call, message.get("tool_calls") or ()))
        tools |= {call.id: call.name for call in calls}
        tool = message.get("tool_name") or tools.get(str(message.get("tool_call_id")), "")
        role = str(message.get("role", ""))
        entries.append(TranscriptEntry(role, _content(message), "", calls, str(tool)))
    return entries


def _call(sent: Any) -> ToolCall:
    match sent:
        case {"function": {"name": name} as call} | ({"name": name} as call):
            return ToolCall(str(name), call.get("arguments", {}), str(sent.get("id", "")))
    return ToolCall("", sent)


def _content(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        parts = [p.get("text", "[image]") if isinstance(p, dict) else p for p in content]
    else:
        parts = [content, *("[image]" for _ in message.get("images") or ())]
    return "\n".join(filter(None, map(str, parts)))
