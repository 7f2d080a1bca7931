"""What crosses the model seam."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct, field, structs

from assay.core.encoding import digest, to_json_text
from assay.core.errors import Cause
from assay.ledger.records import ToolCall, Usage
from assay.models.images import Image
from assay.models.listener import Listener
from assay.models.settings import UNSET, Settings

Role = Literal["system", "developer", "user", "assistant", "tool"]


class Message(Struct, frozen=True, omit_defaults=True):
    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None  # For the role `tool`: the call whose result this is.
    images: tuple[Image, ...] = ()
    sent_back: dict[str, Any] | None = None  # The `Reply.to_send_back` of the model's own turn.

    def as_json(self) -> dict[str, Any]:
        """As Chat Completions spells it, and so as programs and their logs do."""
        wire: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.tool_calls:
            wire["tool_calls"] = [
                {
                    "id": call.id or call.name,
                    "type": "function",
                    "function": {"name": call.name, "arguments": to_json_text(call.arguments)},
                }
                for call in self.tool_calls
            ]
        if self.images:
            urls = (f"data:{image.media_type};base64,{image.data}" for image in self.images)
            images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            # Images first, as Ollama puts them: SmolVLM, for one, misses a question that precedes.
            wire["content"] = [*images, {"type": "text", "text": self.content}]
        if self.answers:
            wire["tool_call_id"] = self.answers.id or self.answers.name
        return wire


def as_turns(examples: Iterable[tuple[str, str]]) -> Iterator[Message]:
    """Questions with their answers, as a conversation so far."""
    for question, answer in examples:
        yield from (Message("user", question), Message("assistant", answer))


def answered_call(id: str, name: str, unanswered: list[ToolCall]) -> ToolCall | None:
    """Take the call with this id, else with this name, else the first without a result."""
    for call in unanswered:
        if call.id == id if id and call.id else name in ("", call.name):
            unanswered.remove(call)
            return call
    return ToolCall(name, {}, id) if id or name else None


class Tool(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    strict: bool | msgspec.UnsetType = msgspec.UNSET


class Request(Struct, frozen=True, omit_defaults=True):
    messages: tuple[Message, ...]
    settings: Settings = UNSET
    tools: tuple[Tool, ...] = ()
    local_only: bool = False  # Sent only to a model on this machine, and kept off tapes...
    may_be_taped: bool = False  # ...unless the user allows that.
    render_only: bool = False  # The reply is the prompt as the model would see it. No inference.
    top_tokens: int = 0  # Asks for `Reply.tokens`, each with this many of the likeliest, up to 20.
    choices: tuple[str, ...] = ()  # The answer is held to these labels, where a server can.
    undated: bool = False  # On our engine, a template that tells the date gets a fixed one.
    # A server may refuse a seed or a budget. The call then does without, unless a user set it.
    seed_is_required: bool = False
    budget_is_ours: bool = False  # Although `max_tokens` is set.
    listener: Listener | None = None  # It hears the reply as it is written.

    def seeded(self, seed: int) -> "Request":
        settings, was_set = (
            structs.replace(self.settings, seed=seed),
            self.settings.seed is not None,
        )
        return structs.replace(self, settings=settings, seed_is_required=was_set)

    def essentials(self) -> dict[str, Any]:
        """All that can change the reply. A longer deadline, for one, asks the same question."""
        settings = self.settings
        if settings.timeout is not None or settings.keep_alive is not None:
            settings = structs.replace(settings, timeout=None, keep_alive=None)
        messages = self.messages
        if self.tools:  # What is sent back follows from earlier replies, and is on no tape.
            messages = tuple(structs.replace(message, sent_back=None) for message in messages)
        asked: dict[str, Any] = {"messages": messages, "settings": settings, "tools": self.tools}
        if self.top_tokens:
            asked["top_tokens"] = self.top_tokens
        if self.choices:
            asked["choices"] = self.choices
        if self.undated:
            asked["undated"] = True
        return asked | {"render_only": True} if self.render_only else asked

    def digest(self) -> str:
        return digest(self.essentials())


class Token(Struct, frozen=True):
    """A token that the model wrote. Probabilities run from 0 to 1."""

    text: str
    probability: float | None  # None where the server did not measure it.
    top: dict[str, float] = {}  # The likeliest tokens at this place, by their text.


class Reply(Struct, kw_only=True, omit_defaults=True):
    """An answer. One that `Model.ask` returns has been proven whole."""

    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # If asked for, and the server gives them. They cover all that was written, reasoning too.
    tokens: tuple[Token, ...] = ()
    confidence: float | None = None  # The probability of its label among `Request.choices`.
    reasoning_tokens: int = 0  # Hosted APIs count the reasoning that they hide.
    model: str = ""  # The server's name for what answered, where it is not the one asked for.
    # Reasoning and its signatures in the server's own fields, which it needs again in a tool loop.
    to_send_back: dict[str, Any] | None = None
    parts: dict[str, Any] | None = None  # What a program returned beside its answer.
    finish: str | None = None
    usage: Usage
    sent: str = ""  # The request's body, exactly as it went out.

    def as_message(self) -> Message:
        return Message("assistant", self.text, self.tool_calls, sent_back=self.to_send_back)


class Fault(Struct):
    """A call that must not be graded, with whatever of it arrived."""

    cause: Cause
    detail: str
    partial: Reply = field(default_factory=lambda: Reply(usage=Usage()))


def received(result: Reply | Fault) -> Reply:
    """What arrived, whether or not it may be graded."""
    return result.partial if isinstance(result, Fault) else result


LLAMA_CPP_SERVERS = ("embedded", "llama-server")


class ModelInfo(Struct, frozen=True, kw_only=True):
    """What a server says of a model before any call."""

    identity: str
    verified: bool = False  # Whether the identity is a digest of the weights.
    server: str = "openai"
    server_version: str | None = None
    on_this_machine: bool = False
    parameters: int | None = None
    window: int | None = None
    slots: int = 1  # Calls that the server serves at once.
    cache_per_slot: bool = False  # Whether a prompt's prefix is remembered only by its own slot.
    # Of: thinking, thinking_limits (`effort` caps its length), tools, vision. None: unknown.
    capabilities: frozenset[str] | None = None

    @property
    def release(self) -> tuple[int, ...]:
        """The numbers of the server's version."""
        return tuple(map(int, re.findall(r"\d{1,9}", self.server_version or "")[:3]))

    def has(self, capability: str) -> bool:
        return capability in (self.capabilities or ())

    def lacks(self, capability: str) -> bool:
        return self.capabilities is not None and capability not in self.capabilities
