"""A model with no tool calls of its own often reads the right file, and then reads it again.

Once it repeats itself in a step that only looks, it is asked for its answer without tools.
"""

from msgspec import structs

from assay.agent.reading import NO_MATCH
from assay.agent.tools import NEEDED_GRANT
from assay.encoding import to_json_text
from assay.ledger.records import ToolCall
from assay.models.model import Model, with_defaults
from assay.models.prompted_tools import wants_prompted_tools
from assay.models.records import Message, Request


async def goes_in_circles(model: Model, request: Request, calls: tuple[ToolCall, ...]) -> bool:
    """Whether `calls` would only find again what `request` already holds."""
    if any(tool.name in NEEDED_GRANT for tool in request.tools):
        return False
    earlier = [
        (m.answers.name, m.answers.arguments)
        for m in request.messages
        # An answer that is forced from a model that has found nothing would be made up.
        if m.answers and not m.content.startswith(("Denied:", "Error:", NO_MATCH))
    ]
    return all((call.name, call.arguments) in earlier for call in calls) and wants_prompted_tools(
        with_defaults(request, model.spec), await model.probe()
    )


def without_tools(request: Request) -> Request:
    """The conversation, with what the tools returned put before the last thing that was asked."""
    found = {
        f"Result of {m.answers.name} {to_json_text(m.answers.arguments)}:\n{m.content}": None
        for m in request.messages
        if m.answers
    }
    *earlier, asked = (m for m in request.messages if not (m.answers or m.tool_calls))
    last = Message("user", "\n\n".join([*found, asked.content]))
    return structs.replace(request, messages=(*earlier, last), tools=())
