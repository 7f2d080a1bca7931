"""Checks on JSON answers and tool calls. Nothing is repaired first: a fenced answer is not JSON."""

from typing import Any, Self

from msgspec import UNSET, Struct

from assay.core.encoding import shorten
from assay.core.equivalence import comparable
from assay.core.files.bounded import PastLimit
from assay.core.files.json_paths import follow
from assay.core.files.place import Place
from assay.core.files.scalars import as_data, as_text, read_scalar
from assay.evals.checks.base import Answer, Check, read_phrase
from assay.evals.checks.differences import shown_value, value_difference
from assay.evals.folder import Folder
from assay.ledger.records import CheckResult, ToolCall
from assay.models.schemas import find_violation, parse_json, read_schema


def matches(expected: Any, actual: Any) -> bool:
    """Equality of JSON values. Expected text also matches what it spells: a CSV has only text."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and holds_all(expected, actual)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(matches, expected, actual))
    if isinstance(expected, str) and isinstance(actual, str):
        expected, actual = comparable(expected, actual)
    elif isinstance(expected, str):
        expected = as_data(read_scalar(expected))
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def holds_all(expected: dict[str, Any], actual: dict[str, Any]) -> bool:
    return all(key in actual and matches(value, actual[key]) for key, value in expected.items())


class _JsonCheck(Check, frozen=True):
    async def grade(self, answer: Answer) -> CheckResult:
        try:
            data = parse_json(answer.text)
        except ValueError as error:
            fenced = answer.text.lstrip().startswith("```")
            return self.verdict(False, "it is in a code fence" if fenced else str(error))
        try:
            flaw = self.flaw(data)
        except PastLimit as error:
            return self.undecided(f"The answer cannot be checked: {error}. Simplify the schema.")
        return self.verdict(flaw is None, flaw or "")

    def flaw(self, data: Any) -> str | None:
        return None


class Json(_JsonCheck, frozen=True, tag="json"):
    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if as_data(value) not in (True, None, "", "yes"):
            raise place.error("Write `json: true`. To check its shape too, use `json_schema`.")
        return cls()

    def expected(self) -> str:
        return "valid JSON"


class JsonSchema(_JsonCheck, frozen=True, tag="json_schema"):
    schema: dict[str, Any]

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        schema = as_data(folder.data(value, place))
        if not isinstance(schema, dict):
            raise place.error("Expected a JSON Schema, or {file: schema.json}.")
        with place.blamed_for(ValueError):
            schema = read_schema(schema)
        if "type" not in schema and schema.keys() & {"properties", "required"}:
            schema = schema | {"type": "object"}  # Else any list, number or text would fit.
        return cls(schema)

    def expected(self) -> str:
        return "JSON that fits the schema"

    def flaw(self, data: Any) -> str | None:
        return find_violation(self.schema, data)


class _WrittenField(Struct, forbid_unknown_fields=True):
    path: str | int
    equals: Any = UNSET


class JsonField(_JsonCheck, frozen=True, tag="json_field"):
    path: str
    equals: tuple[Any, ...]  # Empty when the field only has to be there.

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not isinstance(value, dict):
            return cls(read_phrase(value, place), ())
        written = place.read(value, _WrittenField)
        equals = () if written.equals is UNSET else (written.equals,)
        return cls(read_phrase(written.path, place), equals)

    def expected(self) -> str:
        if not self.equals:
            return f"JSON that has {self.path}"
        return f"JSON whose {self.path} is {shown_value(as_data(self.equals[0]))}"

    def flaw(self, data: Any) -> str | None:
        try:
            found = follow(data, self.path)
        except LookupError as error:
            return str(error)
        if self.equals and not matches(self.equals[0], found):
            return value_difference(self.equals[0], found, self.path, matches)
        return None


class _WrittenCall(Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] = {}


class ToolCalled(Check, frozen=True, tag="tool_called"):
    name: str
    arguments: dict[str, Any]  # The call may have more.

    @classmethod
    def read(cls, value: Any, place: Place, folder: Folder) -> Self:
        if not isinstance(value, dict):
            return cls(read_phrase(value, place), {})
        written = place.read(value, _WrittenCall)
        return cls(written.name, written.arguments)

    def expected(self) -> str:
        given = f" with {shorten(as_text(self.arguments))}" if self.arguments else ""
        return f"a call to {self.name}{given}"

    async def grade(self, answer: Answer) -> CheckResult:
        calls = answer.tool_calls
        made = ", ".join(shorten(str(call)) for call in calls)
        result = self.verdict(any(map(self._is_it, calls)), f"it called {made or 'no tool'}")
        given = (call.arguments for call in calls if call.name == self.name)
        if result.outcome == "fail" and isinstance(arguments := next(given, None), dict):
            named = {key: arguments[key] for key in self.arguments if key in arguments}
            result.reason += f"; {value_difference(self.arguments, named, 'arguments', matches)}"
        return result

    def _is_it(self, call: ToolCall) -> bool:
        is_whole = isinstance(call.arguments, dict)
        return call.name == self.name and is_whole and holds_all(self.arguments, call.arguments)
