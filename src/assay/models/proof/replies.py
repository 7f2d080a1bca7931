"""Prove a reply whole before anything grades it."""

from assay.core.errors import Cause
from assay.models.proof.leaks import leaked_call
from assay.models.proof.reasoning import split_reasoning
from assay.models.records import Fault, Reply, Request
from assay.models.schemas import parse_json, violation

_UNFINISHED = "no finish reason or closing frame"
_NATURAL_ENDS = frozenset(
    {"stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn"}
)
_BUDGET_ENDS = frozenset({"length", "max_tokens", "model_length"})


def prove(request: Request, reply: Reply) -> Reply | Fault:
    """Move inline reasoning out of the answer, and name what is wrong with the reply, if any."""
    # A server that sends reasoning in a field has closed the block that its template opened.
    reply.text, inline = split_reasoning(reply.text, template_may_open=not reply.reasoning)
    if inline:
        reply.reasoning = f"{reply.reasoning}\n{inline}".strip()
    flaw = _flaw_in_ending(request, reply) or _flaw_in_content(request, reply)
    return Fault(*flaw, reply) if flaw else reply


def was_held_to_schema(reply: Reply) -> bool:
    """A tool call is not, nor is a cut answer that is graded on purpose."""
    return not reply.tool_calls and reply.finish not in _BUDGET_ENDS


def _is_blank(reply: Reply) -> bool:
    return not reply.tool_calls and (not reply.text or reply.text.isspace())


def _flaw_in_ending(request: Request, reply: Reply) -> tuple[Cause, str] | None:
    if reply.finish in _NATURAL_ENDS:
        return None
    if reply.finish not in _BUDGET_ENDS:
        ending = f"the reason {reply.finish[:40]!r}" if reply.finish else _UNFINISHED
        return Cause.INCOMPLETE_REPLY, f"The reply ended with {ending}, so it may not be whole."
    spent = reply.usage.output_tokens
    after = f" after {spent:,} tokens" if spent else ""
    if _is_blank(reply):
        return Cause.REASONING_EXHAUSTED, f"The budget ran out{after}, before the answer began."
    if request.settings.truncated == "grade":
        return None
    return Cause.OUTPUT_TRUNCATED, f"The answer was cut{after} by the token budget or the window."


def _flaw_in_content(request: Request, reply: Reply) -> tuple[Cause, str] | None:
    if _is_blank(reply):
        held = "reasoning but no answer" if reply.reasoning else "nothing"
        return Cause.EMPTY_REPLY, f"The reply holds {held}."
    if reply.tool_calls:
        for call in reply.tool_calls:
            if isinstance(call.arguments, str) and reply.finish not in _BUDGET_ENDS:
                detail = f"The arguments of a call of {call.name[:80]!r} are not a JSON object."
                return Cause.TOOL_CALL_LEAKED, detail
        return None
    if sign := leaked_call(reply.text, request):
        return Cause.TOOL_CALL_LEAKED, f"A tool call came back as text, at {sign!r}."
    schema = request.settings.schema
    if schema is None or not was_held_to_schema(reply):
        return None
    try:
        problem = violation(schema, parse_json(reply.text))
    except ValueError as error:
        problem = str(error)
    return (Cause.SCHEMA_IGNORED, f"The reply breaks the schema: {problem}") if problem else None
