"""The kinds of check, and reading one by its name."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from assay.core.errors import likely_meant
from assay.core.files.place import Place
from assay.evals.checks import combined, counts, number, passages, python, similar, structured, text
from assay.evals.checks.base import Check, name_and_value
from assay.evals.folder import Folder

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_USUAL: tuple[type[Check], ...] = (
    text.Contains,
    text.NotContains,
    text.ContainsInAnyCase,
    text.ContainsAny,
    text.Markers,
    text.Equals,
    text.StartsWith,
    text.EndsWith,
    text.Regex,
    text.NotRegex,
    counts.MinWords,
    counts.MaxWords,
    structured.Json,
    structured.JsonSchema,
    structured.JsonField,
    structured.ToolCalled,
    number.Number,
    python.Python,
    text.LetterCase,
    counts.Sentences,
    counts.Paragraphs,
    counts.Bullets,
    counts.Occurrences,
    counts.MaxSeconds,
    combined.AllOf,
    combined.AnyOf,
    combined.Not,
    similar.Similar,
    passages.Retrieved,
)


def built_in() -> Iterator[type[Check]]:
    """Those of judges and agents come last, so that most suites never import them."""
    yield from _USUAL

    from assay.evals.checks import grounded, judge

    yield from (judge.Judge, judge.BetterThan, grounded.Grounded)

    from assay.evals.checks import agent

    yield from (agent.RouteCheck, agent.ToolsCalled, agent.ToolsNotCalled, agent.FilesChanged)
    yield from (agent.FilesUntouched, agent.NoWriteOutside, agent.NoCommandRun, agent.Denials)


def check_names() -> list[str]:
    return [*(str(kind.__struct_config__.tag) for kind in built_in()), *sorted(_installed())]


def check_kind(name: str, place: Place) -> type[Check]:
    if kind := _built_in_named(name):
        return kind
    if name not in _installed():
        raise place.error(f"Unknown check {name!r}. {likely_meant(name, check_names())}")
    return _load(_installed()[name], place)


def read_check(kind: type[Check], value: Any, place: Place, folder: Folder) -> Check:
    def read_part(item: Any, here: Place) -> Check:
        if isinstance(item, Check):
            return item
        name, value = name_and_value(item, here)
        return read_check(check_kind(name, here / name), value, here / name, folder)

    if issubclass(kind, combined.Combined):
        return kind.of(value, place, read_part)
    return kind.read(value, place, folder)


@cache
def _built_in_named(name: str) -> type[Check] | None:
    return next((kind for kind in built_in() if kind.__struct_config__.tag == name), None)


@cache
def _installed() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="assay.checks")}


def _load(entry: "EntryPoint", place: Place) -> type[Check]:
    try:
        kind = entry.load()
    except Exception as error:  # Importing a third party's module can raise anything.
        raise place.error(f"The check {entry.value} cannot be loaded: {error!r}") from None
    if not (isinstance(kind, type) and issubclass(kind, Check) and kind.__struct_config__.tag):
        raise place.error(f"{entry.value} must be a subclass of assay.Check with a `tag`.")
    return kind
