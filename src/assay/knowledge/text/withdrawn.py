"""What an author has struck out or commented out, and so no longer says."""

import re
from functools import lru_cache

_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
# Code comes first: a comment that is shown there is an example, and hides nothing.
_ANY_FORMAT = rf"""
      (?P<code>^[ \t]*(?P<fence>```|(?<![^\n]\n)~~~)(?![^\n]*`[^`\n]).*?(?:^[ \t]*(?P=fence)|\Z)
      | (?P<ticks>``?)[^`\n]+(?P=ticks))
    | ^[ \t]*<!--.*?(?:-->|\Z) | <!--(?:(?!<!--).)*?-->
    | (?<!~)~~(?=[^\s~])(?:(?!~~){_IN_PARAGRAPH})+~~(?!~)
    | <(?P<tag>del|s|strike)(?:\s[^<>]*)?>(?:(?!<(?P=tag)>).)*?</(?P=tag)>
    | \{{/\*(?:(?!\{{/\*).)*?\*/\}}
    | ^\[(?://|comment)\]:[^\n]*
"""
_BY_SUFFIX = {
    "md": r"| (?<!\S)%%.*?%%",  # Obsidian's.
    "rst": r"| ^\.\.(?![^\n]*::|\ [_\[])(?:\ [^\n]*)?$(?:\n+[ \t]+[^\n]*)*",
    "adoc": r"| ^////+$.*?(?:^////+$|\Z) | ^//[^\n]* | \[\.?line-through\]\#[^\#\n]*\#",
}

# As a field, a row, or the first words under a heading.
_RETIRED = re.compile(
    r"(?im)^[-*#|> \t]*status\b[\s*_:|=\"'>-]*"
    r"(?:accepted\b[^\n]*\s+)?"
    r"(?:super[sc]eded|rejected|deprecated|withdrawn|obsolete|reverted|replaced)\b"
    r"|^[-*> \t]*super[sc]eded\**(?::| by\b)[^\n]*\d"
)
_DECISION = re.compile(r"(?im)^(?:#+ *(?:\d\W+)*)?decisions?(?: outcome)?[ \t]*$")


def is_retired_record(text: str) -> bool:
    """Whether it is a decision record whose status says that it no longer holds, or never did."""
    return bool(_RETIRED.search(text[:1500]))


@lru_cache(maxsize=4)
def standing_text(text: str, name: str = "") -> str:
    """`text` with spaces for all that is withdrawn, so that every offset stays as it was."""
    if is_retired_record(text) and (decision := _DECISION.search(text)):
        text = text[: decision.start()].ljust(len(text))  # Its context is still history.
    pattern = _ANY_FORMAT + _BY_SUFFIX.get(name.rpartition(".")[2].lower(), "")
    return re.sub(
        pattern,
        lambda found: found["code"] or " " * len(found[0]),
        text,
        flags=re.VERBOSE | re.MULTILINE | re.DOTALL | re.IGNORECASE,
    )
