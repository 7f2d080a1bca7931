"""The suite format as a JSON Schema, for editors. Its keys are those of the loader's records."""

from assay.evals.cases.classify import WrittenClassify
from assay.evals.cases.keys import (
    WrittenBudget,
    WrittenCase,
    WrittenManifest,
    WrittenSuite,
    WrittenTool,
    WrittenTurn,
)
from assay.evals.cases.prompts import ROLES
from assay.evals.cases.reading import WrittenRows
from assay.evals.checks.catalogue import check_names
from assay.evals.examples.reading import WrittenExamples
from assay.evals.formats.schema.descriptions import CHECKS, KEYS
from assay.evals.formats.schema.parts import (
    FILE,
    TEMPLATE,
    TEXT,
    TEXT_OR_FILE,
    Schema,
    either,
    list_of,
    record,
    ref,
)
from assay.evals.formats.schema.values import check_value, target_of
from assay.models.schemas import violation
from assay.models.settings import Settings

_SHARE = either(
    {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    {"type": "string", "pattern": r"^ *[0-9.]+(%|/[0-9]+)? *$"},
)
_CHECKS = list_of(ref("check"))

# For the keys that a record leaves open, because their own reader takes several forms.
_FORMS = {
    "settings": ref("settings"),
    "min_pass_rate": _SHARE,
    "system": TEXT_OR_FILE,
    "prompt": TEXT_OR_FILE,
    "prompts": {"type": "object", "additionalProperties": either(TEXT_OR_FILE, ref("messages"))},
    "messages": either(ref("messages"), FILE, TEMPLATE),
    "turns": list_of(either(TEXT, record(WrittenTurn, user=TEXT_OR_FILE, checks=_CHECKS)), 1),
    "tools": either(list_of(record(WrittenTool)), FILE, TEMPLATE),
    "manifest": record(WrittenManifest),
    "target": ref("target"),
    "checks": _CHECKS,
}


def suite_schema() -> Schema:
    """In draft 7, which editors know best. It includes the checks of installed packages."""
    suite = record(
        WrittenSuite,
        **_FORMS,
        min_cases_passed=_SHARE,
        budget=record(WrittenBudget),
        classify=record(
            WrittenClassify,
            labels=either(list_of(TEXT, 2), {"type": "object"}),
            **{key: _SHARE for key in WrittenClassify.__struct_fields__ if key.startswith("min_")},
        ),
        examples=record(WrittenExamples, rows=list_of({"type": "object"}, 1), prompt=TEXT_OR_FILE),
        cases=either(
            list_of(ref("case"), 1), {"type": "string", "minLength": 1}, record(WrittenRows)
        ),
    )
    settings = record(
        Settings,
        stop=either(TEXT, list_of(TEXT)),
        timeout=either({"type": "number", "exclusiveMinimum": 0}, {"type": "string"}),
    )
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Assay suite",
        **_described(suite, KEYS),
        "required": ["cases"],
        "definitions": {
            "case": _described(record(WrittenCase, **_FORMS), KEYS),
            "settings": settings,
            "messages": list_of(_message(), 1),
            "target": target_of(),
            "check": _check(),
        },
    }


def _described(schema: Schema, descriptions: dict[str, str]) -> Schema:
    def described(key: str, value: Schema) -> Schema:
        if "$ref" in value:  # Draft 7 skips what is beside one.
            value = {"allOf": [value]}
        return {"description": descriptions[key], **value} if key in descriptions else value

    return schema | {"properties": {k: described(k, v) for k, v in schema["properties"].items()}}


def _one_key_of(values: dict[str, Schema]) -> Schema:
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": values, "minProperties": 1, "maxProperties": 1}


def _message() -> Schema:
    in_full = _one_key_of({"role": {"enum": list(ROLES)}, "content": TEXT_OR_FILE})
    in_full |= {"minProperties": 2, "maxProperties": 2}
    return either(_one_key_of(dict.fromkeys(ROLES, TEXT_OR_FILE)), in_full, TEMPLATE)


def _check() -> Schema:
    values = {name: check_value(name) for name in check_names()}
    # A bare name stands for the empty value.
    bare = [
        name
        for name, value in values.items()
        if violation({**value, "definitions": {"check": False}}, "") is None
    ]
    return either(_described(_one_key_of(values), CHECKS), {"enum": bare})
