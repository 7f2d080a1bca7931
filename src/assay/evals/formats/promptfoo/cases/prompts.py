"""A config's prompts, and the messages that each becomes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from assay.core.encoding import shorten
from assay.core.files.place import Place
from assay.core.files.rows import read_rows
from assay.core.files.scalars import as_text
from assay.core.files.text import read_text
from assay.core.templates.rendering import strings_in
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.cases.chats import as_json
from assay.evals.formats.promptfoo.cases.variables import Variables
from assay.evals.formats.promptfoo.code import commands
from assay.evals.formats.promptfoo.code.scripts import Script, names_script, script_in_file
from assay.evals.formats.promptfoo.config import format as written
from assay.evals.formats.promptfoo.config import nunjucks
from assay.evals.formats.promptfoo.config.format import unsupported
from assay.evals.formats.promptfoo.config.javascript import SPACES, stringify
from assay.evals.formats.promptfoo.config.remarks import going_on
from assay.evals.formats.promptfoo.config.sources import (
    DATA_SUFFIXES,
    SCHEME,
    files_named,
    inlined,
    is_file,
    listed,
    read_data,
)

_PATH = re.compile(r"\w+://.*|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py|sh)(:[\w.]+)?")
_SEPARATOR = re.compile(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)


class Prompt(Struct, frozen=True):
    name: str
    template: str
    place: Place
    id: str = ""
    config: dict[str, Any] = {}
    script: Script | commands.PromptCommand | None = None  # Gives the template for each test.
    gaps: frozenset[str] = frozenset()  # Once filled: what it prints, and no test defines.

    def call(self, variables: Variables, provider: dict[str, str]) -> tuple[str, dict[str, Any]]:
        assert self.script
        context, config = (
            {"vars": variables.values, "provider": provider, "config": self.config},
            self.config,
        )
        made = self.script.value(self.place, context)
        if isinstance(made, dict) and "prompt" in made:
            made, config = made["prompt"], config | (made.get("config") or {})
        if not isinstance(made, str | list | dict):
            raise self.place.error(f"{self.script} must return a text, or a list of messages.")
        data = strings_in([variables.values[name] for name in variables.from_data])
        if any(map(nunjucks.has_tags, data)):  # It may have put them in, and data is not rendered.
            made = nunjucks.verbatim(made)
        return made if isinstance(made, str) else stringify(made), config


def read_prompts(value: Any, place: Place, folder: Folder) -> list[Prompt]:
    if isinstance(value, dict):
        items = [({"raw": raw, "label": label}, place / raw) for raw, label in value.items()]
    else:
        items = listed(value or "{{prompt}}", place)
    prompts: dict[str, Prompt] = {}
    for item, here in items:
        with going_on():
            entry = written.read(
                {"raw": item} if isinstance(item, str) else item, written.WrittenPrompt, here
            )
            for prompt in _prompts_of(entry, here, folder):
                name = (
                    f"{prompt.name} #{len(prompts) + 1}" if prompt.name in prompts else prompt.name
                )
                prompts[name] = structs.replace(prompt, name=name, id=entry.id, config=entry.config)
    return list(prompts.values()) or [Prompt("", "?", place)]  # So that the tests are read too.


def _prompts_of(entry: written.WrittenPrompt, place: Place, folder: Folder) -> Iterator[Prompt]:
    source, label = entry.raw or entry.id, as_text(entry.label)
    if argv := _command_in(source, place, folder):
        command = commands.PromptCommand(argv, folder.path)
        yield Prompt(label or source.removeprefix(SCHEME), "", place, script=command)
    elif not _PATH.fullmatch(source):
        yield Prompt(label or (entry.raw and entry.id) or shorten(source, 40), source, place)
    elif names_script(source):
        script = script_in_file(source, "", place, folder, "prompt")
        if "_conversation" in read_text(Path(script.function.file)):
            raise unsupported("_conversation", place, "Only a template is given it.")
        yield Prompt(label or str(script), "", place, script=script)
    else:
        paths = files_named(source, place, folder)
        for path in paths:
            name = f"{label}: {path.name}" if label and len(paths) > 1 else label or path.name
            texts = _texts_in(path, place, folder)
            for number, template in enumerate(texts, 1):
                yield Prompt(name if len(texts) == 1 else f"{name}:{number}", template, Place(path))


def _command_in(source: str, place: Place, folder: Folder) -> tuple[str, ...]:
    """A shell script, or a Python file with no function named, is run as a program."""
    if source.startswith(commands.PREFIX):
        return commands.words_of(source, place)
    if not (_PATH.fullmatch(source) and source.endswith((".py", ".sh"))):
        return ()
    path = str(folder.file(source.removeprefix(SCHEME), place).absolute())
    return (sys.executable, path) if source.endswith(".py") else (path,)


def _texts_in(path: Path, place: Place, folder: Folder) -> list[str]:
    suffix, text = path.suffix.lower(), read_text(path)
    if suffix == ".txt":
        return list(filter(None, (part.strip(SPACES) for part in _SEPARATOR.split(text))))
    if suffix == ".csv":
        return [row["prompt"] for _, row in read_rows(path, ["prompt"]) if row.get("prompt")]
    if suffix == ".jsonl":
        return [line for line in text.split("\n") if line.strip()]
    if suffix in (".md", ".j2") or (suffix == ".json" and as_json(text) is None):
        return [text]  # JSON with tags between its values is JSON only once it is rendered.
    if suffix in DATA_SUFFIXES:
        return [stringify(_with_files(read_data(path, folder), Place(path), folder))]
    raise unsupported(
        path.name, place, "Prompts are read from .txt, .md, .j2, .csv, .json and .yaml."
    )


def _with_files(value: Any, place: Place, folder: Folder) -> Any:
    if isinstance(value, list):
        return [_with_files(item, place / index, folder) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {key: _with_files(item, place / key, folder) for key, item in value.items()}
    if is_file(value) and not value.lower().endswith(DATA_SUFFIXES):
        return read_text(files_named(value, place, folder)[0])
    return inlined(value, place, folder)[0]


def render_prompt(
    template: str,
    scope: nunjucks.Scope,
    from_data: set[str],
    place: Place,
    gaps: set[str] | None = None,
) -> str:
    """In JSON each text is rendered alone, so that a quote in a variable breaks nothing."""
    if isinstance(structure := as_json(template), list | dict):
        return stringify(nunjucks.render_all(structure, scope, place, gaps), indent=2)
    if nunjucks.is_left_open(template):
        return template
    known = {name: value for name, value in scope.items() if name != "env"}
    scope = scope | {
        name: _rendered(value, known, place)
        for name, value in known.items()
        if name not in from_data
    }
    return nunjucks.render(template, scope, place, gaps)


def _rendered(value: Any, scope: nunjucks.Scope, place: Place) -> Any:
    """promptfoo renders a variable's value too, unless it names something that is no variable."""
    if not isinstance(value, str) or not nunjucks.has_tags(value) or nunjucks.is_left_open(value):
        return value
    if any(scope.get(name) is None for name in re.findall(r"\{\{\s*([A-Za-z_]\w*)", value)):
        return value
    return nunjucks.render(value, scope, place)
