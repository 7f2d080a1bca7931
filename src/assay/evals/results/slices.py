"""`--by VARIABLE`: which cases have each value of a variable."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from assay.core.errors import InputError, likely_meant
from assay.core.files.names import headers_for
from assay.core.files.scalars import as_text
from assay.ledger.facts import Facts

MOST_SLICES = 1000

By = str | Sequence[str]
SLICED_BY = Facts("sliced by", tuple[str, ...])  # By the run's name: its `--by`, for its page.


def variables_in(by: By | None) -> tuple[str, ...]:
    return (by,) if isinstance(by, str) else tuple(dict.fromkeys(by or ()))


def positions_by_value(
    variable: str, rows: Iterable[tuple[int, dict[str, Any]]]
) -> "dict[str | None, array[int]]":
    """`rows` hold each case's position and variables. None stands for a missing or empty value."""
    found: dict[str | None, array[int]] = {}
    spelled: dict[tuple[str, ...], list[str]] = {}  # A column answers to its name as in a template.
    for position, variables in rows:
        if (names := tuple(variables)) not in spelled:
            spelled[names] = headers_for([variable], names).get(variable, [])
        value = variables[spelled[names][0]] if spelled[names] else None
        text = None if value is None else as_text(value).strip() or None
        found.setdefault(text, array("I")).append(position)
        if len(found) > MOST_SLICES:
            raise InputError(
                f"The variable {variable!r} has over {MOST_SLICES:,} values, too many to give "
                "figures for each. Choose one that sorts the cases into groups."
            )
    if found and not any(spelled.values()):
        known = list(dict.fromkeys(name for names in spelled for name in names))
        advice = likely_meant(variable, known) if known else _NO_VARIABLES
        raise InputError(f"No case has the variable {variable!r}. {advice}")
    return dict(sorted(found.items(), key=lambda item: _order(item[0])))


_NO_VARIABLES = "These cases have none, or they were pruned, or an earlier Assay did not keep them."


def _order(value: str | None) -> tuple[int, float, str]:
    """Numbers by size, then texts, then no value."""
    if value is None:
        return 2, 0, ""
    if value.removeprefix("-").replace(".", "", 1).isdecimal():
        return 0, float(value), value
    return 1, 0, value.casefold()
