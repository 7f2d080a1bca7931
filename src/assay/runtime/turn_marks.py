"""Keeping text from ending its own turn.

A server reads `<|im_end|>` as the end of a turn wherever it stands, so a file could speak as the
user. An invisible space after the first character makes such a mark ordinary text.
"""

import re

_REST = (
    r"(?=[|\uff5c][^<>\s]{1,40}>|\w{1,20}\|>|(?:start|end)_of_turn>|/s>|/?tool_(?:call|response)>"
    r"|/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+)\])"
)
_MARK = re.compile(rf"([<\[]){_REST}")
_DEFUSED = re.compile(rf"([<\[])\u200b{_REST}")


def defused(text: str) -> str:
    return _MARK.sub("\\1\u200b", text)


def restored(text: str) -> str:
    """What a model copied from defused text, as it was."""
    return _DEFUSED.sub(r"\1", text)
