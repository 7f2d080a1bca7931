"""The rows in a JSON or YAML file that is one mapping, in the layouts that programs write."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from assay.core.errors import likely_meant
from assay.core.files.formats.options import RowOptions, option_advice
from assay.core.files.names import headers_for
from assay.core.files.place import Place

# A mapping with one of these is a row, and its lists are the row's own.
_KEYS_OF_A_ROW = frozenset({"vars", "checks", "assert", "messages", "turns", "tools"})

Item = tuple[Place, Any]


def rows_in(
    document: dict[str, Any], place: Place, wanted: Collection[str], options: RowOptions
) -> Iterable[Item]:
    wanted = [name for name in wanted if name != "id"]
    top = Place(place.path)
    if options.key is not None:
        if not isinstance(rows := document.get(key := str(options.key)), list):
            others = [key for key, value in document.items() if isinstance(value, list)]
            raise place.error(f"There is no list under {key!r}. {likely_meant(key, others)}")
        return _listed(rows, top / key)
    if is_frame(document):
        return _from_columns(document, top)
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return _from_split(document, top)
    if document.keys() & _KEYS_OF_A_ROW:
        return [(place, document)]
    own = len(headers_for(wanted, document))
    lists = {
        key: len(headers_for(wanted, value[0]))
        for key, value in document.items()
        if value and isinstance(value, list) and isinstance(value[0], dict)
    }
    # A list whose rows have none of the columns may still hold cases in full.
    keys = [key for key, n in lists.items() if n and n >= own] or ([] if own else list(lists))
    if len(keys) > 1:
        raise place.error(
            f"The rows could be those under {keys[0]!r} or under {keys[1]!r}. Keep one list, or "
            f"name it: {option_advice(place.path, f'key: {keys[0]}')}."
        )
    if keys:
        return _listed(document[keys[0]], top / keys[0])
    return _without_a_list(document, place, wanted, has_columns=own > 0)


def is_frame(document: dict[str, Any]) -> bool:
    """As pandas writes one by default: each column maps the row numbers to its values."""
    return bool(document) and all(
        isinstance(column, dict) and column and all(map(str.isdigit, column))
        for column in document.values()
    )


def _without_a_list(
    document: dict[str, Any], place: Place, wanted: Collection[str], *, has_columns: bool
) -> Iterable[Item]:
    top, values = Place(place.path), list(document.values())
    if not values:
        return []
    if all(isinstance(value, list) for value in values):
        return _from_columns({key: dict(enumerate(v)) for key, v in document.items()}, top)
    if not all(isinstance(value, dict) and value.keys() != {"file"} for value in values):
        return [(place, document)]
    if all(map(str.isdigit, document)):
        return [(top / key, row) for key, row in document.items()]
    if has_columns:
        is_table = all(value.keys() == values[0].keys() for value in values)
        return _from_columns(document, top) if is_table else [(place, document)]
    if headers_for([*wanted, *_KEYS_OF_A_ROW], values[0]):
        return [(top / key, {"id": key} | row) for key, row in document.items()]
    raise place.error("These keys could name the rows or the columns. Write a list of rows.")


def _listed(rows: list[Any], place: Place) -> Iterator[Item]:
    return ((place / index, row) for index, row in enumerate(rows))


def _from_columns(columns: dict[str, dict[Any, Any]], place: Place) -> Iterator[Item]:
    first, *others = columns
    for name in others:
        if columns[name].keys() != columns[first].keys():
            raise place.error(f"The columns {first!r} and {name!r} do not have the same rows.")
    for label in columns[first]:
        yield place / first / label, {name: column[label] for name, column in columns.items()}


def _from_split(document: dict[str, Any], place: Place) -> Iterator[Item]:
    names = (place / "columns").read(document["columns"], list[str | int])
    for here, row in _listed((place / "data").read(document["data"], list[Any]), place / "data"):
        yield here, row if isinstance(row, dict) else named(row, names, here)


def named(row: Any, names: list[str | int], place: Place) -> dict[str, Any]:
    """A row that is a bare list, with the names of its columns."""
    if len(set(names)) < len(names):
        raise place.error("A column's name is repeated. Rename one.")
    if not isinstance(row, list) or len(row) != len(names):
        raise place.error(f"Expected a list of {len(names)} values, one for each column.")
    return dict(zip(map(str, names), row, strict=True))
