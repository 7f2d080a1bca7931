"""Whether a text says no."""

import re

_WORDS = r"\b(?:not|no|never|cannot|none|neither|nor|nothing|nobody)\b|n['\u2019]t\b"
DENIAL = re.compile(rf"(?!not only)(?:{_WORDS})|[不没无]|ない|ません", re.IGNORECASE)


def denies(text: str) -> bool:
    return bool(DENIAL.search(text))
