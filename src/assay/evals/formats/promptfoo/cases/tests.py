"""A config's tests, wherever they are written."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import structs

from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.rows import is_table, read_rows
from assay.core.templates.rendering import strings_in
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.assertions.reading import Written
from assay.evals.formats.promptfoo.cases.rows import read_table
from assay.evals.formats.promptfoo.code.scripts import names_script, script_in_file
from assay.evals.formats.promptfoo.config import javascript
from assay.evals.formats.promptfoo.config.format import OPTIONS, Scenario, Test, read
from assay.evals.formats.promptfoo.config.nunjucks import has_tags
from assay.evals.formats.promptfoo.config.remarks import going_on
from assay.evals.formats.promptfoo.config.sources import (
    files_named,
    folder_with,
    for_data,
    inlined,
    is_file,
    listed,
    read_data,
)


class Sourced(NamedTuple):
    """A value, where it is written, and the folder for what it names."""

    value: Any
    place: Place
    folder: Folder  # Confined to the project, if the value comes from a file of data.


class PlacedTest(NamedTuple):
    test: Test
    variables: dict[str, Sourced]
    options: dict[str, Sourced]
    assertions: list[Written]
    place: Place
    folder: Folder


def read_test(item: Any, place: Place, folder: Folder, *, generated: bool = False) -> PlacedTest:
    """The variables of a `generated` test are data, since code mostly reads them from a file."""
    if isinstance(item, dict) and (written := item.get("assert")):
        each = (inlined(*entry, folder) for entry in listed(written, place / "assert"))
        assertions = [(*entry, folder) for found in each for entry in listed(*found)]
        item = item | {"assert": [entry[0] for entry in assertions]}
    else:
        assertions = []
    test = read(item, Test, place)
    if folder.confined:
        for key in test.options.keys() & {"response_format", "tools"}:
            test.options[key] = inlined(test.options[key], place / "options" / key, folder)[0]
        _refuse_what_only_a_config_may_do(test, place)
    variables, of_data = dict[str, Sourced](), folder
    if test.vars and (generated or not isinstance(test.vars, dict)):
        of_data = for_data(folder)
    for source, here in listed(test.vars, place / "vars"):
        sources = [(source, here)]
        if isinstance(source, str):
            paths = files_named(source, here, folder_with(source, here, folder))
            sources = [(read_data(path, folder), Place(path)) for path in paths]
        for values, there in sources:
            named = there.read(values, dict[str, Any]).items()
            variables |= {name: Sourced(value, there / name, of_data) for name, value in named}
    options = {
        k: Sourced(v, place / "options" / k, folder) for k, v in test.options.items() if v != ""
    }
    return PlacedTest(test, variables, options, assertions, place, folder)


def read_tests(
    value: Any, names: Collection[str], place: Place, folder: Folder
) -> list[PlacedTest]:
    """`names` are those that a table's columns may have."""
    tests = []
    for item, here in listed(value, place):
        with going_on():
            tests += _tests_in(item, names, here, folder)
    return tests


def _tests_in(item: Any, names: Collection[str], place: Place, folder: Folder) -> list[PlacedTest]:
    arguments = []
    if isinstance(item, dict) and names_script(item.get("path")):
        item, arguments = item["path"], [item["config"]] if "config" in item else []
    if not isinstance(item, str):
        return [read_test(item, place, folder)]
    if names_script(item):
        script = script_in_file(item, "generate_tests", place, folder, "generator")
        made = javascript.data(script.value(place, *arguments, style="tests"))
        if not made or not isinstance(made, list):
            raise place.error(f"{script} gave no list of tests.")
        return [read_test(test, place, folder, generated=True) for test in made]
    tests, confined = [], for_data(folder)
    for path in files_named(item, place, folder):
        if not (rows := list(_rows(path, names, folder))):
            raise place.error(f"{path} holds no tests.")
        for row, there in rows:
            with going_on():
                tests.append(read_test(row, there, confined))
    return tests


def read_scenarios(
    value: Any, names: Collection[str], place: Place, folder: Folder
) -> Iterator[PlacedTest]:
    """Each of a scenario's tests, with each item of its `config`."""
    for number, (item, here, own) in enumerate(_scenarios(value, place, folder)):
        scenario = read(item, Scenario, here)
        bases = read_tests(scenario.config or [{}], names, here / "config", own)
        tests = read_tests(scenario.tests or [{}], names, here / "tests", own)
        for base, test in product(bases, tests):
            set_here = {k: v for k, v in structs.asdict(test.test).items() if v or v == 0}
            metadata = (
                {"conversationId": f"__scenario_{number}__"}
                | base.test.metadata
                | test.test.metadata
            )
            yield PlacedTest(
                structs.replace(base.test, **set_here | {"metadata": metadata}),
                base.variables | test.variables,
                base.options | test.options,
                base.assertions + test.assertions,
                test.place,
                test.folder if test.test.provider else base.folder,
            )


def _scenarios(value: Any, place: Place, folder: Folder) -> Iterator[Sourced]:
    for item, here in listed(value, place):
        if not is_file(item):
            yield Sourced(item, here, folder)
            continue
        for path in files_named(item, here, folder):
            items = listed(read_data(path, folder), Place(path))
            yield from (Sourced(*entry, for_data(folder)) for entry in items)


def _rows(path: Path, names: Collection[str], folder: Folder) -> Iterator[tuple[Any, Place]]:
    if is_table(path):
        yield from read_table(path, names)
    elif path.suffix.lower() in YAML_SUFFIXES:
        yield from listed(read_data(path, folder), Place(path))
    else:
        yield from ((javascript.data(row), place) for place, row in read_rows(path))


def _refuse_what_only_a_config_may_do(test: Test, place: Place) -> None:
    """For a test from a file. Code in it is refused where that is read."""
    texts = strings_in(
        msgspec.to_builtins([test.assertions, test.options, test.provider], enc_hook=str)
    )
    if any(has_tags(text) and re.search(r"\benv\b", text) for text in texts):
        raise place.error("A file of tests is data, and may not read `env`. Move it to the config.")
    settings = [item for key, item in test.options.items() if key not in OPTIONS]
    if any(map(is_file, strings_in(settings))):
        raise place.error("A file of tests is data, and may name no file in a provider's setting.")
    if test.options.keys() & {"passthrough", "headers"} or any(
        isinstance(provider, dict) or is_file(provider)
        for provider in _providers([test.options, {"provider": test.provider}, *test.assertions])
    ):
        raise place.error(
            "A file of tests is data, and may not set a provider's server or key. Name the "
            "provider by its id alone, or move it to the config's `defaultTest`."
        )


def _providers(items: Any) -> Iterator[Any]:
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            yield item.get("provider")
            yield from _providers(item.get("assert"))
