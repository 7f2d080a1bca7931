"""A case's variables put into its checks, so that no cell leaves a check unable to fail."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from assay.core.files.names import fold_name
from assay.core.files.nesting import map_leaves
from assay.core.files.rows import is_table
from assay.core.templates.errors import TemplateError
from assay.core.templates.rendering import Variables, fill, names_in, strings_in
from assay.evals.cases.case import Case, CheckTemplate

_COMBINED = ("all_of", "any_of", "not")
_BANS = ("not", "not_contains", "not_regex", "occurrences", "files_untouched", "tools_not_called")
# Here a blank is a value like any other, which an answer can lack.
_TAKE_BLANKS = ("equals", "arguments", "json_schema")
_MARK = "\U000f0000"
_EXPECTED = re.compile(
    r"(?:\w*_|ground)?(?:expected\w*|expectations?|expect|gold(?:en)?|ideal|truth|correct)"
    r"(?:_?(?:answer|output|label|response|value|\d+)s?)?"
)
_LIKELY_EXPECTED = re.compile(
    r"(?:(?:right|true|reference|target|final)_?)?"
    r"(?:answer|label|reference|target|solution|output|result|response|completion)s?|want(?:ed)?"
)


class _Blank(str):
    """Empty to a template's conditions, but leaves a mark where it is printed."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __len__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return other in ("", None)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def strip(self, chars: str | None = None) -> str:
        return self


def filled(check: CheckTemplate, case: Case, variables: Variables) -> Any:
    """The check's value for one case. Raises TemplateError."""
    name = str(check.kind.__struct_config__.tag)
    return fill_value(name, check.value, variables, is_table(case.place.path))


def fill_value(name: str, value: Any, variables: Variables, trim: bool = False) -> Any:
    trim = trim or name in _BANS
    if name in _COMBINED and isinstance(value, list):
        return [fill_value(name, item, variables, trim) for item in value]
    if isinstance(value, dict) and name not in _TAKE_BLANKS:
        return {key: fill_value(key, item, variables, trim) for key, item in value.items()}
    if trim:
        variables = {key: _trimmed(item) for key, item in variables.items()}
    result = fill(value, variables)
    if name not in _TAKE_BLANKS and any(map(_has_blank, variables.values())):
        _refuse_printed_blanks(value, variables)
    return result


def _trimmed(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_trimmed, value)]
    return value.strip() if type(value) is str else value


def _has_blank(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_blank, value.values() if isinstance(value, dict) else value))
    return value is None or (isinstance(value, str) and not value.strip())


def _marked(value: Any) -> Any:
    return _Blank(_MARK) if _has_blank(value) else value


def _refuse_printed_blanks(value: Any, variables: Variables) -> None:
    for name in sorted(names_in(value)):
        texts: list[str] = []
        if _has_blank(variables.get(name, name)):
            with suppress(TemplateError):  # It rendered without the mark, so this is no mistake.
                texts = strings_in(
                    fill(value, {**variables, name: map_leaves(_marked, variables[name])})
                )
        if any(_MARK in text for text in texts):
            raise TemplateError(
                f"The variable {name!r} is empty or has an empty part, so this check would not "
                f"test what was meant. Fill it in, or write {{% if {name} %}} around its part."
            )


def require_use_of_expectations(case: Case, shared: Variables) -> None:
    """For a case with no check. `shared` are its suite's variables, which expect nothing."""
    # A program is given all variables, and may well take a `label` as its input.
    only_if_sure = case.target is not None and not case.prompts
    suspects = {name for name in case.variables if is_expectation(name, only_if_sure)}
    if suspects and (unused := suspects - shared.keys() - case.variables_used()):
        name = min(unused)
        raise case.place.error(
            f"Nothing uses {name!r}, and the case {case.id!r} has no check, so any answer would "
            f'pass. Add one, like `checks: [{{icontains: "{{{{ {name} }}}}"}}]`.'
        )


@lru_cache(maxsize=1024)
def is_expectation(name: str, only_if_sure: bool = True) -> bool:
    name = fold_name(name)
    return bool(
        _EXPECTED.fullmatch(name) or (not only_if_sure and _LIKELY_EXPECTED.fullmatch(name))
    )
