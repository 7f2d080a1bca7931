"""The values of a test's variables. One that a file brings is data, and is never rendered."""

import itertools
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.encoding import shorten
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.text import read_text
from assay.core.templates.errors import MAX_RENDERED_CHARACTERS
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.cases.tests import Sourced
from assay.evals.formats.promptfoo.code.scripts import (
    Script,
    names_script,
    read_transform,
    script_in_file,
)
from assay.evals.formats.promptfoo.config import javascript
from assay.evals.formats.promptfoo.config.environment import Environment
from assay.evals.formats.promptfoo.config.format import unsupported
from assay.evals.formats.promptfoo.config.nunjucks import SLOT, has_tags, render
from assay.evals.formats.promptfoo.config.remarks import going_on
from assay.evals.formats.promptfoo.config.sources import (
    files_named,
    folder_with,
    is_file,
    read_data,
)

MAX_COMBINATIONS = 100_000

_ENV_IN_A_TAG = re.compile(r"\{\{\s*env\.[^{}]*\}\}")
_ROUNDS_OF_SLOTS = 5
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_OTHER_MEDIA = re.compile(r"\.(bmp|svg|tiff?|ico|avif|hei[cf]|mp[34]|webm|ogg|mov|wav|m4a|flac)")


class Variables(NamedTuple):
    values: dict[str, Any]
    from_data: set[str]  # The names of those that hold any text from outside the config.

    def stored(self) -> dict[str, Any]:
        """For the ledger, which holds no picture."""
        return {
            name: shorten(value, 40)
            if isinstance(value, str) and value.startswith("data:image/")
            else value
            for name, value in self.values.items()
        }


def transformed(written: dict[str, Sourced], code: Sourced) -> dict[str, Sourced]:
    """By `transformVars`. What it makes is data, if any of what it was given is."""
    script = read_transform(*code, "vars, context")
    given = {name: item.value for name, item in written.items()}
    made = javascript.data(script.value(code.place, given, {"prompt": {}}))
    if not isinstance(made, dict):
        raise code.place.error("`transformVars` must return a mapping of variables.")
    folder = next((item.folder for item in written.values() if item.folder.confined), code.folder)
    changed = {name: value for name, value in made.items() if given.get(name) != value}
    return written | {name: Sourced(value, code.place, folder) for name, value in changed.items()}


def combinations(
    written: dict[str, Sourced], env: Environment, place: Place, *, expand: bool
) -> list[Variables]:
    """A list of texts, or a glob, gives a case for each of its items."""
    choices: list[list[tuple[Any, bool]]] = []
    for item in written.values():
        choices.append([("?", True)])  # What a mistake leaves, so that the rest is read too.
        with going_on():
            choices[-1] = _choices(item, env, expand=expand)
    if math.prod(map(len, choices)) > MAX_COMBINATIONS:
        raise place.error(f"These variables combine in more than {MAX_COMBINATIONS:,} ways.")
    # Files that the config names are often parts of a prompt. Their plain slots are filled.
    named = {n for n, item in written.items() if is_file(item.value) and not item.folder.confined}
    combined = []
    for chosen in itertools.product(*choices):
        pairs = dict(zip(written, chosen, strict=True))
        variables = Variables(
            {name: value for name, (value, _) in pairs.items()},
            {name for name, (_, is_data) in pairs.items() if is_data},
        )
        _run_scripts(variables.values, place)
        _refuse_slots_in_data(variables, variables.from_data - named, place)
        _fill_slots(variables, place)
        _fill_named_files(variables.values, named, place)
        combined.append(variables)
    return combined


def _choices(written: Sourced, env: Environment, *, expand: bool) -> list[tuple[Any, bool]]:
    """Each value, and whether it is data."""
    value, place, folder = written
    is_list_of_texts = isinstance(value, list) and value and isinstance(value[0], str)
    choices: list[tuple[Any, bool]] = []
    for item in value if expand and is_list_of_texts else [value]:
        if isinstance(item, str) and _ENV_IN_A_TAG.search(item):
            if folder.confined:
                raise place.error("A file of tests is data, and may not read `env`.")
            item = _ENV_IN_A_TAG.sub(lambda tag: render(tag[0], {"env": env}, place), item)
        if is_file(item) and names_script(item):
            choices.append((script_in_file(item, "get_var", place, folder, "variable"), True))
        elif is_file(item):
            paths = files_named(item, place, folder_with(item, place, folder))
            choices += [(_text_of(path, place, folder), True) for path in paths]
        elif isinstance(item, str) and item.startswith("package:"):
            raise unsupported("package:", place)
        else:
            trimmed = item.removesuffix("\n") if isinstance(item, str) else item
            choices.append((trimmed, folder.confined))
    return choices


def _text_of(path: Path, place: Place, folder: Folder) -> str:
    suffix = path.suffix.lower()
    if _OTHER_MEDIA.fullmatch(suffix):
        raise unsupported(
            path.name, place, "A variable is text, a PDF, or a PNG, JPEG, GIF or WebP."
        )
    if suffix in _IMAGES:
        image = folder.image(str(path.absolute()), place)
        return f"data:{image.media_type};base64,{image.data}"
    if suffix == ".pdf":
        from assay.core.files.reader import read_document

        return "\n".join(line.text for line in read_document(path).lines)
    if suffix in YAML_SUFFIXES:
        return javascript.stringify(read_data(path, folder))
    return read_text(path).strip(javascript.SPACES)


def _run_scripts(values: dict[str, Any], place: Place) -> None:
    for name, script in [item for item in values.items() if isinstance(item[1], Script)]:
        others = {key: value for key, value in values.items() if not isinstance(value, Script)}
        match script.value(place, name, "", others):
            case {"output": str(output)} as made if not made.get("error"):
                values[name] = output.strip() if script.is_python else output
            case made:
                raise place.error(f"{script} gave no text as `output`: {shorten(str(made))}")


def _fill_named_files(values: dict[str, Any], names: set[str], place: Place) -> None:
    """Once, and by no template engine, so that such a file can compute nothing."""
    known = {k: v for k, v in values.items() if isinstance(v, str | int | float)}
    for name in names:
        parts, slots = SLOT.split(values[name]), SLOT.finditer(values[name])
        parts[1::2] = [javascript.text(known.get(slot[1], slot[0])) for slot in slots]
        values[name] = _joined(parts, "", place)


def _refuse_slots_in_data(variables: Variables, names: set[str], place: Place) -> None:
    """Such a slot was meant for promptfoo to fill, and leaving it would change the prompt."""
    for name in sorted(names):
        value = variables.values[name]
        for other in SLOT.findall(value) if isinstance(value, str) else ():
            if other != name and other in variables.values:
                raise place.error(
                    f"The variable {name!r} comes from a file and holds {{{{ {other} }}}}. Assay "
                    "never renders data: move that text into the config, or into a prompt."
                )


def _fill_slots(variables: Variables, place: Place) -> None:
    """A variable of the config may hold `{{ another }}`. promptfoo fills one in each round."""
    values, from_data = variables

    def text_of(name: str) -> str:
        try:
            return javascript.text(values[name])
        except ValueError as error:
            raise place.error(f"In the variable {name!r}: {error}") from None

    own = [name for name in values if name not in from_data and isinstance(values[name], str)]
    for _, name in itertools.product(range(_ROUNDS_OF_SLOTS), own):
        slot = next((s for s in SLOT.finditer(values[name]) if s[1] not in from_data), None)
        if slot and slot[1] in values:
            values[name] = _joined(values[name].split(slot[0], 1), text_of(slot[1]), place)
    # Data goes in last and at once, so that nothing in it is taken for a slot.
    brought = set(from_data)
    for name in own:
        parts = SLOT.split(values[name])
        if brought & {*parts[1::2]} and not any(map(has_tags, parts[::2])):
            slots = SLOT.finditer(values[name])
            parts[1::2] = [text_of(slot[1]) if slot[1] in values else slot[0] for slot in slots]
            values[name] = _joined(parts, "", place)
            from_data.add(name)


def _joined(parts: list[str], between: str, place: Place) -> str:
    if sum(map(len, parts)) + len(between) > MAX_RENDERED_CHARACTERS:
        raise place.error("These variables fill each other past the limit of 64 MB.")
    return between.join(parts)
