"""Keeping a tool loop inside the model's window."""

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.models.records import Request

CHARACTERS_PER_TOKEN = 3  # Code takes more tokens than prose.
_TRIMMED = "\n(The rest was trimmed to save room. Call the tool again if you need it.)"
_KEPT = 100


def size_of(request: Request) -> int:
    """In characters."""
    calls = [call.arguments for message in request.messages for call in message.tool_calls]
    return sum(len(message.content) for message in request.messages) + len(to_json_text(calls))


def trimmed(request: Request, excess: int) -> Request:
    """With that many characters fewer of tool results, the oldest first."""
    messages = []
    for message in request.messages:
        spare = len(message.content) - _KEPT - len(_TRIMMED)
        if message.role == "tool" and (cut := min(excess, spare)) > 0:
            excess -= cut
            kept = message.content[: _KEPT + spare - cut]
            messages.append(structs.replace(message, content=kept + _TRIMMED))
        else:
            messages.append(message)
    return structs.replace(request, messages=tuple(messages))
