"""A schema told in words, for a server that does not enforce it."""

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.models.records import Message, Request

_INSTRUCTION = "Reply with JSON alone. It must be valid against this JSON Schema:"


def with_schema_in_prompt(request: Request) -> Request:
    if request.settings.schema is None:
        return request
    instruction = f"{_INSTRUCTION}\n{to_json_text(request.settings.schema)}"
    *messages, last = request.messages
    if last.role != "user":
        messages += [last, Message("user", instruction)]
    elif last.content.endswith(instruction):
        return request
    else:
        messages.append(structs.replace(last, content=f"{last.content}\n\n{instruction}"))
    return structs.replace(request, messages=tuple(messages))
