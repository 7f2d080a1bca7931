"""Finding a model's answer in the document, and what speaks for and against that place."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct
from rapidfuzz import fuzz

from assay.core.encoding import shorten
from assay.core.files.reader import Contents
from assay.models.schemas import violation
from assay.runtime.quotes.finding import find_quotes
from assay.solve.extract.fields import Field
from assay.solve.extract.labels import Label, beyond, label_before, words_of
from assay.solve.extract.values import WrittenValue, dates_in, numbers_in

_MOST_PLACES = 200
_SHORTEST_MISCOPIED, _MISCOPIED = 20, 92  # Characters, and their likeness in percent.
_AMOUNT = re.compile(r"\D{0,4}\d[\d,.]*[.,]\d\d\D{0,4}")
_LABELLED = re.compile(r"(?m)(?:^|(?<=  ))([^:\n\d]{2,40}):[ *]*+(\S.*?)(?=  |$)")
_SET_OFF = re.compile(r"(?:[:#.|\t]|  )[ *]*$")
_JOINED = re.compile(r"(?<=\w)[-/.@_]\w|(?<=\w[-/.@_])\w")
_NAME_GOES_ON = re.compile(r" (?:(?:&|and|of) )?[A-Z][^\d:\n]*?(?:  |\n|$)| ?&")
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


class Reading(Struct, array_like=True):
    """One answer for one field, held against the text."""

    value: Any = None
    quote: str = ""
    locator: str = ""
    is_labelled: bool = False
    is_only_date: bool = False  # In its part.
    probability: float = 0
    rival: str = ""  # Another value that the document labels alike.
    doubt: str = ""  # The same answer to another question would settle it.
    objection: str = ""  # No repeating settles this one.
    items: list[tuple[str, str]] = []  # The quote and locator of each, in a list.


class Occurrence(NamedTuple):
    start: int
    end: int
    value: Any  # None if it could be read two ways.


class DocumentPart:
    """As much of a document as the model is shown at once."""

    def __init__(
        self, contents: Contents, conventions: frozenset[str], cut: tuple[bool, bool]
    ) -> None:
        self.text = contents.text
        self._contents = contents
        self._conventions = conventions
        self._cut = cut  # Whether the document goes on before it, and after it.

    @cached_property
    def dates(self) -> list[WrittenValue]:
        return list(dates_in(self.text))

    @cached_property
    def numbers(self) -> list[WrittenValue]:
        inside = {at for date in self.dates for at in range(date.start, date.end)}
        return [number for number in numbers_in(self.text) if number.end - 1 not in inside]

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset)

    def cite(self, start: int, end: int) -> tuple[str, str]:
        """The whole lines, so that a quote shows the label too, and their locator."""
        quote = self.text[self.text.rfind("\n", 0, start) + 1 : end]
        quote += self.text[end:].partition("\n")[0]
        return quote.strip(), self._contents.locator(self.line_at(start), self.line_at(end))

    def is_at_a_cut(self, start: int, end: int) -> bool:
        before, after = self._cut
        return (before and not self.line_at(start)) or (after and "\n" not in self.text[end:])

    def places(self, field: Field, said: Any) -> list[Occurrence]:
        """Everywhere that `said` stands, with the value that it has there for this field."""
        kind, said = _kind_of(field, said), str(said)
        if kind == "string":
            spans = [(s.start, s.end) for s in islice(find_quotes(said, self.text), _MOST_PLACES)]
            return [
                self._place(field, WrittenValue(*span, {})) for span in spans or self._near(said)
            ]
        meant = max(
            dates_in(said) if kind == "date" else numbers_in(said),
            key=lambda written: written.end - written.start,
            default=WrittenValue(0, 0, {}),
        )
        values, spelt = [*meant.meanings.values()], said[meant.start : meant.end]
        found = [w for w in self.typed(kind) if any(v in values for v in w.meanings.values())]
        # 03/04 and 04/03 have the same meanings, and so have 1,200 and 1.200.
        same = [w for w in found if len(values) > 1 and self.text[w.start : w.end] == spelt]
        return [self._place(field, written) for written in (same or found)[:_MOST_PLACES]]

    def typed(self, kind: str) -> list[WrittenValue]:
        return self.dates if kind == "date" else self.numbers

    def candidates(self, field: Field, kind: str) -> Iterator[tuple[Label, Occurrence]]:
        """The values of this kind that the document itself labels as this field."""
        if kind == "string":
            for found in _LABELLED.finditer(self.text):
                if field.is_named_by(label := words_of(found[1])) and not field.more_in(label):
                    yield label, self._place(field, WrittenValue(*found.span(2), {}))
            return
        for written in self.typed(kind):
            if field.is_named_by(label := label_before(self.text, written.start)):
                yield label, self._place(field, written)

    def _near(self, said: str) -> list[tuple[int, int]]:
        """A long value may be copied with a slip. What is kept is the document's own text."""
        if not _SHORTEST_MISCOPIED <= len(said) <= len(self.text):
            return []
        flat = self.text.replace("\n", " ")
        if not (near := fuzz.partial_ratio_alignment(said, flat, score_cutoff=_MISCOPIED - 4)):
            return []
        words = [word.span() for word in re.finditer(r"\S+", flat)]
        starts = sorted((s for s, _ in words), key=lambda at: abs(at - near.dest_start))[:3]
        ends = sorted((e for _, e in words), key=lambda at: abs(at - near.dest_end))[:3]
        likeness, span = max(
            (fuzz.ratio(bare(said), bare(flat[s:e])), (s, e)) for s in starts for e in ends
        )
        has_its_digits = re.sub(r"\D", "", said) == re.sub(r"\D", "", flat[slice(*span)])
        return [span] if likeness >= _MISCOPIED and has_its_digits else []

    def _place(self, field: Field, written: WrittenValue) -> Occurrence:
        value: Any = " ".join(self.text[written.start : written.end].split())
        if field.kind in ("number", "integer", "date"):
            value = written.value(self._conventions)
            if field.kind == "integer" and isinstance(value, float) and value.is_integer():
                value = int(value)
        elif field.kind == "boolean":
            value = _TRUTH.get(value.lower(), value)
        else:
            choices = field.schema.get("enum", ())
            value = next((c for c in choices if str(c).casefold() == value.casefold()), value)
        return Occurrence(written.start, written.end, value)


def bare(value: Any) -> Any:
    """In the form in which two answers are compared."""
    return re.sub(r"\W", "", value).casefold() if isinstance(value, str) else value


def _kind_of(field: Field, said: Any) -> str:
    """A date or an amount is found as one even if the schema wants it as text."""
    if field.kind in ("number", "integer", "date"):
        return "date" if field.kind == "date" else "number"
    is_a_date = any("date" in label and "time" not in label for label in field.labels)
    if is_a_date and "format" not in field.schema and (not said or any(dates_in(str(said)))):
        return "date"
    return "number" if _AMOUNT.fullmatch(str(said)) and any(numbers_in(str(said))) else "string"


def unfit(field: Field, value: Any, written: str) -> str:
    """Why a value that was found cannot be this field's."""
    if value is None:
        flag = "--dates" if field.kind == "date" else "--decimal"
        return f"{written!r} can be read in two ways. Say which with {flag}."
    problem = violation(field.schema, value)
    return f"It does not fit the schema: {problem}." if problem else ""


def not_found(said: Any) -> Reading:
    return Reading(objection=f"The answer {shorten(str(said), 80)!r} was not found in the text.")


def read_value(
    part: DocumentPart, field: Field, fields: Sequence[Field], said: Any, line: str = ""
) -> Reading:
    """`line` is where the model says that it stands."""
    kind = _kind_of(field, said)
    if said is None or said == "":
        for _, place in part.candidates(field, kind):
            quote, locator = part.cite(place.start, place.end)
            return Reading(doubt=f"None was found, but {locator} says {shorten(quote, 80)!r}.")
        return Reading()
    if len(str(said)) >= field.longest:
        return Reading(objection=f"The answer ran to the limit of {field.longest} characters.")
    if not (places := part.places(field, said)):
        return not_found(said)
    named = list(islice(find_quotes(line, part.text), _MOST_PLACES))

    def rank(place: Occurrence) -> tuple[object, ...]:
        label = label_before(part.text, place.start)
        is_named = any(span.start < place.end and place.start < span.end for span in named)
        is_labelled = _labels(part, place, kind, field) and not _owner(label, field, fields)
        hinted = len(beyond(label & field.hints))
        return not is_labelled, not is_named, is_labelled and field.more_in(label), -hinted

    place = min(places, key=rank)
    reading = Reading(place.value, *part.cite(place.start, place.end), not rank(place)[0])
    written = part.text[place.start : place.end]
    reading.is_only_date = kind == "date" and len(places) == len(part.dates)
    _weigh_labels(reading, part, field, fields, place, kind)
    if kind == "number" and len(places) > 1 and rank(place)[:2] == (True, True):
        reading.doubt = f"{written!r} stands in several places, with no label for it."
    if kind == "string" and _kind_of(field, None) == "date":
        reading.objection = f"{shorten(written, 80)!r} is no date that can be read."
    elif kind == "string":
        reading.objection = reading.objection or _cut_short(part, place)
        if "\n" in written and any(found.start() for found in _LABELLED.finditer(written)):
            reading.objection = f"{reading.locator} runs on into a line with a label of its own."
    reading.objection = unfit(field, place.value, written) or reading.objection
    return reading


def _before(part: DocumentPart, place: Occurrence) -> str:
    return part.text[part.text.rfind("\n", 0, place.start) + 1 : place.start]


def _labels(part: DocumentPart, place: Occurrence, kind: str, field: Field) -> bool:
    """In "Acme (the landlord) and Jo", the words before a name are no label for it."""
    label = label_before(part.text, place.start)
    is_set_off = _SET_OFF.search(_before(part, place)) or not field.more_in(label)
    return field.is_named_by(label) and bool(kind != "string" or is_set_off)


def _owner(label: Label, field: Field, fields: Sequence[Field]) -> Field | None:
    """Another field that the label names better: "Due date" is not that of `date`."""

    def closeness(each: Field) -> int:
        return max((len(own) for own in each.labels if own <= label), default=0)

    # In "the tenant pays 900", the tenant is not the label.
    alike = [each for each in fields if each.kind == field.kind or not each.more_in(label)]
    best = max(alike, key=closeness)
    return best if closeness(best) > closeness(field) else None


def _weigh_labels(
    reading: Reading,
    part: DocumentPart,
    field: Field,
    fields: Sequence[Field],
    place: Occurrence,
    kind: str,
) -> None:
    label, where = label_before(part.text, place.start), reading.locator
    is_described = field.is_described_by(label)
    is_its_own, owner = reading.is_labelled or is_described, _owner(label, field, fields)
    if owner and _labels(part, place, kind, owner) and not is_described:
        reading.objection = f"{where} is labelled as {owner.name}."
    elif not is_its_own and _before(part, place).rstrip(" *").endswith(":"):
        reading.doubt = f"{where} has another label."
    elif not is_its_own and kind != "string" and any(label & own for own in field.labels):
        reading.doubt = f"{where} has only a part of the field's label."  # Such as "yearly rent".
    for its_label, rival in part.candidates(field, kind):
        overlaps = rival.start < place.end and place.start < rival.end
        if overlaps or rival.value == place.value or _owner(its_label, field, fields):
            continue
        if isinstance(place.value, float) and isinstance(rival.value, int):
            continue  # A count, beside an amount.
        quote, locator = part.cite(rival.start, rival.end)
        why = f"{locator} says {shorten(quote, 80)!r}, which has the field's label"
        if not is_its_own:
            reading.objection = f"{why}, and {where} has not."
        elif not reading.is_labelled or field.more_in(label) or not field.more_in(its_label):
            reading.rival = f"{why} too."


def _cut_short(part: DocumentPart, place: Occurrence) -> str:
    text, (start, end, _) = part.text, place
    before = _before(part, place).rstrip(" *#")
    begins_its_line = not before or before.endswith(":")
    if (
        _JOINED.match(text, start)
        or _JOINED.match(text, end)
        or text[end - 1] == "&"
        or (begins_its_line and text[end - 1].isalpha() and _NAME_GOES_ON.match(text, end))
        or part.is_at_a_cut(start, end)
    ):
        return f"{shorten(str(place.value), 80)!r} seems to be only a piece of what stands there."
    return ""
