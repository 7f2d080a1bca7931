"""Playing a case to a model: later turns after its replies, and canned results for its tools."""

from msgspec import Struct, structs

from assay.core.errors import Cause
from assay.ledger.records import EarlierTurn, SampleRecord, ToolCall, TranscriptEntry, Usage
from assay.models.model import Model
from assay.models.records import Fault, Message, Reply, Request, received
from assay.models.repeated_calls import only_repeats, without_tools

MAX_TOOL_ROUNDS = 8


class Dialogue(Struct, frozen=True):
    later_turns: tuple[str, ...] = ()
    tool_results: dict[str, str] = {}


async def play(
    model: Model, request: Request, dialogue: Dialogue, sample: SampleRecord
) -> Reply | Fault:
    """The last turn's reply, with the usage of all. The earlier replies go into `sample`."""
    spent = Usage()
    messages = list(request.messages)
    sample.transcript = tuple(map(_entry, messages))
    result = await _take_turn(model, request, messages, dialogue, spent, sample)
    for text in dialogue.later_turns:
        if isinstance(result, Fault):
            break
        seconds = spent.answering_seconds - sum(turn.seconds for turn in sample.earlier_turns)
        sample.earlier_turns += (EarlierTurn(result.text, result.tool_calls, seconds),)
        messages.append(Message("user", text))
        sample.transcript += (_entry(messages[-1]),)
        result = await _take_turn(model, request, messages, dialogue, spent, sample)
    received(result).usage = spent
    if isinstance(result, Fault) and dialogue.later_turns:
        result.detail = f"In turn {len(sample.earlier_turns) + 1}: {result.detail}"
    return result


async def _take_turn(
    model: Model,
    request: Request,
    messages: list[Message],
    dialogue: Dialogue,
    spent: Usage,
    sample: SampleRecord,
) -> Reply | Fault:
    """Ask until the model answers, or calls a tool that has no canned result."""
    made: tuple[ToolCall, ...] = ()
    must_answer = False
    for _ in range(MAX_TOOL_ROUNDS):
        asked = structs.replace(request, messages=tuple(messages))
        result = await model.ask(without_tools(asked) if must_answer else asked)
        reply = received(result)
        spent.add(reply.usage)
        calls, said = reply.tool_calls, reply.as_message()
        sample.transcript += (_entry(said, reply.reasoning),)
        made += calls
        reply.tool_calls = made
        if isinstance(result, Fault):
            return result
        must_answer = bool(calls) and await only_repeats(model, asked, calls)
        results = [
            Message("tool", dialogue.tool_results.get(call.name, ""), answers=call)
            for call in calls
        ]
        messages += [said, *results]
        if not calls or any(call.name not in dialogue.tool_results for call in calls):
            return reply
        sample.transcript += tuple(map(_entry, results))
    detail = f"The model was still calling tools after {MAX_TOOL_ROUNDS} rounds, with no answer."
    return Fault(Cause.INCOMPLETE_REPLY, detail, reply)


def _entry(message: Message, reasoning: str = "") -> TranscriptEntry:
    text = message.content + "\n[image]" * len(message.images)
    tool = message.answers.name if message.answers else ""
    return TranscriptEntry(message.role, text, reasoning, message.tool_calls, tool)
