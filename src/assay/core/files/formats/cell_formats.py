"""A number or a date as a spreadsheet shows it, given the cell's format code."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

# Those that a workbook names by number alone (ECMA-376, 18.8.30). The rest read as `General`.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "yyyy-mm-dd",  # It is shown in the reader's own locale, which the file does not know.
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}

Tokens = list[str]

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+(?:\.0+)?|.', re.IGNORECASE
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]*\.?[0-9]+)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
# What libraries give to any date, whether or not it has a time of day.
_ANY_DATE = re.compile(r"yyyy\\?-mm\\?-dd\\? hh?:mm:ss", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DAY_ZERO = datetime(1899, 12, 31)


def shown(value: object, code: str = "") -> str:
    """A format that hides a value is not followed, so that nothing is lost."""
    if isinstance(value, datetime) and (not code or _ANY_DATE.fullmatch(code)):
        return str(_rounded(value, 0)).removesuffix(" 00:00:00")
    if code and not isinstance(value, str | bool):
        text = ""
        if isinstance(value, int | float):
            text = _number(Decimal(_general(value)), _sections(code))
        elif isinstance(value, date | time | timedelta) and not _ANY_DATE.fullmatch(code):
            text = _moment(value, _sections(code)[0])
        if text := text.strip():
            return text
    return _general(value)


def _general(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):  # A spreadsheet keeps 15 digits, and shows 7 for 7.0.
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    return str(getattr(value, "value", value))  # An error is `#N/A`, as in the CSV, and not empty.


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[Tokens]:
    sections: list[Tokens] = [[]]
    for token in _TOKEN.findall(code[:255]):  # As long as Excel allows.
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections[:3] if "@" not in section] or [[]]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and its locale, like [$€-407].
        return token[2:-1].partition("-")[0]
    if len(token) < 2:
        return token
    return {'"': token[1:-1], "\\": token[1], "_": "", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, sections: list[Tokens]) -> str:
    if not value.is_finite():
        return ""
    tokens, has_own_sign = _section_for(value, sections)
    size = abs(value) * 100 ** tokens.count("%")
    if not any(token in _DIGITS for token in tokens):
        general = _general(float(size))
        text = "".join(general if t.lower() == "general" else _literal(t) for t in tokens)
    elif mark := next((token for token in tokens if token.lower() in ("e+", "e-")), None):
        text = _scientific(size, tokens, mark)
    elif fraction := re.fullmatch(r"([#0?]+ +)?[#0?]+/([#?]+|[1-9][0-9]*)", _bare(tokens)):
        text = _fraction(size, bool(fraction[1]), fraction[2])
    else:
        text = _decimal(size, tokens)
    is_negative = value < 0 and not has_own_sign and re.search("[1-9]", text)
    return f"-{text.strip()}" if is_negative else text


def _bare(tokens: Tokens) -> str:
    return "".join(map(_literal, tokens)).strip()


def _section_for(value: Decimal, sections: list[Tokens]) -> tuple[Tokens, bool]:
    """By default the sections are for positive numbers, negative ones and zero."""
    defaults = {1: [], 2: [(">=", "0")], 3: [(">", "0"), ("<", "0")]}[len(sections)]
    conditions = [_CONDITION.search("".join(tokens)) for tokens in sections]
    for index, default in enumerate(defaults):
        sign, bound = found.groups() if (found := conditions[index]) else default
        if _COMPARE[sign](value, Decimal(bound)):
            return sections[index], sign in ("<", "<=") and Decimal(bound) <= 0
    return sections[-1], len(sections) == 2 and not conditions[0]


def _decimal(size: Decimal, tokens: Tokens) -> str:
    # A comma between digits groups them, and one after the digits divides by a thousand.
    shape = "".join("0" if t in _DIGITS else t if t in ",." else " " for t in tokens)
    size /= 1000 ** sum(map(len, re.findall(r"(?<=0),++(?!0)", shape)))
    commas = {index for run in re.finditer("(?<=0),+", shape) for index in range(*run.span())}
    tokens = [token for index, token in enumerate(tokens) if index not in commas]
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = tokens[:point], tokens[point:]
    places = [token for token in right if token in _DIGITS]
    rounded = size.quantize(Decimal(10) ** -len(places), context=_ROUNDING)
    whole, _, part = f"{rounded:f}".partition(".")
    slots = [token for token in left if token in _DIGITS]
    digits = list(whole.lstrip("0").zfill(len("".join(slots).lstrip("#?"))))
    if "0,0" in shape:
        digits = [d + "," * (i > 0 and i % 3 == 0) for i, d in enumerate(digits[::-1])][::-1]
    digits = [""] * (len(slots) - len(digits)) + digits
    # The first slot takes the digits that the others have no room for.
    spare = len(digits) - len(slots) + 1
    first = "".join(digits[:spare])
    kept = part.rstrip("0").ljust(len("".join(places).rstrip("#?")), "0")
    return _filled(left, [first, *digits[spare:]]) + first * (not slots) + _filled(right, [*kept])


def _filled(tokens: Tokens, digits: list[str]) -> str:
    rest = iter(digits)
    return "".join(next(rest, "") if token in _DIGITS else _literal(token) for token in tokens)


def _scientific(size: Decimal, tokens: Tokens, mark: str) -> str:
    mantissa, exponent = tokens[: tokens.index(mark)], tokens[tokens.index(mark) + 1 :]
    whole, _, places = re.sub(r"[^0#?.]", "", _bare(mantissa)).partition(".")
    step = len(whole) or 1  # With `##0`, powers go in threes.
    power = size.adjusted() // step * step if size else 0
    if round(size.scaleb(-power), len(places)) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark[1].strip("-")
    digits = _decimal(Decimal(abs(power)), exponent)
    return f"{_decimal(size.scaleb(-power), mantissa)}{mark[0]}{sign}{digits}"


def _fraction(size: Decimal, is_mixed: bool, below: str) -> str:
    if below.isdigit():
        denominator = int(below)
    else:
        denominator = Fraction(size).limit_denominator(10 ** len(below) - 1).denominator
    numerator = int((size * denominator).to_integral_value(ROUND_HALF_UP))
    if not is_mixed:
        return f"{numerator}/{denominator}"
    whole, rest = divmod(numerator, denominator)
    return f"{whole or ''} {rest}/{denominator}" if rest else str(whole)


def _moment(value: date | time | timedelta, tokens: Tokens) -> str:
    if isinstance(value, timedelta):
        if value < timedelta():
            return f"-{_moment(-value, tokens)}"
        at = _DAY_ZERO + value
    elif isinstance(value, time):
        at = datetime.combine(_DAY_ZERO, value)
    else:
        at = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    at = _rounded(at, sum(code.count("0") for code in codes if code.startswith("s")))
    fields = [i for i, code in enumerate(codes) if re.fullmatch(r"\[?([ymdhs])\1*\]?[.0]*", code)]
    letters = "".join(codes[index].lstrip("[")[0] for index in fields)
    texts = [_literal(token) for token in tokens]
    has_noon = False
    for index, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            has_noon, texts[index] = True, tokens[index].split("/")[at.hour >= 12]
    for place, index in enumerate(fields):
        # `m` is the minute after an hour or before a second, and else the month.
        is_minute = letters[place - 1 : place] == "h" or letters[place + 1 : place + 2] == "s"
        texts[index] = _field(at, codes[index], is_minute, has_noon)
    return "".join(texts) if fields else ""


def _rounded(at: datetime, places: int) -> datetime:
    """To so many decimal places of a second."""
    step = 10 ** max(6 - places, 0)
    at += timedelta(microseconds=step // 2)
    return at.replace(microsecond=at.microsecond // step * step)


def _field(at: datetime, code: str, is_minute: bool, has_noon: bool) -> str:
    if code.startswith("["):
        unit = {"h": 3600, "m": 60}.get(code[1], 1)
        return str(int((at - _DAY_ZERO).total_seconds()) // unit).zfill(len(code) - 2)
    code, point, places = code.partition(".")
    if code[0] == "y":
        return str(at.year) if len(code) > 2 else f"{at.year % 100:02}"
    if code[0] in "md" and len(code) > 2:
        name = _MONTHS.split()[at.month - 1] if code[0] == "m" else _DAYS.split()[at.weekday()]
        return name[: {3: 3, 5: 1}.get(len(code))]
    hour = (at.hour % 12 or 12) if has_noon else at.hour
    numbers = {"m": at.minute if is_minute else at.month, "d": at.day, "h": hour, "s": at.second}
    return str(numbers[code[0]]).zfill(len(code)) + point + f"{at.microsecond:06}"[: len(places)]
