"""The values of a test's variables. One that a file brings is data, and is never rendered."""

import itertools
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.text import read_text
from assay.core.templates.errors import MAX_RENDERED_CHARACTERS
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import javascript
from assay.evals.formats.promptfoo.format import unsupported
from assay.evals.formats.promptfoo.nunjucks import SLOT, has_tags
from assay.evals.formats.promptfoo.sources import files_named, is_file, read_data
from assay.evals.formats.promptfoo.tests import PlacedTest

MAX_COMBINATIONS = 100_000

_ENV_IN_A_TAG = re.compile(r"\{\{\s*env\.")
_ROUNDS_OF_SLOTS = 5
_MEDIA = re.compile(
    r"\.(pdf|png|jpe?g|gif|bmp|webp|svg|tiff?|ico|avif|hei[cf]|mp[34]|webm|ogg|mov|wav|m4a|flac)"
)


class Variables(NamedTuple):
    values: dict[str, Any]
    from_data: set[str]  # The names of those that hold any text from outside the config.


def combinations(
    written: dict[str, tuple[Any, PlacedTest]], place: Place, *, expand: bool
) -> list[Variables]:
    """A list of texts, or a glob, gives a case for each of its items."""
    choices = [_choices(name, *written[name], expand=expand) for name in written]
    if math.prod(map(len, choices)) > MAX_COMBINATIONS:
        raise place.error(f"These variables combine in more than {MAX_COMBINATIONS:,} ways.")
    combined = []
    for chosen in itertools.product(*choices):
        pairs = dict(zip(written, chosen, strict=True))
        variables = Variables(
            {name: value for name, (value, _) in pairs.items()},
            {name for name, (_, is_data) in pairs.items() if is_data},
        )
        _refuse_slots_in_data(variables, place)
        _fill_slots(variables, place)
        combined.append(variables)
    return combined


def _choices(name: str, value: Any, owner: PlacedTest, *, expand: bool) -> list[tuple[Any, bool]]:
    """Each value, and whether it is data."""
    place, folder = owner.place / "vars" / name, owner.folder_of_variables
    is_list_of_texts = isinstance(value, list) and value and isinstance(value[0], str)
    choices: list[tuple[Any, bool]] = []
    for item in value if expand and is_list_of_texts else [value]:
        if is_file(item):
            paths = files_named(item, place, folder)
            choices += [(_text_of(path, place, folder), True) for path in paths]
        elif isinstance(item, str) and item.startswith("package:"):
            raise unsupported("package:", place)
        elif isinstance(item, str) and _ENV_IN_A_TAG.search(item):
            raise unsupported("env", place, "It can stand in a prompt, but not in a variable.")
        else:
            trimmed = item.removesuffix("\n") if isinstance(item, str) else item
            choices.append((trimmed, folder.confined))
    return choices


def _text_of(path: Path, place: Place, folder: Folder) -> str:
    if _MEDIA.fullmatch(path.suffix.lower()):
        raise unsupported(path.name, place, "A variable is text. Assay's suites have `images`.")
    if path.suffix.lower() in YAML_SUFFIXES:
        return javascript.stringify(read_data(path, folder))
    return read_text(path).strip(javascript.SPACES)


def _refuse_slots_in_data(variables: Variables, place: Place) -> None:
    """Such a slot was meant for promptfoo to fill, and leaving it would change the prompt."""
    for name in sorted(variables.from_data):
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
