"""Tool calls and thinking, where a chat template asks for more than llama.cpp reads from it.

llama.cpp learns a model's form of tool call by having the template render an earlier one. The
templates of SmolLM3 and Granite 3 describe the form in words, and render none.
"""

import re

from msgspec import structs

from assay.core.encoding import to_json_text
from assay.ledger.records import ToolCall
from assay.models.proof.reasoning import split_reasoning
from assay.models.records import Message, Reply, Request
from assay.models.schemas import parse_json

# For a model that only thinks or does not, `effort` is how many tokens it may think for.
_THINKING_LIMITS = {"minimal": 128, "low": 256, "medium": 1024}
_TIME_IS_UP = "\n\nI have thought for long enough, and will now give my answer.\n"
_OPEN_THINKING = Message("assistant", "", sent_back={"reasoning_content": "\n"})
_AFTER_A_RESULT = "Answer my question with it, or call another tool if you must."

_LIST_MARK = "<|tool_call|>"
_TAGGED_CALL = re.compile(r"<tool_call>\s*(\{.*?\})\s*</tool_call>", re.DOTALL)
# The mark is a control token, which the server leaves out of the text.
_LISTED_CALLS = re.compile(r"\s*(?:<\|?tool_call\|?>)?\s*(\[.*\])\s*", re.DOTALL)
_RESPONSE = re.compile(r"\s*<response>(.*?)(?:</response>\s*)?", re.DOTALL)
# Granite's template gives these instructions only in its own system message, and only one of them.
_HOW_TO_CALL = re.compile(r"You are a helpful assistant with access to the following tools[^\"\n]*")
_HOW_TO_THINK = re.compile(r"Respond to every user query[^\"]*<response></response>[^\"]*")
_TODAY = re.compile(r"""strftime_now\((["'])[^"']*\1\)""")
_FIXED_DATE = "02 January 2027"  # A judge's measured figures hold for this one.


def with_settable_date(template: str) -> str:
    """A template in which a request can set the date; nothing if this one does not tell it."""
    changed, count = _TODAY.subn(r"(fixed_date if fixed_date is defined else \g<0>)", template)
    return changed if count else ""


class ChatFormat:
    def __init__(self, template: str) -> None:
        self._lists_calls = _LIST_MARK in template
        self._tags_calls = "<tool_call>" in template
        self._drops_calls = (self._lists_calls or self._tags_calls) and "tool_calls" not in template
        self._how_to_call = _sentence(_HOW_TO_CALL, template)
        self._how_to_think = _sentence(_HOW_TO_THINK, template)
        self._tells_date = bool(_TODAY.search(template))
        self._thinks = "</think>" in template
        self.limits_thinking = self._thinks and "reasoning_effort" not in template

    def write(self, request: Request) -> Request:
        """`request`, in a form of which the template loses nothing."""
        messages, settings = request.messages, request.settings
        if self.limits_thinking and (limit := _THINKING_LIMITS.get(settings.effort or "")):
            extra = {"reasoning_budget_tokens": limit, "reasoning_budget_message": _TIME_IS_UP}
            settings = structs.replace(settings, extra=extra | (settings.extra or {}))
        if self._tells_date and request.undated:
            own = (settings.extra or {}).get("chat_template_kwargs", {})
            dated = {"chat_template_kwargs": {"fixed_date": _FIXED_DATE, **own}}
            settings = structs.replace(settings, extra=(settings.extra or {}) | dated)
        if self._drops_calls:
            may_think = self._thinks and not settings.forbids_thinking
            messages = tuple(self._spelled_out(m, may_think) for m in self._instructed(request))
            # Under a system message of the user's, these models think only now and then.
            if self._must_think(request) and messages[-1].role != "assistant":
                messages += (_OPEN_THINKING,)
        return structs.replace(request, messages=messages, settings=settings)

    def read(self, request: Request, reply: Reply) -> None:
        """Take out of the reply's text whatever is not the answer."""
        if self._thinks:
            text, inline = split_reasoning(reply.text, template_may_open=not reply.reasoning)
            reply.reasoning = f"{reply.reasoning}\n{inline}".strip()
            thought = reply.reasoning or self._must_think(request)
            if self._how_to_think and thought and (wrapped := _RESPONSE.fullmatch(text)):
                text = wrapped[1].strip()
            reply.text = text.lstrip("\n")  # Those belong to the closing tag, even an empty one's.
        if request.tools and not reply.tool_calls and reply.finish == "stop":
            text, calls = self._calls_in(reply.text)
            if calls:
                reply.text, reply.tool_calls, reply.finish = text, calls, "tool_calls"

    def marks(self, request: Request) -> list[str]:
        """How each text begins that `read` may take out."""
        marks = ["<think>", "<response>"] if self._thinks else []
        if request.tools:
            marks += ["<tool_call", "<|tool_call", "[" if self._lists_calls else ""]
        return marks

    def _calls_in(self, text: str) -> tuple[str, tuple[ToolCall, ...]]:
        """The rest of the text, and the calls. None of them, unless all are well formed."""
        try:
            if self._lists_calls and (listed := _LISTED_CALLS.fullmatch(text)):
                return "", tuple(map(_tool_call, parse_json(listed[1])))
            if self._tags_calls and "tool_call>" not in (rest := _TAGGED_CALL.sub("", text)):
                calls = map(parse_json, _TAGGED_CALL.findall(text))
                return rest.strip(), tuple(map(_tool_call, calls))
        except ValueError:
            pass
        return text, ()

    def _must_think(self, request: Request) -> bool:
        # Granite's template drops thinking when there are tools: asked for both, it garbles calls.
        if not self._thinks or (request.tools and self._how_to_call):
            return False
        return bool(request.settings.effort) and not request.settings.forbids_thinking

    def _instructed(self, request: Request) -> tuple[Message, ...]:
        first, *rest = request.messages
        has_system = first.role in ("system", "developer")
        how_to_call = self._how_to_call if request.tools else ""
        how_to_think = self._how_to_think if self._must_think(request) else ""
        if not how_to_think and not (how_to_call and has_system):
            return request.messages
        parts = (first.content if has_system else "", how_to_call, how_to_think)
        system = Message("system", "\n\n".join(filter(None, parts)))
        return system, *(rest if has_system else request.messages)

    def _spelled_out(self, message: Message, may_think: bool) -> Message:
        if message.answers and not self._lists_calls:
            # The template shows it as the user's turn, with nothing to say that it is a result.
            tagged = f"<tool_response>\n{message.content}\n</tool_response>"
            if may_think:  # SmolLM3 then tends to reason that it must only ever write calls.
                tagged += f"\nThat is what {message.answers.name} returned. {_AFTER_A_RESULT}"
            return structs.replace(message, content=tagged)
        if not message.tool_calls:
            return message
        calls = [
            f'{{"name": {to_json_text(call.name)}, "arguments": {to_json_text(call.arguments)}}}'
            for call in message.tool_calls
        ]
        if self._lists_calls:
            written = [f"{_LIST_MARK}[{', '.join(calls)}]"]
        else:
            written = [f"<tool_call>\n{call}\n</tool_call>" for call in calls]
        # Shown a call without the thinking that led to it, SmolLM3 answers by repeating the call.
        thought = (message.sent_back or {}).get("reasoning_content", "").strip()
        parts = (thought and f"<think>\n{thought}\n</think>", message.content, *written)
        return Message("assistant", "\n".join(filter(None, parts)))


def _sentence(pattern: re.Pattern[str], template: str) -> str:
    found = pattern.search(template)
    return found[0] if found else ""


def _tool_call(written: object) -> ToolCall:
    match written:
        case {"name": str(name), "arguments": dict(arguments)}:
            return ToolCall(name, arguments)
    raise ValueError("not a call")
