"""The numbers and dates that stand in a text, and what each can mean."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from assay.core.numerals import CURRENCY, in_ascii_digits, numerals_in

DATE_ORDERS = ("day-first", "month-first")
DECIMAL_MARKS = ("point", "comma")

_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "january januar janvier enero gennaio",
            "february februar février febrero febbraio",
            "march märz mars marzo",
            "april avril abril aprile",
            "may mai mayo maggio",
            "june juni juin junio giugno",
            "july juli juillet julio luglio",
            "august août agosto",
            "september septembre septiembre settembre sept",
            "october oktober octobre octubre ottobre",
            "november novembre noviembre",
            "december dezember décembre diciembre dicembre",
        ),
        1,
    )
    for name in (*names.split(), names[:3])
}
_INITIALS = "".join(sorted({name[0] for name in _MONTHS}))
_MONTH, _DAY = "|".join(_MONTHS), r"(\d{1,2})(?:st|nd|rd|th|er)?"
# Each pattern opens with a look at one character, which spares most of a text the rest of it.
_DATE = re.compile(
    rf"(?i)(?=\d|\b[{_INITIALS}])"
    r"(?<!\d)(?<!\d[-/.])(?:(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?"
    r"|(\d{1,2})([-/.])(\d{1,2})\5(\d{4}|\d\d)"
    rf"|{_DAY}(?:\s+day)?(?:\s+of|\s+de)?[-/.\s]*({_MONTH})(?:\s+de)?[-/.,\s]*(\d{{4}}|\d\d(?!:))"
    rf"|\b({_MONTH})[-/.\s]+{_DAY}[-/,\s]+(\d{{4}}))(?!\d|[/.]\d)"
)
# Only after a currency is `5m` millions.
_SCALE = r"(?: ?(?i:thousand|[mb]illion)\b|(?(currency)(?i:k|m|bn)\b))?"
_NUMBER = re.compile(
    rf"(?=[-\u2212.\d]|{CURRENCY})"
    rf"(?:(?<![\w-])[-\u2212](?:{CURRENCY} ?)?|(?P<currency>{CURRENCY}) ?[-\u2212]?"
    r"|(?<!\d)(?<!\d[-/:.,'\u2019])(?<![A-Za-z]{4}))"
    rf"(?:(?P<first>\d{{1,3}})(?: \d{{3}})++(?:[.,]\d+)?|\d++(?:[.,'\u2019\xa0\u202f]\d++)*+"
    rf"|(?<![\w.])\.\d++){_SCALE}(?!\d|[-/:]\d)"
)
_ENOUGH_DOCUMENTS, _AGREEMENT = 3, 0.9


class WrittenValue(NamedTuple):
    start: int
    end: int
    meanings: dict[str, Any]  # By the convention that gives each; under "" if all agree.

    def value(self, conventions: frozenset[str]) -> Any:
        """None if it could be read two ways."""
        if len(self.meanings) == 1:
            return next(iter(self.meanings.values()))
        chosen = [value for name, value in self.meanings.items() if name in conventions]
        if not chosen and self.meanings.get("point", 0) > self.meanings.get("comma", 0):
            return self.meanings["point"]  # With nothing against it, 1,250 counts thousands.
        return chosen[0] if chosen else None


def _written(
    start: int, end: int, names: tuple[str, str], values: list[Any]
) -> Iterator[WrittenValue]:
    meanings = {name: each for name, each in zip(names, values, strict=True) if each is not None}
    if meanings:
        yield WrittenValue(start, end, {"": values[0]} if values[0] == values[1] else meanings)


def dates_in(text: str) -> Iterator[WrittenValue]:
    for found in _DATE.finditer(text):
        parts = [part for part in found.groups() if part]
        if found[1]:
            readings = [parts, parts]
        elif found[4]:
            first, mark, second, year = parts
            # No country writes the month first between points.
            readings = [[year, second, first], [year, first, second]]
            readings[1] = readings[0] if mark == "." else readings[1]
        else:
            day, month, year = parts if found[8] else (parts[1], parts[0], parts[2])
            readings = 2 * [[year, str(_MONTHS.get(month.lower(), 0)), day]]
        yield from _written(*found.span(), DATE_ORDERS, [_iso(*each) for each in readings])


def _iso(year: str, month: str, day: str) -> str | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
    with suppress(ValueError):
        return date(century + int(year), int(month), int(day)).isoformat()
    return None


def numbers_in(text: str) -> Iterator[WrittenValue]:
    """`2 120.00` may be one number or two, so all three are given."""
    at = 0
    while found := _NUMBER.search(text, at):
        yield from _number(text, *found.span())
        at = found.end("first") if found["first"] else found.end()
        if found["first"]:
            yield from _number(text, found.start(), at)


def _number(text: str, start: int, end: int) -> Iterator[WrittenValue]:
    written = in_ascii_digits(text[start:end])
    # Accounts write a negative amount as (5.00) or 5.00-.
    around = text[start - 1 : start] + text[end : end + 2].rstrip()
    if re.search(r"[.,]\d\d$", written) and (
        around[:2] == "()" or text[end : end + 2].rstrip() == "-"
    ):
        written, start, end = f"-{written}", start - (around[:2] == "()"), end + 1
    if written.isdigit() and len(written) < 30:
        yield WrittenValue(start, end, {"": int(written)})
    elif len(written) < 40 and (numeral := next(numerals_in(written), None)):
        exact = (numeral.with_point, numeral.with_comma)
        values = [None if each is None else float(each) for each in exact]
        yield from _written(start, end, DECIMAL_MARKS, values)


def conventions_shown(text: str) -> frozenset[str]:
    """Those without which some date or number in the text could not be read."""
    written = (*dates_in(text), *numbers_in(_DATE.sub(" ", text)))
    return frozenset(name for w in written if len(w.meanings) == 1 for name in w.meanings if name)


def settled(shown: frozenset[str], given: Iterable[str], usual: Counter[str]) -> frozenset[str]:
    """A document's own conventions; else the user's; else those of nearly all the others."""
    chosen: set[str] = set()
    for pair in map(set, (DATE_ORDERS, DECIMAL_MARKS)):
        least = max(_ENOUGH_DOCUMENTS, _AGREEMENT * sum(usual[name] for name in pair))
        common = {name for name in pair if usual[name] >= least and not shown & pair}
        chosen |= next((s for s in (shown & pair, pair & {*given}, common) if len(s) == 1), set())
    return frozenset(chosen)
