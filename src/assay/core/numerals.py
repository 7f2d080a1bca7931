"""Numbers as people and models write them: `1,200`, `3,5`, `-$5`, `2 1/2`, `1.5 million`."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from assay.core.equivalence import plain

CURRENCY = "[$€£¥₹₩]"

_LONGEST = 1000
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALES |= {"k": 3, "m": 6, "b": 9, "bn": 9, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_SIGNS = str.maketrans(
    "\u2212\u2013\uff0d\u2044\uff0f\uff0e\u066b\u066c\uff04\uff1a\xd7\xb7", "---//..'$:**"
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_UNUSUAL = re.compile(
    r"(?P<digit>(?![0-9])\d)|(?P<raised>[⁰¹²³⁴-⁹⁻]+)|[¼-¾⅐-⅞]|(?<=\d)\uff0c(?=\d{3}\b)"
)

_DIGITS = (
    r"(?:[1-9][0-9]{0,2}(?:[ '_][0-9]{3}(?![0-9]))++|[0-9]++|(?<![.\w])(?=\.[0-9]))"
    r"(?:[.,][0-9]++)*+"
)
_NUMERAL = re.compile(
    # The 2 of `CO2`, `x_2` and `cm^2` is no number, and a dash after a word is no minus.
    r"(?=[-$€£¥₹₩.0-9nN])(?<![A-Za-z0-9^])(?<![A-Za-z]_)(?<!\^-)(?<![0-9]\.)"
    rf"(?P<minus>-|[Nn]egative )?(?P<currency>{CURRENCY} ?)?(?P<late_minus>(?<={CURRENCY})-)?"
    r"(?:(?P<whole>[0-9]++) (?:and )?(?=[0-9]{1,2}/[0-9]))?"
    rf"(?P<digits>{_DIGITS})"
    r"(?:(?:[eE]| ?[*x] ?10\^)(?P<exponent>[-+]?[0-9]++)|\^(?P<power>-?[0-9]++))?"
    rf"(?: ?/ ?(?P<divisor>-?{_DIGITS}))?"
    r"(?P<scale> ?(?i:hundred|thousand|[mb]illion|trillion)\b|[千万萬亿億]|k\b"
    r"|(?(currency)(?i:k|m|bn?)\b|(?!)))?"
    # What makes it part of a date, a time, a range, a choice or a formula.
    rf"(?P<rest>(?:(?:[-:/^]| or |(?<=[千万萬亿億])){CURRENCY}?-?{_DIGITS}| ?[π√][0-9]*+|\^)*+)"
)
_WITH_POINT = re.compile(
    r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:[, '_][0-9]{3})+)(?:\.[0-9]+)?"
)
_WITH_COMMA = re.compile(r"(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '_][0-9]{3})+)(?:,[0-9]+)?")


class Numeral(NamedTuple):
    written: str
    start: int
    end: int
    with_point: Fraction | None  # Its value where the decimal mark is a point.
    with_comma: Fraction | None

    @property
    def value(self) -> Fraction | None:
        """None for what is not one number, such as `3:30` or `4-5`."""
        return self.with_comma if self.with_point is None else self.with_point


def in_ascii_digits(text: str) -> str:
    """The form of a text that `numerals_in` reads."""
    return text if text.isascii() else _UNUSUAL.sub(_usual, plain(text).translate(_SIGNS))


def _usual(found: re.Match[str]) -> str:
    if found["digit"]:
        return str(int(found[0]))
    if found["raised"]:
        return f"^{found[0].translate(_RAISED)}"
    spelled = unicodedata.normalize("NFKC", found[0]).translate(_SIGNS)
    is_mixed = "/" in spelled and found.string[found.start() - 1 : found.start()].isdigit()
    return f" {spelled}" if is_mixed else spelled


def numerals_in(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        start, end = found.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        is_pair = before + after in ("()", "[]") and "," in found[0]
        if found["rest"] or before == "√" or end - start > _LONGEST:
            yield Numeral(found[0], start, end, None, None)
            continue
        value = _value(found, ".")
        has_marks = "," in found[0] or "." in found[0]
        with_comma = None if is_pair else _value(found, ",") if has_marks else value
        yield Numeral(found[0], start, end, value, with_comma)


def _value(found: re.Match[str], mark: str) -> Fraction | None:
    with suppress(ValueError, ZeroDivisionError):
        exponent, power = int(found["exponent"] or 0), int(found["power"] or 1)
        if max(abs(exponent), abs(power) * len(found["digits"])) > _LONGEST:
            return None
        value = _decimal(found["digits"], mark) ** power
        if found["divisor"]:
            value = value / _decimal(found["divisor"], mark) + int(found["whole"] or 0)
        if exponent := exponent + _SCALES.get((found["scale"] or "").strip().lower(), 0):
            value *= Fraction(10) ** exponent
        return -value if found["minus"] or found["late_minus"] else value
    return None


def _decimal(digits: str, mark: str) -> Fraction:
    if not (_WITH_POINT if mark == "." else _WITH_COMMA).fullmatch(digits.removeprefix("-")):
        raise ValueError(digits)
    return Fraction(re.sub(f"[^-0-9{mark}]", "", digits).replace(mark, "."))


def read_number(written: str) -> Fraction:
    """A text that is one number, with at most a currency or percent sign. Raises ValueError."""
    text = re.sub(rf"^\+|(?<=[0-9])\.$| ?(?:%|{CURRENCY})$", "", in_ascii_digits(written).strip())
    numeral = next(numerals_in(text), None)
    if numeral is None or numeral.written != text or numeral.value is None:
        raise ValueError(f"{written[:60]!r} is not a number")
    return numeral.value
