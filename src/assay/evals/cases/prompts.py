"""The ways to write what a case asks: `prompt`, `prompts` or `messages`."""

from collections.abc import Iterable
from typing import Any, get_args

from msgspec import Struct, structs

from assay.core.errors import likely_meant
from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_text
from assay.core.templates.rendering import Variables, fill, is_template, render
from assay.evals.cases.keys import Inheritable
from assay.evals.folder import Folder
from assay.ledger.records import ToolCall
from assay.models.records import Message, Role, answered_call
from assay.models.schemas import parsed_if_json

ROLES = get_args(Role)
_KEYS_OF_ROLE = {"assistant": ("tool_calls",), "tool": ("tool_call_id", "name", "tool_name")}


class MessageTemplate(Struct, frozen=True, gc=False):
    """One message, not yet rendered."""

    role: Role
    text: str
    place: Place
    tool_calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None


class History(Struct, frozen=True):
    """`messages: "{{ history }}"`: messages that a case's data brings, and so are not rendered."""

    text: str
    place: Place
    logged: tuple[Message, ...] = ()  # A log's own, in place of a slot.


Prompt = tuple[MessageTemplate | History, ...]


def read_line(role: Role, value: Any, place: Place, folder: Folder) -> MessageTemplate:
    value = folder.text(value, place)
    if isinstance(value, list | dict):
        raise place.error("Expected text, or {file: PATH}. Put text with { or [ in quotes.")
    return MessageTemplate(role, as_text(value), place)


def read_prompts(
    written: Inheritable, place: Place, folder: Folder
) -> dict[str | None, Prompt] | None:
    """Each prompt by its name, which is None for a lone one."""
    given = [key for key in ("prompt", "prompts", "messages") if getattr(written, key) is not None]
    if not given:
        return None
    if len(given) > 1:
        raise (place / given[1]).error(f"Use `{given[0]}` or `{given[1]}`, not both.")
    place /= given[0]
    if written.prompt is not None:
        return {None: (read_line("user", written.prompt, place, folder),)}
    if written.messages is not None:
        return {None: _read_messages(written.messages, place, folder)}
    if not written.prompts:
        raise place.error("`prompts` is empty. Add one as `name: text`.")
    return {
        name: _read_messages(value, place / name, folder)
        if isinstance(value, list)
        else (read_line("user", value, place / name, folder),)
        for name, value in written.prompts.items()
    }


def _read_messages(value: Any, place: Place, folder: Folder) -> Prompt:
    value = folder.data(value, place)
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not items:
        raise place.error("Expected a list of messages, like `- user: Hello`.")
    parts: list[MessageTemplate | History] = []
    unanswered: list[ToolCall] = []
    for index, item in enumerate(items):
        if isinstance(item, str) and is_template(item):
            parts.append(History(item, place / index))
            continue
        role, content, calls, answers = _read_message(item, place / index, unanswered)
        line = read_line(role, content, place / index, folder)
        parts.append(structs.replace(line, tool_calls=calls, answers=answers))
    return tuple(parts)


def _read_message(
    item: Any, place: Place, unanswered: list[ToolCall]
) -> tuple[Role, Any, tuple[ToolCall, ...], ToolCall | None]:
    """A message's role and content, the calls that it makes, and the call that it answers."""
    match item:
        case {"role": role} if "content" in item or item.get("tool_calls"):
            content = item.get("content")
            rest = {key: value for key, value in item.items() if key not in ("role", "content")}
        case dict() if len(item) == 1 and "role" not in item:
            [(role, content)], rest = item.items(), {}
        case _:
            raise place.error("Write a message as `user: text`, or with `role` and `content`.")
    if role not in ROLES:
        raise place.error(f"Unknown role {role!r}. {likely_meant(str(role), ROLES)}")
    for key, value in rest.items():
        # Logged messages have empty fields, such as `refusal: null`.
        if value and key not in _KEYS_OF_ROLE.get(role, ()):
            raise place.error(f"A message of the role {role} cannot have `{key}`.")
    written = place.read(rest.get("tool_calls") or [], list[Any])
    calls = tuple(_read_call(call, place) for call in written)
    unanswered += calls
    answers = _answered_call(rest, unanswered) if role == "tool" else None
    return role, "" if calls and content is None else _joined(content, place), calls, answers


def _read_call(call: Any, place: Place) -> ToolCall:
    match call:
        case {"function": {"name": name} as function} | ({"name": name} as function):
            if isinstance(arguments := parsed_if_json(function.get("arguments") or {}), dict):
                return ToolCall(as_text(name), arguments, as_text(call.get("id") or ""))
    raise place.error("Write a tool call with its `name`, and a mapping as its `arguments`.")


def _answered_call(message: dict[str, Any], unanswered: list[ToolCall]) -> ToolCall | None:
    id = as_text(message.get("tool_call_id") or "")
    name = as_text(message.get("name") or message.get("tool_name") or "")
    return answered_call(id, name, unanswered)


def _joined(content: Any, place: Place) -> Any:
    """Chat Completions also spells text as a list of parts."""
    match content:
        case [{"type": "text" | "image_url" | "input_audio" | "file"}, *_]:
            if not all(isinstance(part, dict) and "text" in part for part in content):
                raise place.error("A message's content can only be text. Use `images` for images.")
            return "\n".join(as_text(part["text"]) for part in content)
    return content


def render_part(part: MessageTemplate | History, variables: Variables) -> list[Message]:
    if isinstance(part, MessageTemplate):
        text = render(part.text, variables)
        if not (part.tool_calls or part.answers):
            return [Message(part.role, text)]
        calls = tuple(_filled(call, variables) for call in part.tool_calls)
        return [Message(part.role, text, calls, part.answers and _filled(part.answers, variables))]
    if part.logged:
        return list(part.logged)
    # An expression gives JSON, and so does a table's cell.
    history = parsed_if_json(fill(part.text, variables))
    if not isinstance(history, list):
        raise part.place.error(f"{part.text} must be a list of messages.")
    return read_history(history, part.place)


def read_history(items: Iterable[Any], place: Place) -> list[Message]:
    """Messages that are data, and so are not rendered."""
    unanswered: list[ToolCall] = []
    messages = []
    for item in items:
        if isinstance(item, Message):
            unanswered += item.tool_calls
            messages.append(item)
            continue
        role, content, calls, answers = _read_message(item, place, unanswered)
        calls, answers = tuple(map(_as_data, calls)), answers and _as_data(answers)
        messages.append(Message(role, as_text(content), calls, answers))
    return messages


def _filled(call: ToolCall, variables: Variables) -> ToolCall:
    return _as_data(structs.replace(call, arguments=fill(call.arguments, variables)))


def _as_data(call: ToolCall) -> ToolCall:
    return structs.replace(call, arguments=as_data(call.arguments))
