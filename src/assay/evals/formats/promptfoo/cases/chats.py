"""The messages that a rendered prompt spells out, with their images."""

import base64
import re
from contextlib import suppress
from typing import Any

from msgspec import structs

from assay.core.encoding import shorten
from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.yaml_reader import read_yaml
from assay.evals.cases.prompts import read_history
from assay.evals.formats.promptfoo.config.format import unsupported
from assay.evals.formats.promptfoo.config.javascript import stringify
from assay.models.images import Image
from assay.models.records import Message
from assay.models.schemas import parse_json

_STARTS_AS_CHAT = re.compile(r"\s*\[\s*\{.*\]\s*", re.DOTALL)


def as_json(text: str) -> Any:
    with suppress(ValueError):
        return parse_json(text)
    return None


def is_chat(prompt: str) -> bool:
    return prompt.lstrip().startswith("- role:") or bool(_STARTS_AS_CHAT.fullmatch(prompt))


def messages_in(prompt: str, place: Place) -> tuple[Message, ...]:
    if not is_chat(prompt):
        return (Message("user", prompt),)
    if prompt.lstrip().startswith("-"):
        items = read_yaml(place.path, text=prompt)
    elif (items := as_json(prompt)) is None:
        raise place.error("This prompt is not valid JSON once rendered. Try `| dump`.")
    plain, images = zip(*(_without_images(item, place) for item in items), strict=True)
    messages = zip(read_history(plain, place), images, strict=True)
    return tuple(structs.replace(message, images=own) for message, own in messages)


def _without_images(item: Any, place: Place) -> tuple[dict[str, Any], tuple[Image, ...]]:
    """It takes each vendor's spelling, since --model may stand in for any."""
    match item:
        case {"role": "assistant", "tool_calls": list()} | {"role": "tool", "tool_call_id": str()}:
            return item, ()
        case {"role": "system" | "developer" | "user" | "assistant" | "model" as role} if (
            isinstance(content := item.get("content", item.get("parts")), str | list)
        ):
            parts = [
                _part(part, place) for part in ([content] if isinstance(content, str) else content)
            ]
            parts += [_image(data, place) for data in item.get("images", ())]
            text = "\n".join(part for part in parts if isinstance(part, str))
            message = {"role": role.replace("model", "assistant"), "content": text}
            return message, tuple(part for part in parts if isinstance(part, Image))
    advice = "A message has a `role` and its `content`, and a tool's a `tool_call_id`."
    raise unsupported(shorten(stringify(item), 80), place, advice)


def _part(part: Any, place: Place) -> str | Image:
    match part:
        case str(text) | {"text": str(text)}:
            return text
        case (
            {"image_url": {"url": str(data)} | str(data)}
            | {"type": "image", "source": {"data": str(data)}}
            | {"image": {"source": {"bytes": str(data)}}}
            | {"inline_data": {"data": str(data)}}
            | {"inlineData": {"data": str(data)}}
        ):
            return _image(data, place)
    raise unsupported(shorten(stringify(part), 60), place, "A message holds text and images.")


def _image(data: str, place: Place) -> Image:
    if data.startswith(("http:", "https:")):
        raise place.error(
            "Assay fetches no image. Save it, and name it in a variable as file://PATH."
        )
    try:
        return Image(base64.b64decode(data.rpartition("base64,")[2]))
    except (ValueError, InputError) as error:
        raise place.error(f"An image in this prompt cannot be read. {error}") from None
