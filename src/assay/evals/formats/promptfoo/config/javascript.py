"""Values and text as JavaScript has them, where that changes a prompt or a verdict."""

import json
import re
from decimal import Decimal
from typing import Any

from assay.core.files.scalars import Unquoted, as_data

SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_ABOVE_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def data(value: Any) -> Any:
    """With one kind of number: `1.10` is 1.1, `007` is 7 and `2.0` is 2."""
    if isinstance(value, Unquoted):
        value = as_data(value)
        value = float(value) if isinstance(value, str) else value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return int(value)
    if isinstance(value, dict):
        return {key: data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [data(item) for item in value]
    return value


def text(value: Any) -> str:
    """`String(value)`, but that null is empty. Raises ValueError for a mapping."""
    if isinstance(value, dict):
        raise ValueError("A mapping would be written as [object Object]. Add `| dump`.")
    if isinstance(value, list):
        return ",".join(map(text, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and 1e-6 <= abs(value) < 1e21:
        return format(Decimal(repr(value)), "f")
    if isinstance(value, float):
        return repr(value).replace("e-0", "e-")
    return "" if value is None else str(value)


def stringify(value: Any, indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    return json.dumps(data(value), ensure_ascii=False, indent=indent or None, separators=separators)


def is_true(value: Any) -> bool:
    return isinstance(value, list | dict) or bool(value)


def is_same(first: Any, second: Any) -> bool:
    """Deep equality, in which `true` is not 1 and the order of keys is nothing."""
    return json.dumps(data(first), sort_keys=True) == json.dumps(data(second), sort_keys=True)


def code_units(string: str) -> str:
    """A character for each UTF-16 unit, so that an emoji is two."""

    def halves(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return _ABOVE_16_BITS.sub(halves, string)
