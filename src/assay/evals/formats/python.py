"""A suite that is written in Python."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from assay.core.errors import InputError
from assay.core.files.formats.frames import as_plain, rows_of
from assay.core.files.place import Place
from assay.evals.cases.keys import WrittenSuite, read_keys
from assay.evals.checks.base import Check
from assay.evals.formats.suite_file import build_suite
from assay.evals.suite import LoadedSuite
from assay.ledger.records import Tier
from assay.runtime.workers.local import LocalFunction


class SuiteKeys(TypedDict, total=False):
    """The keys of a suite file."""

    name: str
    description: str
    model: str
    models: Sequence[str]
    judge_model: str
    system: str | Mapping[str, Any]
    prompt: str | Mapping[str, Any]
    prompts: Mapping[str, Any]
    messages: Sequence[Any]
    turns: Sequence[Any]
    images: str | Sequence[str]
    tools: Sequence[Mapping[str, Any]] | Mapping[str, Any]
    manifest: Mapping[str, Any]
    settings: Mapping[str, Any]
    vars: Mapping[str, Any]
    target: Callable[..., Any] | Mapping[str, Any]
    workspace: str | os.PathLike[str]
    allow: Sequence[str]
    cases: Any  # An iterable of mappings, a pandas or Polars frame, or a file.
    checks: Sequence[str | Mapping[str, Any] | Callable[..., Any] | Check]
    classify: Mapping[str, Any]
    examples: Mapping[str, Any]  # Its `rows` may be a data frame.
    repeats: int
    min_pass_rate: float | str
    min_cases_passed: float | str
    budget: Mapping[str, int]
    tier: Tier
    tags: str | Sequence[str]
    profile: str
    tape: Literal["replay"]


class Suite:
    """Takes the keys of a suite file. Run it with `assay.run`.

    A check may be a callable of `(output, vars)`, and the target one of `(vars)`. Paths start
    from the working directory.
    """

    def __init__(self, **keys: Unpack[SuiteKeys]) -> None:
        self.name = str(keys.get("name") or "unnamed")
        self._functions: dict[int, LocalFunction] = {}
        self._names_for_vars: dict[str, Place] = {}
        self._place = Place(Path(f"Suite {self.name!r}".replace("/", " ").replace("\\", " ")))
        self._cases = _cases_of(keys.pop("cases", None))
        if isinstance(examples := keys.get("examples"), Mapping) and "rows" in examples:
            keys["examples"] = {**examples, "rows": _rows_at(examples["rows"], self._place)}
        self._keys = self._written({**keys, "name": self.name}, self._place)
        read_keys(self._keys, WrittenSuite, self._place)

    def __repr__(self) -> str:
        return f"<Suite {self.name}>"

    @property
    def has_callables(self) -> bool:
        return bool(self._functions)

    def load(self, project: Path) -> LoadedSuite:
        """Just as a file's keys are loaded."""
        cases = self._cases
        if not isinstance(cases, dict | str | int | float | None):
            place = self._place / "cases"
            rows = _rows_at(cases, place)
            if rows and isinstance(rows[0], Mapping):
                self._refuse_columns_as_parameters(rows[0])
            cases = (self._row(row, place / index) for index, row in enumerate(rows))
        suite = build_suite(self._keys | {"cases": cases}, self._place, project)
        suite.rules.path = ""
        return suite

    def _refuse_columns_as_parameters(self, row: Mapping[str, Any]) -> None:
        """`lambda output, city: output != city` would get all the variables, and always pass."""
        for name, place in self._names_for_vars.items():
            if name != "vars" and name in row:
                raise place.error(
                    f"The parameter `{name}` gets all of a case's variables, and not the one of "
                    f"that name. Call it `vars`, and read vars[{name!r}]."
                )

    def _row(self, row: Any, place: Place) -> Any:
        if not isinstance(row, Mapping) or not any(key in row for key in _MAY_HOLD_CODE):
            return row
        code = {
            key: value
            for key in _MAY_HOLD_CODE
            if callable(value := row.get(key)) or isinstance(value, list | tuple | Mapping)
        }
        return {**row, **self._written(code, place)}

    def _written(self, keys: Mapping[str, Any], place: Place) -> dict[str, Any]:
        if callable(target := keys.get("target")):
            keys = {**keys, "target": {"python": target}}
        plain = as_plain(keys)
        return {k: v if k == "vars" else self._value(v, place / k) for k, v in plain.items()}

    def _value(self, value: Any, place: Place) -> Any:
        if isinstance(value, dict):
            return {key: self._value(item, place / key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, place / index) for index, item in enumerate(value)]
        if isinstance(value, str | int | float | Check | None):
            return value
        if callable(value) and not isinstance(value, type) and _takes_code(place):
            if place.keys[-1] == "checks":
                raise place.error("`checks`: Expected a list, got a function.")
            if id(value) not in self._functions:
                self._functions[id(value)] = LocalFunction.of(value)
                if name := _parameter_for_vars(self._functions[id(value)], place):
                    self._names_for_vars[name] = place
            return self._functions[id(value)]
        raise place.error(
            f"This is a {type(value).__name__}. Give text, a number, a list or a mapping, as in "
            "a suite file. Only a check or a target can be a callable."
        )


_MAY_HOLD_CODE = ("checks", "target", "turns")


def _rows_at(source: Any, place: Place) -> list[Any]:
    with place.blamed_for(ValueError):
        return rows_of(source)


def _takes_code(place: Place) -> bool:
    names = [key for key in place.keys if isinstance(key, str)]
    return names[-1] in ("checks", "python", "function", "all_of", "any_of", "not")


def _parameter_for_vars(function: LocalFunction, place: Place) -> str | None:
    """Arguments go by position, so a check of `(vars, output)` would grade the wrong thing."""
    is_check = "checks" in place.keys
    ours = ("output", "vars") if is_check else ("vars",)
    try:
        signature = inspect.signature(function.handle.function)
    except ValueError:  # Some built-ins do not tell.
        return None
    try:
        given = signature.bind(*ours[: function.handle.arity]).arguments
    except TypeError:
        given = None
    if given is None or any(given.get(name, name) != name for name in ours):
        wanted = "A check takes (output) or (output, vars)" if is_check else "A target takes (vars)"
        raise place.error(f"{wanted}, and {function} takes {signature}.")
    return next((name for name, argument in given.items() if argument == "vars"), None)


def _cases_of(cases: Any) -> Any:
    if callable(cases):
        raise InputError("`cases` is a function. Give what it returns.")
    if isinstance(cases, os.PathLike):
        return os.fspath(cases)
    if isinstance(cases, Mapping):
        if "file" not in cases:
            raise InputError("`cases` is one mapping. Give a list of them, or a data frame.")
        return {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in cases.items()}
    # A generator would be empty the second time that the suite is run.
    return list(cases) if isinstance(cases, Iterator) else cases
