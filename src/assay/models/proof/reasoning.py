"""Reasoning that arrives inside the answer's own text."""

import re

from assay.models.schemas import parse_json

_PAIRS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
# No chat template opens these, so a closing tag alone is only text.
_ONLY_IN_PAIRS = ("</thinking>", "</thought>", "</reasoning>")
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL
_TAGS = "|".join(map(re.escape, [*_PAIRS, *_PAIRS.values()]))
_OPENING = re.compile(rf"\s*({'|'.join(map(re.escape, _PAIRS))})", _FLAGS)
# A tag in a code fence, or just after a backtick, is being talked about and not used.
_FENCE_OR_TAG = re.compile(f"```.*?```|(?<!`)({_TAGS})", _FLAGS)
_CLOSING = {tag: re.compile(f"(?<!`){re.escape(end)}", _FLAGS) for tag, end in _PAIRS.items()}
_TAG_START = re.compile(r"<(?:/?(?:th|TH|Th|re|RE|Re|seed)|\||channel)|\[/?(?:TH|th)|◁")


def split_reasoning(text: str, *, template_may_open: bool = True) -> tuple[str, str]:
    """The answer, and the reasoning before it. A block that follows any answer is part of it."""
    may_be_harmony = ("<" in text and "<|channel|>" in text) or text.startswith("analysis")
    if may_be_harmony and not _is_json(text):
        from assay.models.proof.harmony import split_channels

        if channels := split_channels(text):
            return channels
    if not any(mark in text for mark in "<[◁") or not _TAG_START.search(text):
        return text, ""
    reasoning: list[str] = []
    taken = 0
    if template_may_open and not _OPENING.match(text) and (closing := _end_of_template_block(text)):
        reasoning, taken = [text[: closing.start()]], closing.end()
    while opening := _OPENING.match(text, taken):
        closing = _CLOSING[opening[1].lower()].search(text, opening.end())
        reasoning.append(text[opening.end() : closing.start() if closing else None])
        taken = closing.end() if closing else len(text)
    if not taken:
        return text, ""
    return text[taken:].strip(), "\n".join(map(str.strip, reasoning)).strip()


def _end_of_template_block(text: str) -> re.Match[str] | None:
    """A closing tag that nothing in the text opened, so that the chat template must have."""
    awaited: list[str] = []
    for found in _FENCE_OR_TAG.finditer(text):
        tag = (found[1] or "").lower()
        if tag in _PAIRS:
            awaited.append(_PAIRS[tag])
        elif awaited and tag == awaited[-1]:
            awaited.pop()
        elif tag and tag not in _ONLY_IN_PAIRS and tag not in awaited:
            return None if _is_json(text) else found
    return None


def _is_json(text: str) -> bool:
    """Tags inside a JSON answer's strings are its content."""
    try:
        parse_json(text)
    except ValueError:
        return False
    return True
