"""Tests from a table: a column for each variable, and `__expected` for assertions."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from assay.core.files.formats.delimited import encoding_of
from assay.core.files.names import fold_name
from assay.core.files.place import Place
from assay.core.files.rows import read_rows
from assay.core.files.text import format_of, open_text
from assay.evals.formats.promptfoo.assertions.reading import REFUSED_TYPES, TYPES
from assay.evals.formats.promptfoo.config.format import code_in_data, unsupported

_SHORT_FORMS = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_CELL = re.compile(r"(not-)?([a-z0-9-]+)(?:\(([0-9]+(?:\.[0-9]+)?)\))?(?::(.*))?", re.DOTALL)
_THRESHOLD_COLUMN = re.compile(r"__config:__expected([0-9]{0,3}):threshold")
_THRESHOLD_IN_A_CELL = 0.75  # promptfoo's for every type, whatever its unit.
_WITH_A_THRESHOLD = (
    *("latency", "levenshtein", "cost", "similar", "rouge-n"),
    *("context-faithfulness", "context-recall", "context-relevance"),
)
_CHARACTERS_SEARCHED_FOR_HEADER = 64_000


def read_table(path: Path, names: Collection[str]) -> Iterator[tuple[dict[str, Any], Place]]:
    """Each row as a test. A column takes the spelling that it has in `names`, or else its own."""
    spelling = _spellings(path) | {fold_name(name): name for name in names}
    for place, row in read_rows(path, [*names, "__expected", "__expected1"]):
        yield _test(row, spelling, place), place


def _spellings(path: Path) -> dict[str, str]:
    """Rows come with their columns' names folded, but Python assertions use them as typed."""
    if format_of(path) not in (".csv", ".tsv"):
        return {}
    with open_text(path, encoding_of(path)) as file:
        cells = re.split(r'[,;\t\n"]', file.read(_CHARACTERS_SEARCHED_FOR_HEADER))
    return {fold_name(cell): cell.strip() for cell in reversed(cells)}


def _test(row: dict[str, str], spelling: dict[str, str], place: Place) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "assert": [], "options": {}, "metadata": {}}
    thresholds: dict[int, str] = {}
    for column, cell in row.items():
        name = spelling.get(column, column)
        if column.startswith("__expected"):
            test["assert"] += [_assertion(cell.strip(), place)] if cell.strip() else []
        elif column in ("__prefix", "__suffix"):
            test["options"][column[2:]] = cell
        elif column in ("__description", "__threshold"):
            test[column[2:]] = cell.strip()
        elif column.startswith("__metadata:"):
            test["metadata"] |= _metadata(name.partition(":")[2], cell)
        elif found := _THRESHOLD_COLUMN.fullmatch(column):
            thresholds[int(found[1] or 1)] = cell.strip()
        elif column.startswith(("__", "_expected")) and column != "__metric":
            raise unsupported(name, place, "Assertions go in columns named like __expected2.")
        elif column != "__metric":
            test["vars"][name] = cell
    for number, assertion in enumerate(test["assert"], 1):
        assertion["threshold"] = thresholds.get(number) or assertion.get("threshold")
        assertion["metric"] = row.get("__metric")
    return test


def _metadata(key: str, cell: str) -> dict[str, Any]:
    if not cell.strip():
        return {}
    if not key.endswith("[]"):
        return {key: cell}
    return {key[:-2]: [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", cell)]}


def _assertion(cell: str, place: Place) -> dict[str, Any]:
    if re.match(r"file://.*\.(py|[cm]?[jt]s)(:|$)", cell):
        raise code_in_data("Python" if ".py" in cell else "JavaScript", place)
    if found := _CELL.fullmatch(cell):
        negation, kind, threshold, value = found.groups()
        if value is not None and not negation:
            kind = _SHORT_FORMS.get(kind, kind)
        if kind in TYPES or kind in REFUSED_TYPES:
            if kind in _WITH_A_THRESHOLD:
                threshold = threshold or (0.8 if kind == "similar" else _THRESHOLD_IN_A_CELL)
            kind = (negation or "") + kind
            return {"type": kind, "value": value and value.strip(), "threshold": threshold}
    return {"type": "equals", "value": cell}  # Any other text is the answer that is expected.
