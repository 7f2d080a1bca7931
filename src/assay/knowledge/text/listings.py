"""What a fenced listing says: its lines as inline code, or its options if it is a help text."""

import re

# An option, then what it does: after a gap on the same line, or on deeper lines below.
_OPTION = re.compile(
    r"^([ \t]*)(--?[A-Za-z0-9](?:\S| (?=\S))*)"
    r"((?:[ \t]{2,}\S.*|[ \t]*(?=\n))(?:\n\1[ \t]+(?!--?[A-Za-z0-9]\S*(?:$|,|  | [<\[A-Z]))\S.*)*)",
    re.MULTILINE,
)
_TWO_WORDS = re.compile(r"[^\W\d]{2},? \W?[^\W\d]")
_LEAST_OPTIONS = 2


def as_inline_code(listing: str) -> str:
    lines = listing.split("\n")[1:]
    return " ".join(f"`{kept}`" for line in lines if (kept := line.strip().strip("`~")))


def options_in(listing: str) -> list[tuple[int, int, str]]:
    """The start, end and statement of each option that the listing explains."""
    found = [
        (option.start(2), option.start() + len(option[0].rstrip()), f"`{option[2]}`: {meaning}")
        for option in _OPTION.finditer(listing)
        if _is_prose(meaning := " ".join(option[3].split()))
    ]
    return found if len(found) >= _LEAST_OPTIONS else []


def _is_prose(text: str) -> bool:
    """A command that goes on over several lines also has options at their starts."""
    return bool(_TWO_WORDS.search(text)) and not text.endswith("\\")
