"""A source's text, and where each of its lines stands in the original."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, field

_FENCE = re.compile(r"^[ \t]*(`{3,}(?!.*`)|~{3,})", re.MULTILINE)
# A PDF can hold a stray carriage return, which would be read back from the copy as a line's end.
_NOT_TEXT = re.compile("[\0\r\ufeff\ud800-\udfff]")


class Stretch(Struct, frozen=True, array_like=True):
    """The lines of the text from `start` on, until the next stretch."""

    start: int
    part: str  # As `page 2`, `cell 4` or `issue #12, comment by ana`.
    line: int | None  # In the original file, page or cell, where that has lines.


class SourceText(Struct):
    """Plain text has no stretches: its lines are the original's."""

    lines: list[str] = []
    stretches: list[Stretch] = []
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def add_line(self, text: str, part: str = "", line: int | None = None) -> None:
        self.lines.append(_NOT_TEXT.sub("", text))
        if not (self.stretches and _place(self.stretches, len(self.lines)) == (part, line)):
            self.stretches.append(Stretch(len(self.lines), part, line))

    def end_paragraph(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def add_heading(self, level: int, title: str) -> None:
        self.lines += [f"{'#' * level} {' '.join(_NOT_TEXT.sub('', title).split())}", ""]

    def add_message(self, text: str, part: str, line: int | None = None) -> None:
        """What one person wrote. A listing or comment that they left open ends with it."""
        if not (text := re.sub(r"\r\n?", "\n", text).rstrip()):
            return
        if len(fences := _FENCE.findall(text)) % 2:
            text += f"\n{fences[-1]}"
        if text.rfind("<!--") > text.rfind("-->"):
            text += " -->"
        part = " ".join(_NOT_TEXT.sub("", part).split())
        for ahead, each in enumerate(text.split("\n")):
            self.add_line(each, part, line and line + ahead)
        self.end_paragraph()


def place_of(stretches: Sequence[Stretch], first: int, last: int) -> str:
    """Where these lines of the text stand in the original, as `page 2, L12-L15`."""
    (part, start), (last_part, end) = _place(stretches, first), _place(stretches, last)
    if part != last_part:
        return f"{_joined(part, start and f'L{start}')} to {_joined(last_part, end and f'L{end}')}"
    return _joined(part, start and f"L{start}-L{end}")


def _joined(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def _place(stretches: Sequence[Stretch], line: int) -> tuple[str, int | None]:
    at = bisect_right(stretches, line, key=lambda stretch: stretch.start)
    stretch = stretches[max(at - 1, 0)]
    return stretch.part, stretch.line and stretch.line + line - stretch.start
