"""What a kind of server must provide, and the parts of a request that all kinds share."""

from collections.abc import Collection
from typing import Annotated, Any, Protocol

from msgspec import Meta

from assay.core.errors import CallError, Cause
from assay.core.files.nesting import TOO_DEEP, require_shallow
from assay.ledger.records import ToolCall
from assay.models.records import ModelInfo, Reply, Request, Tool
from assay.models.settings import Settings

# A server's count of tokens. Sums of them must fit the ledger's integers.
Count = Annotated[int, Meta(ge=-(2**32), le=2**32)]


class Backend(Protocol):
    """Each method raises CallError. Retries, deadlines and proof are `Model`'s business."""

    async def probe(self) -> ModelInfo:
        """Identify the model without loading it."""

    async def prepare(self, request: Request, info: ModelInfo) -> bytes:
        """The body to send. Slow set-up belongs here, where it costs no deadline."""

    async def send(self, request: Request, body: bytes) -> Reply:
        """One attempt, not yet proven. Its `finish` is "stop" if whole, and "length" if cut."""

    async def close(self) -> None:
        """Free connections and memory. A later call takes them up again."""


def always_thinks(name: str) -> bool:
    return "gpt-oss" in name.lower()


def refuse_unless_it_can_stop_thinking(settings: Settings, name: str) -> None:
    if settings.forbids_thinking and always_thinks(name):
        raise unsupported("effort", "gpt-oss always thinks; its least effort is `low`")


def declared(tools: tuple[Tool, ...]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": tool} for tool in tools]


def ollama_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"function": function} | ({"id": call.id} if call.id else {})


def response_format(settings: Settings) -> dict[str, Any]:
    """The schema, as Chat Completions spells it. An empty one asks for any JSON."""
    if not settings.schema:
        return {"type": "json_object"}
    schema: dict[str, Any] = {"name": "reply", "schema": settings.schema}
    schema.update((settings.schema_options or {}).items())
    return {"type": "json_schema", "json_schema": schema}


def add_extra(body: dict[str, Any], extra: dict[str, Any], reserved: Collection[str] = ()) -> None:
    """Add the user's own fields, which may not replace what a named setting or a proof needs."""
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(body.get(key), dict):
            body[key] = dict(body[key])
            add_extra(body[key], value)
        elif key in body or key in reserved:
            raise unsupported(f"extra.{key}", "Assay sets that field itself")
        else:
            body[key] = value


def shallow(value: Any) -> Any:
    """Free-form JSON from a reply, refused if code that walks it could run out of stack."""
    try:
        require_shallow(value)
    except ValueError:
        raise CallError(Cause.BAD_REPLY, f"The reply is {TOO_DEEP}.") from None
    return value


def cannot_render() -> CallError:
    return CallError(Cause.UNSUPPORTED, "This server does not show the prompts that it renders.")


def unsupported(setting: str, reason: str) -> CallError:
    return CallError(Cause.UNSUPPORTED, f"The setting `{setting}` cannot be honoured: {reason}.")
