"""A config's tests, wherever they are written, and the values of their variables."""

import itertools
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from assay.files.place import YAML_SUFFIXES, Place
from assay.files.rows import TABLE_READERS, read_rows
from assay.files.text import read_text
from assay.integrations.promptfoo import javascript
from assay.integrations.promptfoo.format import Test, read, unsupported
from assay.integrations.promptfoo.rows import read_table
from assay.integrations.promptfoo.sources import (
    SCHEME,
    files_named,
    inlined,
    is_file,
    listed,
    read_data,
)
from assay.suites.folder import Folder

MAX_COMBINATIONS = 100_000

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_ENV_IN_A_TAG = re.compile(r"\{\{\s*env\.")
_ROUNDS_OF_SLOTS = 5
_MEDIA = re.compile(
    r"\.(pdf|png|jpe?g|gif|bmp|webp|svg|tiff?|ico|avif|hei[cf]|mp[34]|webm|ogg|mov|wav|m4a|flac)"
)


class PlacedTest(NamedTuple):
    test: Test
    variables: dict[str, Any]
    place: Place
    folder: Folder  # Confined to the project, for a test that comes from a file of data.


def read_test(item: Any, place: Place, folder: Folder) -> PlacedTest:
    test = read(item, Test, place)
    variables, here = test.vars or {}, place / "vars"
    if isinstance(variables, str):
        variables, here = inlined(SCHEME + variables.removeprefix(SCHEME), here, folder)
    return PlacedTest(test, here.read(variables, dict[str, Any]), place, folder)


def read_tests(
    value: Any, names: Collection[str], place: Place, folder: Folder
) -> Iterator[PlacedTest]:
    """`names` are those that a table's columns may have."""
    confined = folder.for_data(folder.path)
    for item, here in listed(value, place):
        if not isinstance(item, str):
            yield read_test(item, here, folder)
            continue
        for path in files_named(item, here, folder):
            tests = [read_test(row, there, confined) for row, there in _rows(path, names, folder)]
            if not tests:
                raise here.error(f"{path} holds no tests.")
            yield from tests


def _rows(path: Path, names: Collection[str], folder: Folder) -> Iterator[tuple[Any, Place]]:
    if path.suffix.lower() in TABLE_READERS:
        yield from read_table(path, names)
    elif path.suffix.lower() in YAML_SUFFIXES:
        yield from listed(read_data(path, folder), Place(path))
    else:
        yield from ((javascript.data(row), place) for place, row in read_rows(path))


def combinations(
    variables: dict[str, tuple[Any, PlacedTest]], place: Place, *, expand: bool
) -> list[dict[str, Any]]:
    """A list of texts, or a glob, gives a case for each of its items."""
    choices = [
        _choices(value, owner.place / "vars" / name, owner.folder, expand=expand)
        for name, (value, owner) in variables.items()
    ]
    if math.prod(map(len, choices)) > MAX_COMBINATIONS:
        raise place.error(f"These variables combine in more than {MAX_COMBINATIONS:,} ways.")
    chosen = (dict(zip(variables, values, strict=True)) for values in itertools.product(*choices))
    return [_with_slots_filled(values, place) for values in chosen]


def _choices(value: Any, place: Place, folder: Folder, *, expand: bool) -> list[Any]:
    is_list_of_texts = isinstance(value, list) and value and isinstance(value[0], str)
    choices = []
    for item in value if expand and is_list_of_texts else [value]:
        if is_file(item):
            paths = files_named(item, place, folder)
            choices += [_text_of(path, place, folder) for path in paths]
        elif isinstance(item, str) and item.startswith("package:"):
            raise unsupported("package:", place)
        elif isinstance(item, str) and _ENV_IN_A_TAG.search(item):
            raise unsupported("env", place, "It can stand in a prompt, but not in a variable.")
        else:
            choices.append(item.removesuffix("\n") if isinstance(item, str) else item)
    return choices


def _text_of(path: Path, place: Place, folder: Folder) -> str:
    if _MEDIA.fullmatch(path.suffix.lower()):
        raise unsupported(path.name, place, "A variable is text. Assay's suites have `images`.")
    if path.suffix.lower() in YAML_SUFFIXES:
        return javascript.stringify(read_data(path, folder))
    return read_text(path).strip(javascript.SPACES)


def _with_slots_filled(variables: dict[str, Any], place: Place) -> dict[str, Any]:
    """A variable may hold `{{ another }}`. promptfoo fills one of those in each round."""
    for _, name in itertools.product(range(_ROUNDS_OF_SLOTS), variables):
        value = variables[name]
        if isinstance(value, str) and (slot := _SLOT.search(value)) and slot[1] in variables:
            try:
                variables[name] = value.replace(slot[0], javascript.text(variables[slot[1]]), 1)
            except ValueError as error:
                raise place.error(f"In the variable {name!r}: {error}") from None
    return variables
