"""From an assertion that needs neither code nor a judge to its check."""

import re
from typing import Any

from assay.core.files.place import Place
from assay.evals.checks.base import Check
from assay.evals.checks.combined import Not
from assay.evals.checks.counts import MaxSeconds, Range
from assay.evals.checks.structured import Json, JsonSchema
from assay.evals.checks.text import read_wording
from assay.evals.formats.promptfoo.assertions import checks, forms
from assay.evals.formats.promptfoo.assertions.json_answers import read_draft_7
from assay.evals.formats.promptfoo.assertions.overlap import MEASURES, WordOverlap
from assay.evals.formats.promptfoo.assertions.sql import read_sql
from assay.evals.formats.promptfoo.assertions.tools import ToolCallF1, ValidCalls
from assay.evals.formats.promptfoo.code.engine import regex_finds
from assay.evals.formats.promptfoo.config import javascript
from assay.evals.formats.promptfoo.config.format import Assertion

PLAIN_TYPES = (
    *(f"{case}contains{count}" for case in ("", "i") for count in ("", "-any", "-all")),
    *(f"{verb}-{form}" for verb in ("is", "contains") for form in ("json", "xml", "html", "sql")),
    *("equals", "starts-with", "regex", "levenshtein", "word-count", "is-refusal", *MEASURES),
    *("latency", "cost", "finish-reason", "tool-call-f1", "is-valid-openai-tools-call"),
    *("is-valid-function-call", "is-valid-openai-function-call"),
)
_LEVENSHTEIN_EDITS = 5
_LIST_ITEM = re.compile(r'[\s,]*(?:"((?:\\["\\]|""|[^"])*+)"\s*(?:,|$)|([^\s,"][^,]*))')

Prices = tuple[float, float] | None


def plain_check(assertion: Assertion, value: Any, place: Place, prices: Prices = None) -> Check:
    kind, threshold = assertion.type.removeprefix("not-"), assertion.threshold
    negated = kind != assertion.type
    if kind in MEASURES:
        several = isinstance(value, list) and value and not kind.startswith("rouge")
        texts = tuple(one_text(item, place) for item in (value if several else [value]))
        return WordOverlap(
            kind, texts, MEASURES[kind][1] if threshold is None else threshold, negated
        )
    if kind == "tool-call-f1":
        return ToolCallF1(_phrases(value, place), 1 if threshold is None else threshold, negated)
    if kind == "regex":
        try:
            regex_finds(one_text(value, place), "")
        except (ValueError, TimeoutError) as error:
            return checks.Broken(f"the regex /{value}/", str(error))
    check: Check
    if kind in ("latency", "cost"):
        if threshold is None:
            raise place.error(f"`{kind}` needs a `threshold`.")
        check = checks.Cost(threshold, prices) if kind == "cost" else MaxSeconds(threshold / 1000)
    else:
        check = _of_form(kind, value, place) or _of_text(kind, assertion, value, place)
    return Not((check,)) if negated else check


def _of_form(kind: str, value: Any, place: Place) -> Check | None:
    match kind:
        case "is-json":
            return JsonSchema(schema) if (schema := read_draft_7(value, place)) else Json()
        case "contains-json":
            return checks.ContainsJson(read_draft_7(value, place))
        case "is-xml" | "contains-xml":
            value = value.get("requiredElements") if isinstance(value, dict) else value
            return forms.Xml(kind == "is-xml", _phrases(value, place) if value else ())
        case "is-html" | "contains-html":
            return forms.Html(kind == "is-html")
        case "is-sql" | "contains-sql":
            return read_sql(value, place, whole=kind == "is-sql")
        case "is-refusal":
            return forms.IsRefusal()
    return ValidCalls("function" in kind) if kind.startswith("is-valid") else None


def _of_text(kind: str, assertion: Assertion, value: Any, place: Place) -> Check:
    match kind:
        case "equals" if isinstance(value, list | dict):
            return checks.EqualsJson(value)
        case "equals" if form := assertion.normalize_unicode:
            return checks.EqualsNormalized(one_text(value, place), "NFC" if form is True else form)
        case "equals":
            return checks.EqualsAssertion("" if value == "" else one_text(value, place))
        case "starts-with":
            return checks.StartsWithAssertion(one_text(value, place))
        case "regex":
            return checks.RegexAssertion(one_text(value, place))
        case "levenshtein":
            limit = _LEVENSHTEIN_EDITS if assertion.threshold is None else assertion.threshold
            return checks.Levenshtein(one_text(value, place), limit)
        case "word-count":
            return checks.WordCount(Range.read(value, place))
        case "finish-reason":
            return checks.FinishReason(one_text(value, place))
    phrases = _phrases(value, place) if "-" in kind else (one_text(value, place),)
    return checks.ContainsAssertion(
        phrases, needs_all=kind.endswith("-all"), any_case=kind[0] == "i"
    )


def one_text(value: Any, place: Place) -> str:
    if isinstance(value, list | dict):
        raise place.error("This assertion takes one text as its `value`.")
    return read_wording(javascript.text(value), place)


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
    return tuple(one_text(item, place) for item in value)
