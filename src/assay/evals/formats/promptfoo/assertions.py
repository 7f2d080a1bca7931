"""From a test's assertions to checks."""

import re
from dataclasses import dataclass, field
from typing import Any

from assay.core.files.place import Place
from assay.core.templates.rendering import strings_in
from assay.evals.checks.base import Check
from assay.evals.checks.catalogue import check_kind
from assay.evals.checks.combined import Not
from assay.evals.checks.counts import MaxSeconds, Range
from assay.evals.checks.structured import Json, JsonSchema
from assay.evals.checks.text import read_wording
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import checks, javascript, nunjucks
from assay.evals.formats.promptfoo.format import NO_CODE_IN_DATA, Assertion, read, unsupported
from assay.evals.formats.promptfoo.json_answers import read_draft_7
from assay.evals.formats.promptfoo.python import PythonAssertion, read_code
from assay.evals.formats.promptfoo.regexes import compile_pattern
from assay.evals.formats.promptfoo.sources import inlined, is_file, listed

_CONTAINS = [f"{case}contains{count}" for case in ("", "i") for count in ("", "-any", "-all")]
TYPES = (
    *_CONTAINS,
    *("equals", "starts-with", "regex", "is-json", "contains-json", "levenshtein", "word-count"),
    *("latency", "finish-reason", "python", "llm-rubric"),
)
_SET = "assert-set"
_KEYS_OF_SOME_TYPES = {
    "threshold": ("levenshtein", "latency", "python", _SET),
    "config": ("python",),
    "provider": ("llm-rubric",),
    "parts": (_SET,),
}
_TEMPLATE = "#/assertionTemplates/"
_LEVENSHTEIN_EDITS = 5
_LIST_ITEM = re.compile(r'[\s,]*(?:"((?:\\["\\]|""|[^"])*+)"\s*(?:,|$)|([^\s,"][^,]*))')

Written = tuple[Any, Place, Folder]  # An assertion, and the folder for the files that it names.


@dataclass(kw_only=True)
class AssertionReader:
    """Reads the assertions of one case."""

    scope: nunjucks.Scope
    context: dict[str, Any]
    prompts: dict[str, str]
    templates: dict[str, Any]
    from_data: set[str]  # The variables that a file brought.
    place: Place  # The config's.
    folder: Folder  # The config's.
    graders: list[tuple[Any, Place]] = field(default_factory=list)  # One for each `llm-rubric`.

    def read(self, written: list[Written], threshold: float | None) -> tuple[Check, ...]:
        if not written:
            return ()
        group = self._group(written, threshold, nested=False)
        is_plain = threshold is None and all(weight == 1 for weight in group.weights)
        return group.checks if is_plain else (group,)

    def _group(
        self, written: list[Written], threshold: float | None, *, nested: bool
    ) -> checks.Weighted:
        parts, weights = [], []
        for item, here, folder in written:
            assertion, place = self._entry(item, here)
            if place.keys[:1] == ("assertionTemplates",) and place.path == self.place.path:
                folder = self.folder
            if assertion.type != _SET:
                parts.append(self._check(assertion, place, folder))
            elif nested or not assertion.parts:
                raise place.error(f"An `{_SET}` lists assertions, and no set, under `assert`.")
            else:
                inner = [(*part, folder) for part in listed(assertion.parts, place / "assert")]
                parts.append(self._group(inner, assertion.threshold, nested=True))
            weights.append(assertion.weight)
        return checks.Weighted(tuple(parts), tuple(weights), threshold)

    def _entry(self, item: Any, place: Place) -> tuple[Assertion, Place]:
        if isinstance(item, dict) and item.keys() == {"$ref"}:
            name = str(item["$ref"]).removeprefix(_TEMPLATE)
            if name not in self.templates:
                raise unsupported("$ref", place, f"It can point only to {_TEMPLATE}NAME.")
            item, place = self.templates[name], self.place / "assertionTemplates" / name
        kind = str(item.get("type", _SET)) if isinstance(item, dict) else _SET
        if kind != _SET and kind.removeprefix("not-") not in TYPES:
            raise unsupported(kind, place / "type", choices=TYPES)
        assertion = read(item, Assertion, place)
        for name, kinds in _KEYS_OF_SOME_TYPES.items():
            if getattr(assertion, name) is not None and kind.removeprefix("not-") not in kinds:
                key = "assert" if name == "parts" else name
                raise unsupported(key, place / key, f"Remove it from this `{kind}`.")
        return assertion, place

    def _check(self, assertion: Assertion, place: Place, folder: Folder) -> Check:
        kind = assertion.type.removeprefix("not-")
        negated, here = kind != assertion.type, place / "value"
        if kind == "python":
            code = self._code(_text(assertion.value, here), here, folder)
            context = self.context | ({"config": assertion.config} if assertion.config else {})
            function, code = read_code(code, here, folder)
            return PythonAssertion(
                function, code, assertion.threshold, negated, context, self.prompts
            )
        self._refuse_idle_cells(assertion, here)
        value = self._value(assertion.value, here, folder)
        if kind == "llm-rubric":
            self.graders.append((assertion.provider, place / "provider"))
            check = check_kind("judge", place).read(_text(value, here), here, folder)
        else:
            check = _deterministic(kind, value, assertion.threshold, here)
        return Not((check,)) if negated else check

    def _refuse_idle_cells(self, assertion: Assertion, place: Place) -> None:
        """promptfoo would pass nearly every answer, and its verdicts are not ours to change."""
        is_pattern = assertion.type.endswith("regex")
        is_ban = assertion.type.startswith(("not-contains", "not-icontains", "not-regex"))
        for text in strings_in(assertion.value) if is_pattern or is_ban else ():
            for name in () if "{%" in text else nunjucks.SLOT.findall(text):
                cell = self.scope.get(name, name)
                if is_pattern and (cell is None or not str(cell).strip()):
                    raise place.error(f"The variable {name!r} leaves a gap in this pattern.")
                if is_ban and name in self.from_data and str(cell) != str(cell).strip():
                    raise place.error(f"Remove the space around {cell!r}, or this ban misses it.")

    def _code(self, written: str, place: Place, folder: Folder) -> str:
        if folder.confined:
            raise place.error(NO_CODE_IN_DATA)
        if is_file(written):
            return written
        for name in sorted(nunjucks.words_in_tags(written) & self.from_data):
            if not re.fullmatch(
                r"-?[0-9]+(\.[0-9]+)?", javascript.stringify(self.scope[name]).strip('"')
            ):
                raise place.error(
                    f"This would run the variable {name!r}, which comes from a file, as Python. "
                    f"Read it as context['vars'][{name!r}]."
                )
        return nunjucks.render(written, self.scope, place)

    def _value(self, value: Any, place: Place, folder: Folder) -> Any:
        """Texts are rendered, alone or in a list. Those in a mapping or a file are not."""
        if isinstance(value, list):
            return [self._value(v, place, folder) if isinstance(v, str) else v for v in value]
        if is_file(value):
            return inlined(value, place, folder)[0]
        if isinstance(value, str) and value.startswith("package:"):
            raise unsupported("package:", place)
        return nunjucks.render(value, self.scope, place) if isinstance(value, str) else value


def _deterministic(kind: str, value: Any, threshold: float | None, place: Place) -> Check:
    match kind:
        case "equals" if isinstance(value, list | dict):
            return checks.EqualsJson(value)
        case "equals":
            return checks.EqualsAssertion("" if value == "" else _text(value, place))
        case "starts-with":
            return checks.StartsWithAssertion(_text(value, place))
        case "regex":
            return checks.RegexAssertion(_pattern(_text(value, place), place))
        case "is-json":
            return JsonSchema(schema) if (schema := read_draft_7(value, place)) else Json()
        case "contains-json":
            return checks.ContainsJson(read_draft_7(value, place))
        case "levenshtein":
            limit = _LEVENSHTEIN_EDITS if threshold is None else threshold
            return checks.Levenshtein(_text(value, place), limit)
        case "word-count":
            return checks.WordCount(Range.read(value, place))
        case "finish-reason":
            return checks.FinishReason(_text(value, place))
        case "latency" if threshold is None:
            raise place.error("`latency` needs a `threshold`, in milliseconds.")
        case "latency":
            return MaxSeconds((threshold or 0) / 1000)
    phrases = _phrases(value, place) if "-" in kind else (_text(value, place),)
    return checks.ContainsAssertion(
        phrases, needs_all=kind.endswith("-all"), any_case=kind[0] == "i"
    )


def _text(value: Any, place: Place) -> str:
    if isinstance(value, list | dict):
        raise place.error("This assertion takes one text as its `value`.")
    return read_wording(javascript.text(value), place)


def _pattern(pattern: str, place: Place) -> str:
    try:
        compile_pattern(pattern)
    except ValueError as error:
        raise place.error(f"/{pattern}/ cannot be read as a JavaScript regex: {error}.") from None
    return pattern


def _phrases(value: Any, place: Place) -> tuple[str, ...]:
    """A list; or text with commas between its items, which may be in quotes."""
    if isinstance(value, str):
        rest, value = value, []
        while found := _LIST_ITEM.match(rest):
            in_quotes, bare = found.groups()
            value.append(bare.strip() if bare else re.sub(r'\\(["\\])|"(")', r"\1\2", in_quotes))
            rest = rest[found.end() :]
        if rest.replace(",", "").strip():
            raise place.error("A quoted item must be closed, with a comma after it.")
    if not isinstance(value, list) or not value:
        raise place.error("This assertion takes a list of texts as its `value`.")
    return tuple(_text(item, place) for item in value)
