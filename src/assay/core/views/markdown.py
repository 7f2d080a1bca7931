"""Markdown in which any text stays text: no link, image, HTML or broken table comes of it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from assay.core.views.text import one_line, printable

# An underscore inside a word starts nothing. `://`, `www.` and `@` would become links.
_ACTIVE = re.compile(r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+>-]")


def text(value: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", one_line(value))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def block(value: str, language: str = "") -> str:
    longest = max(map(len, re.findall("`+", value)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{printable(value)}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(header)} |"
    yield "|---" * len(header) + "|"
    for row in rows:
        yield f"| {' | '.join(map(text, row))} |"
