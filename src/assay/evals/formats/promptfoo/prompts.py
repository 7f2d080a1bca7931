"""A config's prompts, and the messages that each becomes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.files.place import Place
from assay.core.files.scalars import as_text
from assay.core.files.text import read_text
from assay.core.files.yaml_reader import read_yaml
from assay.evals.cases.prompts import read_history
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import format as written
from assay.evals.formats.promptfoo import nunjucks
from assay.evals.formats.promptfoo.format import unsupported
from assay.evals.formats.promptfoo.javascript import SPACES, stringify
from assay.evals.formats.promptfoo.sources import (
    DATA_SUFFIXES,
    files_named,
    inlined,
    is_file,
    listed,
    read_data,
)
from assay.models.records import Message
from assay.models.schemas import parse_json

_PATH = re.compile(r"(?:\w+://.*|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py|sh)(:\w+)?)")
_SEPARATOR = re.compile(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)
_STARTS_AS_CHAT = re.compile(r"\s*\[\s*\{.*\]\s*", re.DOTALL)


class Prompt(Struct, frozen=True):
    name: str
    template: str
    place: Place
    id: str = ""


def read_prompts(value: Any, place: Place, folder: Folder) -> list[Prompt]:
    if isinstance(value, dict):
        items = [({"raw": raw, "label": label}, place / raw) for raw, label in value.items()]
    else:
        items = listed(value, place)
    prompts: dict[str, Prompt] = {}
    for item, here in items:
        entry = written.read(
            {"raw": item} if isinstance(item, str) else item, written.WrittenPrompt, here
        )
        for name, template, there in _templates(entry, here, folder):
            name = f"{name} #{len(prompts) + 1}" if name in prompts else name
            prompts[name] = Prompt(name, template, there, entry.id)
    if not prompts:
        raise place.error("This config has no `prompts`. Add one.")
    return list(prompts.values())


def _templates(
    entry: written.WrittenPrompt, place: Place, folder: Folder
) -> Iterator[tuple[str, str, Place]]:
    source, label = entry.raw or entry.id, as_text(entry.label)
    if source.startswith("exec:"):
        raise unsupported("exec:", place, "Save the prompt as a file.")
    if not _PATH.fullmatch(source):
        yield label or (entry.raw and entry.id) or shorten(source, 40), source, place
        return
    paths = files_named(source, place, folder)
    for path in paths:
        name = f"{label}: {path.name}" if label and len(paths) > 1 else label or path.name
        texts = _texts_in(path, place, folder)
        for number, template in enumerate(texts, 1):
            yield name if len(texts) == 1 else f"{name}:{number}", template, Place(path)


def _texts_in(path: Path, place: Place, folder: Folder) -> list[str]:
    suffix, text = path.suffix.lower(), read_text(path)
    if suffix == ".txt":
        return list(filter(None, (part.strip(SPACES) for part in _SEPARATOR.split(text))))
    if suffix == ".jsonl":
        return [line for line in text.split("\n") if line.strip()]
    if suffix in (".md", ".j2") or (suffix == ".json" and _as_json(text) is None):
        return [text]  # JSON with tags between its values is JSON only once it is rendered.
    if suffix in DATA_SUFFIXES:
        return [stringify(_with_files(read_data(path, folder), Place(path), folder))]
    raise unsupported(path.name, place, "Prompts are read from .txt, .md, .j2, .json and .yaml.")


def _with_files(value: Any, place: Place, folder: Folder) -> Any:
    if isinstance(value, list):
        return [_with_files(item, place / index, folder) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {key: _with_files(item, place / key, folder) for key, item in value.items()}
    if is_file(value) and not value.lower().endswith(DATA_SUFFIXES):
        return read_text(files_named(value, place, folder)[0])
    return inlined(value, place, folder)[0]


def _as_json(text: str) -> Any:
    with suppress(ValueError):
        return parse_json(text)
    return None


def render_prompt(template: str, scope: nunjucks.Scope, from_data: set[str], place: Place) -> str:
    """In JSON each text is rendered alone, so that a quote in a variable breaks nothing."""
    if isinstance(structure := _as_json(template), list | dict):
        return stringify(nunjucks.render_all(structure, scope, place), indent=2)
    if nunjucks.is_left_open(template):
        return template
    known = {name: value for name, value in scope.items() if name != "env"}
    scope = scope | {
        name: _rendered(value, known, place)
        for name, value in known.items()
        if name not in from_data
    }
    return nunjucks.render(template, scope, place)


def _rendered(value: Any, scope: nunjucks.Scope, place: Place) -> Any:
    """promptfoo renders a variable's value too, unless it names something that is no variable."""
    if not isinstance(value, str) or not nunjucks.has_tags(value) or nunjucks.is_left_open(value):
        return value
    if any(scope.get(name) is None for name in re.findall(r"\{\{\s*([A-Za-z_]\w*)", value)):
        return value
    return nunjucks.render(value, scope, place)


def chat_in(prompt: str, place: Place) -> tuple[Message, ...] | None:
    """The messages that a rendered prompt spells out, if it does."""
    if prompt.lstrip().startswith("- role:"):
        items = read_yaml(place.path, text=prompt)
    elif _STARTS_AS_CHAT.fullmatch(prompt):
        if (items := _as_json(prompt)) is None:
            raise place.error("This prompt is not valid JSON once rendered. Try `| dump`.")
    else:
        return None
    for item in items:
        _require_text_message(item, place)
    return tuple(read_history(items, place))


def _require_text_message(item: Any, place: Place) -> None:
    match item:
        case {"role": "system" | "developer" | "user" | "assistant", "content": str()} if (
            len(item) == 2
        ):
            return
        case {"role": "assistant", "tool_calls": list()} | {"role": "tool", "tool_call_id": str()}:
            return
    advice = "A message has a `role` and text as its `content`, and a tool's a `tool_call_id`."
    raise unsupported(shorten(stringify(item), 80), place, advice)
