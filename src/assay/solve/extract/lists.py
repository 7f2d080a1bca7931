"""Finding a list in the document: each item in its own place, in order, and none left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from assay.core.encoding import shorten
from assay.solve.extract.fields import Field
from assay.solve.extract.labels import words_of
from assay.solve.extract.locating import DocumentPart, Occurrence, Reading, not_found, unfit

_MOST_LINES = 3  # Of one item.

Cells = dict[str, Occurrence]  # By column.


def read_list(
    part: DocumentPart, field: Field, fields: Sequence[Field], said: list[Any]
) -> Reading:
    reading, values, at = Reading(), [], 0
    rows: list[Cells] = []
    for item in said:
        given = item if isinstance(item, dict) else {"": item}
        wanted = [c for c in field.columns if given.get(c.name) not in (None, "")]
        if not wanted:
            continue
        if not (cells := _row(part, {c.name: part.places(c, given[c.name]) for c in wanted}, at)):
            return not_found(" ".join(str(given[column.name]) for column in wanted))
        start, at = _span(cells)
        for column in field.columns:
            if place := cells.get(column.name):
                written = part.text[place.start : place.end]
                reading.objection = reading.objection or unfit(column, place.value, written)
            elif column.is_required:
                reading.objection = f"The item at {part.cite(start, at)[1]} has no {column.name}."
        row = {name: place.value for name, place in cells.items()}
        values.append(row.get("", row))
        rows.append(cells)
        reading.items.append(part.cite(start, at))
    if rows:
        reading.value = values
        reading.quote, reading.locator = part.cite(_span(rows[0])[0], at)
        _weigh_heights(reading, part, rows)
        _weigh_header(reading, part, field, rows)
        _weigh_neighbours(reading, part, field, fields, rows)
    return reading


def _span(cells: Cells) -> tuple[int, int]:
    return min(p.start for p in cells.values()), max(p.end for p in cells.values())


def _row(part: DocumentPart, places: dict[str, list[Occurrence]], after: int) -> Cells | None:
    """The first places after the item before that are as near each other as any."""
    best, fewest = None, _MOST_LINES
    for anchor in sorted(p.start for each in places.values() for p in each if p.start >= after):
        begins = max(after, part.text.rfind("\n", 0, anchor) + 1)
        cells: Cells = {}
        # The longest first, so that the 2 of "Bolt 2 mm" is not taken for its quantity.
        for name in sorted(places, key=lambda n: [p.start - p.end for p in places[n][:1]]):
            later = [place for place in places[name] if place.start >= begins]
            free = (
                p
                for p in later
                if all(p.start >= c.end or p.end <= c.start for c in cells.values())
            )
            if (place := next(free, None)) is None:
                return best
            cells[name] = place
        if (more := _height(part, cells)) < fewest:
            best, fewest = {name: cells[name] for name in places}, more
        if not fewest:
            break
    return best


def _height(part: DocumentPart, cells: Cells) -> int:
    return part.text.count("\n", *_span(cells))


def _weigh_heights(reading: Reading, part: DocumentPart, rows: list[Cells]) -> None:
    if len({_height(part, cells) for cells in rows}) > 1:
        reading.doubt = "Its items are not laid out alike."
        # A description may wrap, but a figure from another line is another item's.
        figures = [{n: p for n, p in row.items() if not isinstance(p.value, str)} for row in rows]
        if len({_height(part, cells) for cells in figures if cells}) > 1:
            reading.objection = reading.objection or reading.doubt


def _weigh_header(reading: Reading, part: DocumentPart, field: Field, rows: list[Cells]) -> None:
    first = part.line_at(_span(rows[0])[0])
    *above, own = part.text.split("\n")[max(0, first - 3) : first + 1]
    if len(field.columns) == 1:
        reading.is_labelled = field.is_named_by(words_of(" ".join([*above[-1:], own])))
    for header in reversed(above):
        order: dict[str, None] = {}
        for head in filter(None, map(words_of, header.split())):
            named = [c.name for c in field.columns if any(head <= label for label in c.labels)]
            order |= dict.fromkeys(named if len(named) == 1 else ())
        if len(order) > 1 and not any(_height(part, cells) for cells in rows):
            places = [[cells[name] for name in order if name in cells] for cells in rows]
            # By value, as a price and an amount that are equal may have each other's places.
            reading.is_labelled = all(
                [p.value for p in row] == [p.value for p in sorted(row)] for row in places
            )
            if not reading.is_labelled:
                reading.objection = f"Its values are not in the order of {shorten(header, 80)!r}."
            return


def _weigh_neighbours(
    reading: Reading, part: DocumentPart, field: Field, fields: Sequence[Field], rows: list[Cells]
) -> None:
    """A line among the items, or next to them, must not look like one."""
    lines = part.text.split("\n")
    spans = [[*map(part.line_at, _span(cells))] for cells in rows]
    first, last = spans[0][0], spans[-1][1]
    taken = {line for start, end in spans for line in range(start, end + 1)}
    numbers = Counter(part.line_at(number.start) for number in part.numbers)
    needed = sum(column.kind in ("number", "integer") for column in field.columns)
    for line in range(max(0, first - 1), min(len(lines), last + 2)):
        label, shown = words_of(lines[line]), repr(shorten(lines[line].strip(), 80))
        others = [other for other in fields if not other.columns]
        if line in taken:
            if needed and (owner := next((f for f in others if label in f.labels), None)):
                reading.objection = f"{shown} is labelled as {owner.name}, and is no item."
            continue
        has_its_bullet = not lines[first][:1].isalnum() and lines[line][:2] == lines[first][:2]
        is_a_field = any(f.is_named_by(label) or f.is_described_by(label) for f in others)
        if (numbers[line] >= needed > 0 or has_its_bullet) and not is_a_field:
            reading.doubt = f"{shown} looks like an item, and is not among them."
            if needed > 1 or first < line < last:
                reading.objection = reading.objection or reading.doubt
