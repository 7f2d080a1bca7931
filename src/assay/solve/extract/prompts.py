"""The two ways of asking. Both begin alike, so that the server reads a document once."""

from collections.abc import Sequence
from typing import Any

from assay.models.schemas import closed_object
from assay.solve.extract.fields import Field

INSTRUCTIONS = (
    "You copy values from a document, exactly as they are written. Copy all of a value, even if it "
    "runs over several lines, and nothing that stands beside it. Give null for what the document "
    "does not state."
)
FIRST_QUESTION = "Copy the fields."
# It shows a small model where values end, and JSON that spends no tokens on layout.
EXAMPLE = (
    f"""Fields:
- sender: The organisation that wrote
- office: Where it is
- visit (a date): The day of the visit
- doctor: Who will see the patient
- fee (a number): What the visit costs

<document>
NORTHGATE EYE AND
HEARING CLINIC LTD
(40213-C)
Unit 4, Mill Lane,
Leeds LS2 7EY
Tel 0113 496 0000
Your visit: 14/05/2021 09:30
Deposit  EUR 20.00
Fee  EUR 85.00
</document>

{FIRST_QUESTION}""",
    '{"sender":"NORTHGATE EYE AND HEARING CLINIC LTD","office":"Unit 4, Mill Lane, Leeds LS2 7EY",'
    '"visit":"14/05/2021","doctor":null,"fee":"85.00"}',
)
_NOTES = {"date": "a date", "number": "a number", "integer": "a whole number", "array": "a list"}
_LINE = {"type": ["string", "null"], "maxLength": 500}
_MOST_REPEATS = 1500  # More would overflow the grammar that llama.cpp makes of a schema.


def prompt(fields: Sequence[Field], text: str, question: str) -> str:
    listed = []
    for field in fields:
        listed += [
            f"- {_described(field)}",
            *(f"  - {_described(c)}" for c in field.columns if c.name),
        ]
    return "\n".join(["Fields:", *listed, "", "<document>", text, "</document>", "", question])


def _described(field: Field) -> str:
    note = f" ({_NOTES[field.kind]})" if field.kind in _NOTES else ""
    return f"{field.name}{note}: {field.description}".removesuffix(": ")


def second_question(field: Field) -> str:
    meant = f"{field.name} ({field.description})" if field.description else field.name
    if field.columns:
        return f"Copy only {meant}. Go through the document line by line, and leave no item out."
    if names_its_line(field):
        return f"Which line states the {meant}? Copy that line, and then the value alone."
    return f"What is the {meant}? Give that alone, or null."


def names_its_line(field: Field) -> bool:
    """A short value may stand in many places."""
    return field.kind in ("number", "integer", "date") or any("date" in own for own in field.labels)


def first_schema(fields: Sequence[Field]) -> dict[str, Any]:
    return closed_object({field.name: _answer(field) for field in fields})


def second_schema(field: Field) -> dict[str, Any]:
    return closed_object(
        ({"line": _LINE} if names_its_line(field) else {}) | {"value": _answer(field)}
    )


def _answer(field: Field) -> dict[str, Any]:
    """Looser than the user's schema, which would force a value where there is none."""
    if field.columns:
        first = field.columns[0]
        item = first_schema(field.columns) if first.name else _answer(first)
        return {"type": ["array", "null"], "items": item}
    if field.kind in ("number", "integer"):
        return {"type": ["number", "string", "null"]}
    limit = {"maxLength": field.longest} if field.longest <= _MOST_REPEATS else {}
    return {"type": ["string", "null"], **limit}
