"""Ask, decode strictly, let a verifier accept or reject, and ask again within a bound."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.core.errors import MODEL_CAUSES, Cause
from assay.ledger.records import ToolCall
from assay.models.model import Model
from assay.models.records import Fault, Message, Reply, Request, received
from assay.models.schemas import violation
from assay.runtime.decoding import (
    decode_calls,
    decode_json,
    doubt_about,
    invented_value,
    other_choice,
)
from assay.runtime.session import Session

T = TypeVar("T")

# The reply is whole, only not in the form that was asked for. A cut one is never repaired.
_REPAIRABLE = (Cause.SCHEMA_IGNORED, Cause.TOOL_CALL_LEAKED)
_LONGEST_ECHO = 4000


class Rejected(Exception):
    """What a verifier raises. The model is told the reason, so it must not give the answer away."""


class FinallyRejected(Rejected):
    """Asking again would not help, so the model is not told."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """A reply that has the right form. Its tool calls are declared ones with valid arguments."""

    reply: Reply
    data: Any = None  # The decoded JSON, if the request has a schema.
    repairs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Rejection:
    reason: str
    reply: Reply
    cause: Cause | None = None  # None when the verifier said no; else what was wrong with the call.


@dataclass(frozen=True, slots=True)
class Accepted(Generic[T]):
    value: T
    proposal: Proposal
    rejections: tuple[Rejection, ...]


@dataclass(frozen=True, slots=True)
class Refused:
    """Nothing was accepted. `cause` is None if the last proposal was well-formed but wrong."""

    reason: str
    cause: Cause | None
    rejections: tuple[Rejection, ...]


def with_feedback(request: Request, rejection: Rejection) -> Request:
    """The conversation so far, then the rejected reply and why."""
    reply = rejection.reply
    calls = [{"name": call.name, "arguments": call.arguments} for call in reply.tool_calls]
    said = to_json_text(calls) if calls else reply.text[:_LONGEST_ECHO].strip() or "(nothing)"
    feedback = Message("user", f"That reply was rejected: {rejection.reason}\nTry again.")
    return structs.replace(
        request, messages=(*request.messages, Message("assistant", said), feedback)
    )


@dataclass(frozen=True, kw_only=True)
class Question(Generic[T]):
    purpose: str  # Names the calls in the trace.
    model: Model
    request: Request
    verify: Callable[[Proposal], T | Awaitable[T]]  # Returns what to keep, or raises Rejected.
    attempts: int = 2  # Calls in all: re-asks and the model's own repairs draw on the same number.
    retry: Callable[[Request, Rejection], Request] = with_feedback
    accepts: dict[str, Any] | None = None  # For repaired replies: a looser schema than was sent.
    repair: bool = True  # False for an answer that a user's checks will grade.


async def decide(session: Session, question: Question[T]) -> Accepted[T] | Refused:
    request, policy = question.request, question.model.spec.profile.repair
    restatements_left = policy.max_attempts if policy.strategy == "llm" and question.repair else 0
    restating: str | None = None
    rejections: list[Rejection] = []
    is_final = False
    for _ in range(question.attempts):
        asked = request if restating is None else _restatement(request, restating)
        asked = structs.replace(asked, budget_is_ours=True)
        result = await session.ask(question.model, asked, question.purpose)
        if isinstance(result, Fault) and not _worth_asking_again(result.cause):
            return Refused(result.detail, result.cause, tuple(rejections))
        step = _read(request, result, restating, question)
        if isinstance(step, Proposal):
            try:
                kept = question.verify(step)
                value: T = await kept if inspect.isawaitable(kept) else kept
            except Rejected as rejected:
                step = Rejection(str(rejected), step.reply)
                is_final = isinstance(rejected, FinallyRejected)
            else:
                _note(session, question.purpose, step)
                return Accepted(value, step, tuple(rejections))
        _note(session, question.purpose, step)
        rejections.append(step)
        if is_final:
            break
        if restatements_left and step.cause is Cause.INVALID_DECISION and step.reply.text:
            restatements_left -= 1
            restating = restating or step.reply.text
        else:
            restating, request = None, question.retry(request, step)
    last = rejections[-1]
    is_undecided = last.cause is Cause.EMPTY_REPLY and _is_decision(question)
    cause = Cause.INVALID_DECISION if is_undecided else last.cause
    return Refused(last.reason, cause, tuple(rejections))


def _is_decision(question: Question[Any]) -> bool:
    """Whether the reply has a form of ours, a schema or a tool call, and so may be repaired."""
    request = question.request
    return question.repair and (request.settings.schema is not None or bool(request.tools))


def _worth_asking_again(cause: Cause) -> bool:
    return cause in MODEL_CAUSES and cause is not Cause.CONTEXT_OVERFLOW


def _restatement(request: Request, text: str) -> Request:
    form = (
        "a tool call"
        if request.tools
        else f"JSON that fits {to_json_text(request.settings.schema)}"
    )
    instruction = f"Restate the text below as {form}. Change no value and add none.\n\n{text}"
    return structs.replace(request, messages=(Message("user", instruction),))


def _read(
    request: Request, result: Reply | Fault, restating: str | None, question: Question[Any]
) -> Proposal | Rejection:
    reply = received(result)
    is_misformed = isinstance(result, Fault)
    if isinstance(result, Fault) and not (_is_decision(question) and result.cause in _REPAIRABLE):
        return Rejection(result.detail, reply, result.cause)
    try:
        proposal = _decode(request, reply, is_misformed, question.accepts)
    except ValueError as error:
        return Rejection(f"It cannot be read: {error}.", reply, Cause.INVALID_DECISION)
    return proposal if restating is None else _faithful(proposal, reply, restating, request)


def _faithful(
    proposal: Proposal, reply: Reply, restating: str, request: Request
) -> Proposal | Rejection:
    """A restatement may change the form of what was said, and nothing else."""
    values = (
        [proposal.data]
        if proposal.data is not None
        else [[c.name, c.arguments] for c in proposal.reply.tool_calls] or proposal.reply.text
    )
    if (invented := invented_value(values, restating)) is not None:
        return Rejection(f"The restatement adds {invented!r}.", reply, Cause.INVALID_DECISION)
    if doubt := other_choice(values, restating, request.settings.schema):
        return Rejection(f"It cannot be restated: {doubt}.", reply, Cause.INVALID_DECISION)
    return Proposal(proposal.reply, proposal.data, (*proposal.repairs, "restated by the model"))


def _decode(request: Request, reply: Reply, is_misformed: bool, accepts: Any) -> Proposal:
    repairs: tuple[str, ...] = ()
    if request.tools and is_misformed:
        found = decode_calls(reply.text, request)
        text, calls = (found, ()) if isinstance(found, str) else ("", found)
        reply = structs.replace(reply, text=text, tool_calls=calls)
        repairs = ("read the decision out of the text",)
    if reply.tool_calls:
        for call in reply.tool_calls:
            _validate_call(call, request)
        return Proposal(reply, None, repairs)
    if not reply.text.strip():
        raise ValueError("it is empty")
    if (schema := request.settings.schema) is None:
        return Proposal(reply, None, repairs)
    decoded = decode_json(reply.text)
    if problem := violation(accepts or schema, decoded.data) or doubt_about(
        decoded, reply.text, request
    ):
        raise ValueError(problem)
    return Proposal(reply, decoded.data, repairs + decoded.repairs)


def _validate_call(call: ToolCall, request: Request) -> None:
    tools = {tool.name: tool for tool in request.tools}
    if call.name not in tools:
        raise ValueError(
            f"there is no tool {call.name!r}; the tools are {', '.join(tools) or 'none'}"
        )
    if not isinstance(call.arguments, dict):
        raise ValueError(f"the arguments of {call.name} are not a JSON object")
    if problem := violation(tools[call.name].parameters, call.arguments):
        raise ValueError(f"the arguments of {call.name} are wrong: {problem}")


def _note(session: Session, purpose: str, step: Proposal | Rejection) -> None:
    if isinstance(step, Proposal):
        summary = ", ".join([f"{purpose} accepted", *step.repairs])
        details: dict[str, object] = {"accepted": True, "repairs": step.repairs}
    else:
        summary = f"{purpose} rejected: {step.reason}"
        details = {"accepted": False, "reason": step.reason, "cause": step.cause}
    session.journal.note("verdict", summary=summary, purpose=purpose, **details)
