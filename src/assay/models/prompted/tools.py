"""Tool calls for a model that has none: tools go in the prompt, and a schema shapes the reply."""

from typing import Any

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.core.errors import CallError, Cause
from assay.core.files.scalars import as_text
from assay.ledger.records import ToolCall
from assay.models.records import Message, ModelInfo, Reply, Request, Tool
from assay.models.schemas import closed_object, parse_json, validator_for

_INSTRUCTIONS = """\
You cannot look anything up yourself, so use these tools:
{tools}

Reply with one JSON object. First call the tool that fits:
{{"name": "TOOL", "arguments": {{...}}}}
Once you have its result, or if no tool fits, reply:
{{"answer": "..."}}"""


def wants_prompted_tools(request: Request, info: ModelInfo) -> bool:
    intent = request.settings.tool_calling or "auto"
    if not request.tools or intent == "native":
        return False
    return intent == "prompt_based" or info.lacks("tools")


def with_tools_in_prompt(request: Request) -> Request:
    instructions = _INSTRUCTIONS.format(tools="\n".join(map(_describe, request.tools)))
    messages = [_as_plain(message) for message in request.messages]
    if messages[0].role in ("system", "developer"):
        instructions = f"{messages.pop(0).content}\n\n{instructions}"
    settings = structs.replace(request.settings, schema=_decision_schema(request))
    try:
        validator_for(settings.schema)
    except ValueError as error:  # A program's tools come unchecked, as servers take them.
        raise CallError(Cause.UNSUPPORTED, f"The tools cannot go in the prompt. {error}") from None
    return structs.replace(
        request, messages=(Message("system", instructions), *messages), settings=settings, tools=()
    )


def read_decision(reply: Reply) -> None:
    """Turn a reply that fits the decision schema into the answer or the call that it stands for."""
    decision = parse_json(reply.text)
    if "answer" in decision:
        reply.text = as_text(decision["answer"])
    else:
        reply.text, reply.tool_calls = "", (ToolCall(decision["name"], decision["arguments"]),)


def _describe(tool: Tool) -> str:
    parameters = to_json_text(tool.parameters.get("properties", {}))
    return f"- {tool.name}: {tool.description} Arguments: {parameters}"


def _decision_schema(request: Request) -> dict[str, Any]:
    answer = request.settings.schema or {"type": "string", "minLength": 1}
    calls = [
        closed_object({"name": {"const": t.name}, "arguments": t.parameters}) for t in request.tools
    ]
    schema: dict[str, Any] = {"anyOf": [*calls, closed_object({"answer": answer})]}
    # A `$ref` starts from the root, so definitions must move up with their schemas.
    for part in (answer, *(tool.parameters for tool in request.tools)):
        for key in part.keys() & {"$defs", "definitions"}:
            schema[key] = schema.get(key, {}) | part[key]
    return schema


def _as_plain(message: Message) -> Message:
    if message.role == "tool":
        name = (message.answers and message.answers.name) or "the tool"
        return Message("user", f"Result of {name}: {message.content}")
    if message.tool_calls:
        calls = ({"name": call.name, "arguments": call.arguments} for call in message.tool_calls)
        return Message("assistant", "\n".join(map(to_json_text, calls)))
    return message
