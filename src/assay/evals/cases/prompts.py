"""The ways to write what a case asks: `prompt`, `prompts` or `messages`."""

from typing import Any, get_args

from msgspec import Struct

from assay.core.errors import likely_meant
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.templates.rendering import Variables, fill, is_template, render
from assay.evals.cases.folder import Folder
from assay.evals.cases.keys import Inheritable
from assay.models.records import Message, Role

ROLES = tuple(role for role in get_args(Role) if role != "tool")


class Line(Struct, frozen=True, gc=False):
    """One message, not yet rendered."""

    role: Role
    text: str
    place: Place


class History(Struct, frozen=True):
    """`messages: "{{ history }}"`: messages that a case's data brings, and so are not rendered."""

    text: str
    place: Place


Prompt = tuple[Line | History, ...]


def read_line(role: Role, value: Any, place: Place, folder: Folder) -> Line:
    value = folder.text(value, place)
    if isinstance(value, list | dict):
        raise place.error("Expected text, or {file: PATH}. Put text with { or [ in quotes.")
    return Line(role, as_text(value), place)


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
    return tuple(
        History(item, place / index)
        if isinstance(item, str) and is_template(item)
        else read_line(*_role_and_content(item, place / index), place / index, folder)
        for index, item in enumerate(items)
    )


def _role_and_content(item: Any, place: Place) -> tuple[Role, Any]:
    match item:
        case {"role": role, "content": content} if len(item) == 2:
            pass
        case dict() if len(item) == 1:
            [(role, content)] = item.items()
        case _:
            raise place.error("Write a message as `user: text`, or with `role` and `content`.")
    if role not in ROLES:
        raise place.error(f"Unknown role {role!r}. {likely_meant(str(role), ROLES)}")
    return role, content


def render_part(part: Line | History, variables: Variables) -> list[Message]:
    if isinstance(part, Line):
        return [Message(part.role, render(part.text, variables))]
    history = fill(part.text, variables)
    if not isinstance(history, list):
        raise part.place.error(f"{part.text} must be a list of messages.")
    pairs = (_role_and_content(item, part.place) for item in history)
    return [Message(role, as_text(content)) for role, content in pairs]
