"""Logged calls in OpenAI's form: `messages`, often with the reply as the last of them."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.ledger.records import text_or_calls
from assay.models.records import Message, Request
from assay.runtime.endpoint import openai

RECORDED = "recorded"  # The variable that holds the reply.
LOG_SUFFIXES = (".jsonl", ".ndjson")

_WRAPPERS = ("request", "body")  # The second is that of a batch.
_KEYS_OF_A_CASE = {"vars", "prompt", "prompts", "turns", "system", "images", "target"}
_SLOT = re.compile(r"\{[{%]-?\s*(?:(?:if|for \w+ in) )?(\w+)")


class LoggedCall(NamedTuple):
    request: Request
    reply: str
    was_cut: bool = False

    @property
    def input(self) -> str:
        asked = (
            message.content for message in self.request.messages[::-1] if message.role == "user"
        )
        return next(asked, "")


def _body(row: dict[str, Any]) -> dict[str, Any]:
    inner = (row[key] for key in _WRAPPERS if isinstance(row.get(key), dict))
    return row if "messages" in row else next(inner, row)


def is_logged(row: dict[str, Any], variables: Collection[str]) -> bool:
    """Else it is a case that somebody wrote, whose messages are templates."""
    messages, tools = _body(row).get("messages"), _body(row).get("tools") or []
    if not (isinstance(messages, list) and messages) or row.keys() & _KEYS_OF_A_CASE:
        return False
    if not all(isinstance(message, dict) and "role" in message for message in messages):
        return False
    if not isinstance(tools, list) or not all(
        isinstance(t, dict) and "function" in t for t in tools
    ):
        return False
    contents = [message.get("content") for message in messages]
    named = {name for text in contents if isinstance(text, str) for name in _SLOT.findall(text)}
    is_written = named & {*variables, *row} or any(isinstance(each, dict) for each in contents)
    return RECORDED in row or not is_written


def read_logged(row: dict[str, Any], place: Place) -> LoggedCall:
    body = {key: value for key, value in _body(row).items() if key in openai.FIELDS and key != "n"}
    request = structs.replace(_read(body, place), top_tokens=0)
    *earlier, last = request.messages
    match row:
        case {"recorded": str(reply)}:
            return LoggedCall(request, reply)
        case {"response": {"choices": [{"message": dict(message)} as choice, *_]}}:
            was_cut = choice.get("finish_reason") == "length"
            [said] = _read({"messages": [message | {"role": "assistant"}]}, place).messages
            return LoggedCall(request, reply_text(said), was_cut)
    if last.role == "assistant" and earlier:
        return LoggedCall(structs.replace(request, messages=tuple(earlier)), reply_text(last))
    return LoggedCall(request, "")


def _read(body: dict[str, Any], place: Place) -> Request:
    try:
        return openai.read(body).request
    except (InputError, ValueError) as error:
        raise place.error(f"This call cannot be read: {error}") from None


def reply_text(reply: Message) -> str:
    return text_or_calls(reply.content, reply.tool_calls)
