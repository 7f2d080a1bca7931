"""A scripted model that does at once, and well enough, whatever a command asks of it."""

import json
import re
from typing import Any

from assay.testing import Call, Scripted
from benchmarks.scenarios.writer import Writer
from benchmarks.solve import right_answer

MODEL, JUDGE = MODELS = ("instant", "judge")
GOOD_WORD = "refund"  # The judge passes work that has it, and the checks look for it.
HARD_WORD = "Urgent"  # A prompt that has it gets an answer without the good word.
FUNCTION = "def total(prices):\n    return sum(prices)\n"

_TOOL_CALLS = [
    ("list", {"path": "."}),
    ("search", {"pattern": r"def \w*session_token"}),
    ("search", {"pattern": "Opening hours"}),
    ("read", {"path": "notes.txt"}),
    ("write", {"path": "answer.txt", "content": "At nine.\n"}),
]


def answer(call: Call) -> str | Scripted:
    fields = (call.schema or {}).get("properties", {})
    if call.body.get("tools"):
        made = sum(message["role"] == "tool" for message in call.body["messages"])
        return Scripted(tool_calls=_TOOL_CALLS[made : made + 1]) if _TOOL_CALLS[made:] else "Done."
    if "next" in fields:
        return right_answer(call)
    if labels := (call.schema or {}).get("enum"):
        return json.dumps(labels[len(call.prompt) % len(labels)])
    if fields:
        known = _decisions(call.prompt)
        return json.dumps({name: known[name] for name in fields if name in known})
    if "total(prices)" in call.prompt:
        return FUNCTION
    closing = "Please wait." if HARD_WORD in call.prompt else f"We will {GOOD_WORD} you."
    return f"{Writer(f'{call.seed} {call.prompt}').paragraph(6)} {closing}"


def sentences_of(text: str) -> list[str]:
    return re.findall(r"(?:The|Each|A|Only) [^.\n]+\.", text)


def _decisions(prompt: str) -> dict[str, Any]:
    """A value for every field that a command's schema may have."""
    pages = dict(re.findall(r"(?m)^\[([\w-]+)\] .*?((?:The|Each|A|Only) [^.\n]+\.)", prompt))
    first, said = next(iter(pages.items()), ("", ""))
    return {
        "total": prompt.rpartition("Total: ")[2].partition("\n")[0],
        "reason": "So it reads.",
        "verdict": "pass" if GOOD_WORD in prompt.partition("<work>")[2] else "fail",
        "claims": [{"quote": line, "statement": line} for line in sentences_of(prompt)],
        "citations": [{"id": first, "quote": said}],
        "answer": said,
        "points": [{"cites": [name], "text": text} for name, text in pages.items()],
        "lesson": said,
        "kind": "pattern",
        "supporting": list(pages),
        "opposing": [],
    }
