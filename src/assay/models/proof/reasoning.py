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
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
# No chat template opens these, so a closing tag alone is only text.
_ONLY_IN_PAIRS = ("</thinking>", "</thought>", "</reasoning>")
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL
_TAGS = "|".join(map(re.escape, [*_PAIRS, *_PAIRS.values()]))
# A tag in a code fence, or just after a backtick, is being talked about and not used.
_FENCE_OR_TAG = re.compile(f"```.*?```|(?<!`)({_TAGS})", _FLAGS)
_CLOSING = {tag: re.compile(f"(?<!`){re.escape(end)}", _FLAGS) for tag, end in _PAIRS.items()}
_TAG_START = re.compile(r"<(?:/?(?:th|TH|Th|re|RE|Re|seed)|\||channel)|\[/?(?:TH|th)|◁")


def split_reasoning(text: str) -> tuple[str, str]:
    """The answer, and the reasoning that was mixed into it."""
    if not any(mark in text for mark in "<[◁") or not _TAG_START.search(text) or _is_json(text):
        return text, ""
    answer: list[str] = []
    reasoning: list[str] = []
    taken = searched = 0
    while found := _FENCE_OR_TAG.search(text, searched):
        tag, before, searched = (found[1] or "").lower(), text[taken : found.start()], found.end()
        if tag in _PAIRS:
            closing = _CLOSING[tag].search(text, searched)
            if not closing and before.rpartition("\n")[2].strip():
                break  # Never closed, and in the middle of a line: a mention.
            answer.append(before)
            reasoning.append(text[searched : closing.start() if closing else None])
            taken = searched = closing.end() if closing else len(text)
        elif tag and tag not in _ONLY_IN_PAIRS:
            # The chat template opened the block, so all that came so far was reasoning.
            reasoning += [*answer, before]
            answer.clear()
            taken = searched
        else:
            continue
        if len(reasoning) <= 1 and _is_json(text[taken:]):
            break
    if not taken:
        return text, ""
    return "".join([*answer, text[taken:]]).strip(), "\n".join(map(str.strip, reasoning)).strip()


def _is_json(text: str) -> bool:
    """Tags inside a JSON answer's strings are its content."""
    try:
        parse_json(text)
    except ValueError:
        return False
    return True
