"""What an earlier version asked its judge, so that its tapes still replay.

No live model is sent this.
"""

import json
from pathlib import Path

from assay.core.errors import Cause
from assay.judge.prompt import enclosed
from assay.models.records import Message, Request
from assay.models.settings import Settings

PROMPT_VERSION = "ad38ced5616d"


def is_not_on_tape(result: object) -> bool:
    return getattr(result, "cause", None) is Cause.TAPE_MISMATCH


def judge_request(work: str, criterion: str, task: str | None) -> Request:
    kept = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    context = f"The work was written for this task:\n{enclosed('task', task)}\n\n" if task else ""
    question = f"{context}Criterion: {criterion}\n{enclosed('work', work)}"
    messages = Message("system", kept["system"]), Message("user", question)
    return Request(messages, Settings(temperature=0, schema=kept["schema"]))
