"""Markdown's marks within a paragraph: what it says without them, and where its pieces end."""

import re
from collections.abc import Iterator

from assay.core.sentences import sentences
from assay.knowledge.text.passages import bounded, has_words

ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
TABLE_RULE = re.compile(r"\|?[ :]*-+[-:| ]*\|[-:| ]*")
_MARKUP = re.compile(
    r"(`+).+?\1|^[ \t]*(?:>[ \t]*)+|(?<![\w*])\*\*(?=\S)|(?<=[^\s*])\*\*(?![\w*])"
    r"|!\[\[[^\[\]]*\]\]|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!\[[^\[\]]*\]\([^()]*\)"
    r"|\[([^\[\]]*)\]\([^()]*\)|</?(?:a|b|i|p|em|strong|kbd|img|div|details|summary)(?:\s[^<>]*)?>"
    r"|(<br ?/?>)",
    re.MULTILINE,
)
# Obsidian's `> [!note] Title` over a paragraph, and the `^id` that ends a block.
_CALLOUT = re.compile(r"(?<=>) ?\[!\w+\][+-]? *(?:(.*\w)(?=\n))?| \^[a-zA-Z0-9-]{4,}\s*\Z")
_ANCHOR = re.compile(r"<a [^<>]*>[^<>]*</a>")
_INNER_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([^():]*\)")
_INLINE_CODE = re.compile(r"(?<!`)(``?)[^`\n]+\1")
_BOLD_STOP = re.compile(r"([.?!])\*\*(?=\s)")


def plain(written: str) -> str:
    def shown(found: re.Match[str]) -> str:
        return found[0] if found[1] else found[2] or found[3] or (" " if found[4] else "")

    written = _CALLOUT.sub(lambda found: f"{found[1]}:" if found[1] else "", written)
    return " ".join(_MARKUP.sub(shown, written).split())


def is_only_links(written: str, *, inner: bool) -> bool:
    """HTML anchors and, with `inner`, Markdown's links to the project's own documents."""
    rest = _ANCHOR.sub("", _INNER_LINK.sub("", written) if inner else written)
    return rest != written and not has_words(rest)


def pieces_of(text: str) -> Iterator[tuple[int, int]]:
    """A table's row is one piece, however many sentences its cells hold."""
    lines = text.split("\n")
    is_table = any(TABLE_RULE.fullmatch(line.strip()) for line in lines[:3])
    at = 0
    for part in re.split(r"(?m)^(.*\|.*)$" if is_table else r"(?m)^([ \t]*\|.*)$", text):
        is_row = "|" in part and "\n" not in part and (is_table or part.lstrip()[0] == "|")
        opened = 0
        # No sentence ends in code, or between its full stop and the end of its bold.
        masked = _INLINE_CODE.sub(lambda code: "X" * len(code[0]), part)
        masked = _BOLD_STOP.sub(r"**\1", masked)
        for _, end in [(0, len(part))] if is_row else sentences(masked):
            if not ITEM.fullmatch(part[opened:end].lstrip()):  # "1." ends no sentence.
                yield from bounded(text, at + opened, at + end)
                opened = end
        at += len(part)


def cells_of(row: str) -> list[str]:
    return [plain(cell) for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]
