"""From the readings of a document to its proven values, its doubts and what to ask again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from msgspec import structs

from assay.core.encoding import shorten
from assay.solve.extract.fields import Field
from assay.solve.extract.locating import Reading, bare, unfit
from assay.solve.extract.rules import Rule

ABSENT = "It is not in the document."
_SURE = 0.9
_MOST_COMBINED = 8  # Fields with two answers, in one rule.


@dataclass
class Answers:
    """What one part of a document gave for one field."""

    part: int
    first: Reading
    second: Reading | None


@dataclass
class FieldOutcome:
    reading: Reading = field(default_factory=Reading)
    by: list[str] = field(default_factory=list)  # What proves it. With none, it is not proven.
    why: str = ABSENT
    candidates: list[Reading] = field(default_factory=list)
    ask_again: list[int] = field(default_factory=list)  # Parts.


def decide(
    fields: Sequence[Field], rules: Sequence[Rule], answers: Mapping[str, list[Answers]]
) -> dict[str, FieldOutcome]:
    findings = {}
    for each in fields:
        parts = [
            _of_part(each, one, is_whole=len(answers[each.name]) == 1) for one in answers[each.name]
        ]
        findings[each.name] = _joined(each, parts) if each.columns else _chosen(parts)
    for rule in rules:
        _vouch(rule, findings)
    # Only now, so that the order of the rules decides nothing.
    for rule, names in [(rule, _suspects(rule, findings)) for rule in rules]:
        for name in names:
            finding = findings[name]
            finding.by = []
            finding.why = f"{_told(finding.reading)} breaks the rule `{rule.text}`."
            finding.ask_again = [a.part for a in answers[name] if a.first.quote and not a.second]
    return findings


def _support(reading: Reading) -> list[str]:
    if reading.value is None or reading.objection:
        return []
    return ["label"] * reading.is_labelled + ["probability"] * (reading.probability >= _SURE)


def _told(reading: Reading) -> str:
    value = "The list" if reading.items else shorten(repr(reading.value), 80)
    return f"{value} at {reading.locator}" if reading.quote else "nothing"


def _of_part(field: Field, answers: Answers, is_whole: bool) -> FieldOutcome:
    first, second = answers.first, answers.second
    candidates = [r for r in (first, second) if r and r.value is not None and not r.objection]
    # A label and a sure model together outweigh another line with the same label.
    why = first.objection or first.doubt or (first.rival if len(_support(first)) < 2 else "")
    if not why and _support(first) and not second:
        return FieldOutcome(first, _support(first), "", candidates)
    if not second:
        is_absent = not (why or first.quote or (is_whole and field.is_required))
        why = why or (f"Nothing confirms {_told(first)}." if first.quote else ABSENT)
        return FieldOutcome(first, [], why, candidates, [] if is_absent else [answers.part])
    if first.quote and second.quote and bare(first.value) == bare(second.value):
        best = min(second, first, key=lambda reading: bool(reading.objection))
        by = [] if best.objection else [*_support(best), "second question"]
        return FieldOutcome(best, by, best.objection, candidates)
    # The better answer wins only where the text itself speaks against the other.
    if len(candidates) == 1 and (second.quote or second.objection):
        [best] = candidates
        by = _support(best) + ["only date"] * (best.is_only_date and bool(first.objection))
        if by and not best.doubt and (best.is_labelled or not best.rival):
            return FieldOutcome(best, by, "", candidates)
    if first.quote and second.quote:
        why = f"The answers differ: {_told(first)}, and {_told(second)}."
    elif candidates:
        why = f"Only one of two answers gave {_told(candidates[0])}."
    elif not (first.quote or first.doubt or second.quote or second.objection or second.doubt):
        why = ABSENT
    return FieldOutcome(
        candidates[0] if candidates else first,
        [],
        why or second.objection or second.doubt,
        candidates,
    )


def _chosen(parts: list[FieldOutcome]) -> FieldOutcome:
    """Of the parts of a long document, those with the field's label come first."""
    found = [part for part in parts if part.why != ABSENT or part.ask_again] or parts
    labelled = [part for part in found if part.reading.is_labelled and not part.reading.objection]
    found = labelled or [part for part in found if part.candidates or part.ask_again] or found
    best = max(found, key=lambda part: len(part.by))
    best.ask_again = [number for part in found for number in part.ask_again]
    for other in found:
        if other.candidates and bare(other.reading.value) != bare(best.reading.value):
            best.why = f"Its parts differ: {_told(best.reading)}, and {_told(other.reading)}."
            best.by, best.candidates = [], [best.reading, other.reading]
    return best


def _joined(field: Field, parts: list[FieldOutcome]) -> FieldOutcome:
    """Parts overlap, so an item can be in two."""
    found = [part for part in parts if part.why != ABSENT or part.ask_again] or parts
    whole = min(found, key=lambda part: len(part.by))
    whole.ask_again = [number for part in found for number in part.ask_again]
    if len(found) > 1:
        whole.candidates = []
    if len(found) > 1 and whole.by:
        values: list[Any] = []
        items: list[tuple[str, str]] = []
        for reading in (part.reading for part in found):
            seen = set(items)
            values += [
                v for v, at in zip(reading.value, reading.items, strict=True) if at not in seen
            ]
            items += [at for at in reading.items if at not in seen]
        whole.reading = structs.replace(found[0].reading, value=values, items=items)
        whole.candidates = [whole.reading]
    if whole.by and (problem := unfit(field, field.shaped(whole.reading.value), "")):
        whole.by, whole.why, whole.candidates = [], problem, []
    return whole


def _vouch(rule: Rule, findings: dict[str, FieldOutcome]) -> None:
    """An equation proves the one choice among the answers that makes it hold."""
    choices = [findings[name].candidates for name in rule.fields]
    if not rule.is_evidence or sum(len(each) > 1 for each in choices) > _MOST_COMBINED:
        return
    holding = {
        repr(values): readings
        for readings in product(*choices)
        if rule.holds(values := {n: r.value for n, r in zip(rule.fields, readings, strict=True)})
    }
    if len(holding) == 1:
        for name, reading in zip(rule.fields, *holding.values(), strict=True):
            finding = findings[name]
            same = finding.by if reading.value == finding.reading.value else _support(reading)
            # The sum does not tell which of several places was meant, nor that a list is whole.
            if same or not reading.doubt:
                finding.reading, finding.by = reading, [*dict.fromkeys([*same, "rule"])]
                finding.ask_again = []


def _suspects(rule: Rule, findings: dict[str, FieldOutcome]) -> list[str]:
    """The fields to blame for a broken rule: those in doubt already, or else all."""
    values = {name: findings[name].reading.value for name in rule.fields}
    if rule.holds(values) is not False:
        return []
    return [name for name in rule.fields if not findings[name].by] or rule.fields
