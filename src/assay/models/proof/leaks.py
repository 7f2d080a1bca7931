"""Tool calls that came back as text."""

import re

from assay.models.records import Request

_MARKERS = (
    "<tool_call>",
    "<function=",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "<|tool_call>",
    "<|tool_call_start|>",
    "<|python_tag|>",
    "<\uff5ctool\u2581calls\u2581begin\uff5c>",
    "to=functions.",
)
_HARMONY_CALL = r"<\|channel\|>\w+ to=|to=[\w.-]+ ?<\|channel\|>"
_MARKER = re.compile("|".join([*map(re.escape, _MARKERS), _HARMONY_CALL]))


def leaked_call(text: str, request: Request) -> str | None:
    """The sign in `text` of a tool call that the server failed to parse."""
    if any(start in text for start in "<[=") and (marker := _MARKER.search(text)):
        # With no tools declared, a prompt that spells the marker out is asking for it as text.
        asked_for = any(marker[0] in message.content for message in request.messages)
        if request.tools or not asked_for:
            return marker[0]
    if not request.tools:
        return None
    names = "|".join(re.escape(tool.name) for tool in request.tools)
    if call := re.match(rf"\s*(?:```\w*\s*)?\[?(?:{names})\(\s*(?:\w+\s*=|\))", text):
        return call[0].strip()
    named = re.search(rf'"name"\s*:\s*"(?:{names})"', text)
    has_arguments = re.search(r'"(?:arguments|parameters)"\s*:', text)
    return named[0] if named and has_arguments else None
