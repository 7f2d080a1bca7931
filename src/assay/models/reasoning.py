"""Reasoning that arrives inside the answer's own text."""

import re

_PAIRS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
# A tag just after a backtick is being talked about, not used.
_TAG = re.compile(
    "(?<!`)(?:" + "|".join(map(re.escape, [*_PAIRS, *_PAIRS.values()])) + ")",
    re.IGNORECASE | re.ASCII,
)
_TAG_START = re.compile(r"<(?:/?(?:th|TH|Th|re|RE|Re|seed)|\||channel)|\[/?(?:TH|th)|◁")


def split_reasoning(text: str) -> tuple[str, str]:
    """The answer, and the reasoning that was mixed into it."""
    if not any(mark in text for mark in "<[◁") or not _TAG_START.search(text):
        return text, ""
    answer: list[str] = []
    reasoning: list[str] = []
    awaited: str | None = None
    position = 0
    for match in _TAG.finditer(text):
        tag, before = match[0].lower(), text[position : match.start()]
        if awaited is None and tag in _PAIRS:
            answer.append(before)
            awaited = _PAIRS[tag]
        elif tag == awaited:
            reasoning.append(before)
            awaited = None
        elif awaited is None:
            # The chat template opened the block, so all that came so far was reasoning.
            reasoning += [*answer, before]
            answer.clear()
        else:
            continue
        position = match.end()
    if position == 0:
        return text, ""
    (reasoning if awaited else answer).append(text[position:])
    return "".join(answer).strip(), "\n".join(part.strip() for part in reasoning).strip()
