"""reStructuredText as Markdown of the same length, so that one reader serves and offsets hold."""

import re
from collections.abc import Callable

_HEADING = re.compile(
    r"(?<![^\n]\n)^(?P<over>[-=~^*#+\"']{3,}\n)? *(?P<title>[^\n]*\w[^\n]*)\n"
    r"(?P<mark>[-=~^*#+\"'])(?P=mark){2,} *$",
    re.MULTILINE,
)
_DEEPER = r"(?:\n+(?P=indent)[ \t]+[^\n]*)"
_OPTIONS = r"(?:\n[ \t]+:[\w-]+:[^\n]*)*"
_DIRECTIVE_CODE = re.compile(
    rf"(?P<lead>:\s*)?^(?P<indent> *)\.\. (?:code|code-block|sourcecode)::[^\n]*{_OPTIONS}"
    rf"(?P<code>{_DEEPER}+)",
    re.MULTILINE,
)
_LITERAL_CODE = re.compile(
    rf"^(?P<prose>(?P<indent> *)(?![ ]|\.\. )[^\n]*?)(?P<lead>::\n)(?P<code>{_DEEPER}+)",
    re.MULTILINE,
)
_NO_PROSE = re.compile(
    r"^(?P<indent> *)\.\. (?:_|\||(?:toctree|image|figure|raw|math|mermaid|graphviz|contents"
    rf"|index|include|literalinclude|auto\w+)::)[^\n]*{_DEEPER}*",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(rf"\.\. (?P<name>[\w:-]+)::(?P<rest>[^\n]*){_OPTIONS}")
_LINK = re.compile(r"(?<!`)(?::[\w:]+:)?`([^`<]+?)\s<[^`<>]*>`_{0,2}")
_TABLE = re.compile(
    rf"^(?P<indent> *)\.\. list-table::[^\n]*(?P<options>{_OPTIONS})(?P<rows>{_DEEPER}+)",
    re.MULTILINE,
)
_NUMBER = re.compile(r"^( *)#\.(?= )", re.MULTILINE)
_LONGEST_CODE = 400


def as_markdown(text: str) -> str:
    styles: dict[tuple[bool, str], int] = {}  # They rank in the order in which they first appear.

    def heading(found: re.Match[str]) -> str:
        level = styles.setdefault((bool(found["over"]), found["mark"]), len(styles) + 1)
        return f"{'#' * min(level, 6)} {found['title']}"

    text = _rewritten(text, _DIRECTIVE_CODE, _inline_code)
    text = _rewritten(text, _LITERAL_CODE, _inline_code)
    text = _rewritten(text, _NO_PROSE, lambda _: "")
    text = _rewritten(text, _HEADING, heading)
    text = _rewritten(text, _TABLE, _table)
    text = _rewritten(text, _DIRECTIVE, _label)
    text = _rewritten(text, _LINK, lambda link: f"[{link[1]}](".ljust(len(link[0]) - 1, "x") + ")")
    return _rewritten(text, _NUMBER, lambda found: f"{found[1]}-")


def _rewritten(text: str, pattern: re.Pattern[str], rewrite: Callable[[re.Match[str]], str]) -> str:
    return pattern.sub(lambda found: rewrite(found).ljust(len(found[0]))[: len(found[0])], text)


def _inline_code(found: re.Match[str]) -> str:
    """Short code ends the sentence that introduces it. Other code is left out."""
    if not found["lead"]:
        return ""
    prose = f"{found.groupdict().get('prose', '')}:"
    lines = (line.strip().replace("`", "") for line in found["code"].split("\n"))
    code = " ".join(f"`{line}`" for line in lines if line)
    room = len(found[0]) - len(prose)
    return prose + code.rjust(room) if len(code) < min(room, _LONGEST_CODE) else prose


def _table(found: re.Match[str]) -> str:
    """Each row stays where it was, but for the first, which makes room for the rule."""
    rows = re.sub(r"(?m)^ +[*-] -(?=\s)", lambda mark: "|".ljust(len(mark[0])), found["rows"])
    rows = re.sub(r"(?m)^ +-(?=\s)", lambda mark: " |".ljust(len(mark[0])), rows)
    rows = re.sub(r"\n(?!\|)", " ", rows).lstrip()
    head, _, body = rows.partition("\n") if "header-rows" in found["options"] else ("| |", "", rows)
    return f"{head}\n|-|".ljust(len(found[0]) - len(body) - 1) + f"\n{body}"


def _label(found: re.Match[str]) -> str:
    """What says since when a paragraph holds, or that it is deprecated, introduces it."""
    if found["name"] == "deprecated" or found["name"].startswith("version"):
        return f"{found['name']}{found['rest']}:".rjust(len(found[0]))
    return found["rest"].rjust(found.end("rest") - found.start())
