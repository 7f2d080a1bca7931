"""What each check and target takes, for the suite's JSON Schema.

Where a reader has a record, the keys come from it. A check that is not listed takes any value.
"""

from assay.evals.checks import counts, number, passages, python, similar, structured
from assay.evals.formats.schema.parts import (
    FILE,
    TEMPLATE,
    TEXT,
    Schema,
    either,
    list_of,
    record,
    ref,
    with_templates,
)
from assay.evals.targets import command, http
from assay.evals.targets import python as python_target

_PHRASE = TEXT | {"minLength": 1}
_NUMBER = either({"type": "number"}, {"type": "string", "pattern": r"^ *[-+]?\.?[0-9]"}, TEMPLATE)
_COUNT = either(
    {"type": "integer", "minimum": 0}, {"type": "string", "pattern": "^[0-9]+$"}, TEMPLATE
)
_RANGE: Schema = with_templates(record(counts.Range)) | {"minProperties": 1}
_FUNCTION = {"type": "string", "pattern": r"\.py:\w+$"}
_OCCURRENCES = _RANGE | {
    "properties": {"word": _PHRASE, "count": _COUNT, **_RANGE["properties"]},
    "required": ["word"],
    "minProperties": 2,
}

CHECK_VALUES: dict[str, Schema] = {
    **dict.fromkeys(
        ("contains", "not_contains", "icontains", "equals", "starts_with", "ends_with"),
        either(_PHRASE, FILE),
    ),
    **dict.fromkeys(("contains_any", "markers"), either(list_of(_PHRASE, 1), TEMPLATE)),
    **dict.fromkeys(("regex", "not_regex"), _PHRASE),
    **dict.fromkeys(("min_words", "max_words"), _COUNT),
    **dict.fromkeys(("sentences", "paragraphs", "bullets", "denials"), either(_COUNT, _RANGE)),
    **dict.fromkeys(("all_of", "any_of"), either(list_of(ref("check"), 1), TEMPLATE)),
    "not": either(ref("check"), TEMPLATE),
    "json": {"enum": [True, None, "", "yes"]},
    "json_schema": either({"type": "object"}, TEMPLATE),
    "json_field": either(_PHRASE, record(structured._WrittenField)),
    "tool_called": either(_PHRASE, with_templates(record(structured._WrittenCall))),
    "number": either(_NUMBER, record(number._Written, value=_NUMBER, tolerance=_NUMBER)),
    "python": either(
        _FUNCTION, TEMPLATE, with_templates(record(python._Written, function={"type": "string"}))
    ),
    "letter_case": either({"enum": ["lower", "upper", "title"]}, TEMPLATE),
    "occurrences": either(_OCCURRENCES, TEMPLATE),
    "max_seconds": _NUMBER,
    "similar": either(_PHRASE, with_templates(record(similar._Written))),
    "judge": either(_PHRASE, {"type": ["array", "object"]}),
    "better_than": either(_PHRASE, {"type": "object"}),
    "grounded": either(_PHRASE, {"type": ["array", "object"]}),
    "retrieved": either(_PHRASE, list_of(_PHRASE, 1), with_templates(record(passages._Written))),
    "route": _PHRASE,
    **dict.fromkeys(("tools_called", "tools_not_called"), either(_PHRASE, list_of(_PHRASE, 1))),
}


def check_value(name: str) -> Schema:
    return CHECK_VALUES.get(name, {})


def target_of() -> Schema:
    return either(
        record(python_target._Written, python=_FUNCTION),
        record(command._Written),
        record(http._Written),
        {"type": "object", "properties": {"recipe": {}}, "required": ["recipe"]},
    )
