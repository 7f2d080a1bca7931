"""The numbers in a text, however they are spelt, each with its unit."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from assay.runtime.quotes.tokens import tokenise

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_ONES.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_BELOW_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})(?:[\s-](?:{'|'.join(_ONES.split()[1:10])}))?"
    rf"|{'|'.join(_ONES.split())})\b"
)
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_SPELLED = re.compile(
    rf"\b(?:(?:{_BELOW_100}|\d+(?:\.\d+)?)[\s-])?{_SCALE}"
    rf"(?:[\s-](?:(?:and\s)?{_BELOW_100}|{_SCALE}))*|\b{_BELOW_100}",
    re.IGNORECASE | re.ASCII,
)
_FIGURE = re.compile(r"-?\.?\d[\d.,:]*")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")

# Measures only. What is counted may fairly go by another name: 500 entries, 500 items.
_MEASURES = (
    "nanosecond ns, microsecond, millisecond ms msec, second s sec, minute min, hour h hr, day d, "
    "week, month, year yr, bit, byte, kilobyte kb kib, megabyte mb mib, gigabyte gb gib, "
    "terabyte tb tib, kbps, mbps, gbps, percent %, millimetre millimeter mm, "
    "centimetre centimeter cm, metre meter, kilometre kilometer km, mile, gram, kilogram kg"
)
_UNITS = {
    form: names.split()[0]
    for names in _MEASURES.split(",")
    for name in names.split()
    for form in (name, f"{name}s")
}


class Quantity(NamedTuple):
    number: str
    unit: str | None


@lru_cache(maxsize=1024)  # A passage is looked at for each of its claims.
def in_figures(text: str, *, lone_one: bool = True) -> str:
    """A `lone_one` is more often a pronoun than a count, so it can be left out."""

    def figure(found: re.Match[str]) -> str:
        return " " if not lone_one and found[0].lower() == "one" else f" {_value_of(found[0])}"

    return _SPELLED.sub(figure, text)


@lru_cache(maxsize=1024)
def quantities_in(text: str) -> frozenset[Quantity]:
    """In one spelling, so that "twenty-five megabytes" is 25 MB and 1,000 is 1000."""
    words = [token.folded for token in tokenise(in_figures(text))]
    return frozenset(
        Quantity("2" if word == "twice" else _THOUSANDS.sub("", word), _UNITS.get(following))
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if word == "twice" or _FIGURE.fullmatch(word)
    )


def numbers_in(text: str) -> set[str]:
    return {quantity.number for quantity in quantities_in(text)}


def _value_of(spelled: str) -> str:
    total = group = Decimal(0)
    for word in re.split(r"[\s-]", spelled.lower()):
        if word in _SCALES:
            group = (group or Decimal(1)) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, group = total + group, Decimal(0)
        elif word != "and":
            group += _SMALL[word] if word in _SMALL else Decimal(word)
    return f"{(total + group).normalize():f}"
