"""Where an answer departs from what was expected, for when the two could look the same."""

import unicodedata
from bisect import bisect
from collections.abc import Callable
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from assay.core.encoding import count_of, shorten, to_json_text
from assay.core.files.scalars import as_data
from assay.models.schemas import parse_json

_AROUND = 20  # Characters shown on either side of a difference.
_SEEN_AT_A_GLANCE = 12  # A difference further in than this is pointed out.
_BLANKS = {" ": "a space", "\t": "a tab", "\n": "a line break", "\r": "a carriage return"}
_TYPES = {str: "text", bool: "a boolean", list: "a list", dict: "an object", type(None): "null"}


def text_difference(expected: str, got: str) -> str:
    """Empty if the two are the same, or plainly different."""
    if expected == got:
        return ""
    if got.startswith('"') and _decoded(got) == expected:
        return "the answer is a JSON string, with quotes of its own"
    if expected.startswith('"') and _decoded(expected) == got:
        return "the expected text is a JSON string, with quotes of its own"
    at = len(commonprefix((expected, got)))  # noqa: RUF071  These are no paths.
    if not _is_easily_missed(expected, got, at):
        return ""
    wanted, found = _named(expected[at : at + 1]), _named(got[at : at + 1])
    return (
        f"at character {at + 1:,} it has {found} instead of {wanted}: "
        f"{_excerpt(got, at)}, not {_excerpt(expected, at)}"
    )


def phrase_difference(phrase: str, text: str) -> str:
    """How the nearest thing to `phrase` in `text` differs from it, if there is such a thing."""
    # The longest start of the phrase that the text holds.
    at = bisect(range(1, len(phrase) + 1), False, key=lambda size: phrase[:size] not in text)
    if not 0 < at < len(phrase):
        return ""
    start = text.find(phrase[:at])
    near = text[start : start + len(phrase) + _AROUND]
    rest = phrase[at + 1 :].strip()[:_AROUND]
    if not ((rest in near[at:] or at >= _AROUND) and _is_easily_missed(phrase, near, at)):
        return ""
    wanted, found = _named(phrase[at]), _named(near[at : at + 1])
    return f"{_excerpt(near, at)} comes close, but has {found} instead of {wanted}"


def value_difference(expected: Any, got: Any, path: str, same: Callable[[Any, Any], bool]) -> str:
    """The first place at which two JSON values that are not the `same` differ, and how."""
    if isinstance(expected, dict) and isinstance(got, dict):
        missing, extra = (
            [k for k in a if k not in b] for a, b in ((expected, got), (got, expected))
        )
        if missing or extra:
            lacks = [f"lacks the key {_excerpt(str(key), 0)}" for key in missing[:1]]
            has = [f"has the extra key {_excerpt(str(key), 0)}" for key in extra[:1]]
            return f"{path} {' and '.join(lacks + has)}"
        inner = [(f"{path}.{key}", expected[key], got[key]) for key in expected]
    elif isinstance(expected, list) and isinstance(got, list):
        if len(expected) != len(got):
            return f"{path} has {count_of(len(got), 'item')}, not {len(expected):,}"
        inner = [(f"{path}[{n}]", *both) for n, both in enumerate(zip(expected, got, strict=True))]
    else:
        how = _leaf_difference(as_data(expected), got)
        return f"{path} is {shown_value(got)}{how}"
    differing = (value_difference(a, b, at, same) for at, a, b in inner if not same(a, b))
    return next(differing, "")


def _leaf_difference(expected: Any, got: Any) -> str:
    wanted, found = (_TYPES.get(type(value), "a number") for value in (expected, got))
    if wanted == found:
        how = text_difference(expected, got) if isinstance(got, str) else ""
        return how and f"; {how}"
    if isinstance(expected, str) and _decoded(expected) == got:
        return f", which is {found}, and what is expected is text that holds JSON"
    return f", which is {found} and not {wanted}"


def shown_value(value: Any) -> str:
    return shorten(spelled_out(to_json_text(value)))


def spelled_out(text: str) -> str:
    """With an escape for each character that cannot be seen, and for spaces in a row."""
    seen = "".join(ascii(c)[1:-1] if _is_unseen(c) and c != " " else c for c in text[:1000])
    return seen.replace("  ", " \\x20")


def _is_unseen(character: str) -> bool:
    """Variation selectors and Hangul's fillers count as printable, and leave no mark."""
    name = "" if character.isascii() else unicodedata.name(character, "")
    is_blank = any(word in name for word in ("VARIATION SELECTOR", "FILLER", "JOINER", "BLANK"))
    return character == " " or not character.isprintable() or is_blank


def _is_easily_missed(expected: str, got: str, at: int) -> bool:
    if at >= _SEEN_AT_A_GLANCE:
        return True
    pair = expected[at : at + 1], got[at : at + 1]
    if not all(character.isascii() for character in pair):
        # Two words of one script that differ from their first letter do so plainly.
        return any(map(_is_unseen, filter(None, pair))) or bool(at) or _mixes_scripts(*pair)
    if not any(map(_is_unseen, filter(None, pair))):
        return False
    return bool(at) or expected.strip()[:1] == got.strip()[:1]


def _mixes_scripts(*pair: str) -> bool:
    """As a Cyrillic letter does that stands for a Latin one."""
    return len({unicodedata.name(c, "").partition(" ")[0] for c in pair if c}) > 1


def _named(character: str) -> str:
    if not character:
        return "the end"
    if character in _BLANKS:
        return _BLANKS[character]
    if character.isascii() and character.isprintable():
        return f'"{character}"'
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def _excerpt(text: str, at: int) -> str:
    start, end = max(0, at - _AROUND), at + _AROUND
    return f'"{"…" * bool(start)}{spelled_out(text[start:end])}{"…" * (end < len(text))}"'


def _decoded(text: str) -> object:
    with suppress(ValueError):
        return parse_json(text)
    return ...
