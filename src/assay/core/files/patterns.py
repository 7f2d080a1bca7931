"""Regular expressions that a user or a model wrote."""

import math
import re
from functools import lru_cache

import regex

from assay.core.files.bounded import PastLimit, WorkLimits, within

LIMITS = WorkLimits(seconds=2, megabytes=256)

_COUNT = re.compile(r"\{[\s0]*+([0-9][0-9\s]*+)")
_DIGITS_OF_A_SAFE_SIZE = 5


@lru_cache(maxsize=1024)
def compile_regex(pattern: str, flags: int = 0) -> "regex.Pattern[str]":
    """Raises ValueError with the reason."""
    if _may_be_huge(pattern):
        try:
            within(LIMITS, _try_to_compile, pattern, flags)
        except PastLimit as error:
            raise ValueError(f"with its repeats written out, {error}") from None
    return _compile(pattern, flags)


def _may_be_huge(pattern: str) -> bool:
    """Compiling writes repeats out, so `((a{999}){999}){999}` would take all memory."""
    digits = sum(len(count) for count in _COUNT.findall(pattern))
    doublings = pattern.count("+") if "(" in pattern else 0
    return digits + math.log10(len(pattern) + 1) + doublings / 3 > _DIGITS_OF_A_SAFE_SIZE


def _try_to_compile(pattern: str, flags: int) -> None:
    _compile(pattern, flags)


def _compile(pattern: str, flags: int) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern, flags, cache_pattern=False)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(getattr(error, "msg", str(error))) from None
