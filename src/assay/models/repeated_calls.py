"""A model with no tool calls of its own often makes the right call, and then makes it again.

Once it repeats itself, it is asked for its answer without tools.
"""

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.ledger.records import ToolCall
from assay.models.model import Model, with_defaults
from assay.models.prompted.tools import wants_prompted_tools
from assay.models.records import Message, Request


async def only_repeats(
    model: Model, request: Request, calls: tuple[ToolCall, ...], failures: tuple[str, ...] = ()
) -> bool:
    """Whether `calls` would only find again what `request` already holds.

    A result that starts with one of `failures` found nothing, and an answer forced from it would
    be made up.
    """
    earlier = [
        (message.answers.name, message.answers.arguments)
        for message in request.messages
        if message.answers and not message.content.startswith(failures)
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
    earlier = [structs.replace(message, sent_back=None) for message in earlier]
    return structs.replace(request, messages=(*earlier, last), tools=())
