"""A config's tests, wherever they are written."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.rows import is_table, read_rows
from assay.core.templates.rendering import strings_in
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import javascript
from assay.evals.formats.promptfoo.format import Test, read
from assay.evals.formats.promptfoo.nunjucks import has_tags
from assay.evals.formats.promptfoo.rows import read_table
from assay.evals.formats.promptfoo.sources import (
    SCHEME,
    files_named,
    inlined,
    listed,
    read_data,
)


class PlacedTest(NamedTuple):
    test: Test
    variables: dict[str, Any]
    place: Place
    folder: Folder  # Confined to the project, for a test that comes from a file of data.
    folder_of_variables: Folder


def read_test(item: Any, place: Place, folder: Folder) -> PlacedTest:
    test = read(item, Test, place)
    if folder.confined:
        _refuse_what_only_a_config_may_do(test, place)
    variables, here, of_variables = test.vars or {}, place / "vars", folder
    if isinstance(variables, str):
        variables, here = inlined(SCHEME + variables.removeprefix(SCHEME), here, folder)
        of_variables = folder.for_data(folder.path)
    return PlacedTest(test, here.read(variables, dict[str, Any]), place, folder, of_variables)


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
    if is_table(path):
        yield from read_table(path, names)
    elif path.suffix.lower() in YAML_SUFFIXES:
        yield from listed(read_data(path, folder), Place(path))
    else:
        yield from ((javascript.data(row), place) for place, row in read_rows(path))


def _refuse_what_only_a_config_may_do(test: Test, place: Place) -> None:
    """For a test from a file. Its Python assertions are refused where assertions are read."""
    texts = strings_in(msgspec.to_builtins([test.assertions, test.options], enc_hook=str))
    if any(has_tags(text) and re.search(r"\benv\b", text) for text in texts):
        raise place.error("A file of tests is data, and may not read `env`. Move it to the config.")
    if any(isinstance(provider, dict) for provider in _providers([test.options, *test.assertions])):
        raise place.error(
            "A file of tests is data, and may not set a provider's server or key. Name the "
            "provider by its id alone, or move it to the config's `defaultTest`."
        )


def _providers(items: Any) -> Iterator[Any]:
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            yield item.get("provider")
            yield from _providers(item.get("assert"))
