"""A JavaScript regex without flags, rewritten for Python with the same meaning."""

import re
from functools import lru_cache

import regex

from assay.core.files.patterns import compile_regex
from assay.evals.formats.promptfoo.javascript import SPACES, code_units

_ESCAPE = r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|c[A-Za-z]|[0-9]+|.)"
_TOKEN = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])"
    r"|(?P<repeat>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    r"|(?P<group>\(\?(?:<?[=!]|:|<\w+>)|\((?!\?)|[)|^])"
    r"|\\(?:k<(?P<name>\w+)>|(?P<number>[1-9][0-9]*))"
    rf"|{_ESCAPE}|\(\?\w*|.",
    re.DOTALL,
)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_CLASSES = {r"\d": r"\d", r"\D": r"\D", r"\w": r"\w", r"\W": r"\W"}
_CLASSES |= {r"\s": f"[{SPACES}]", r"\S": f"[^{SPACES}]"}
_OUTSIDE_SETS = {".": "[^\n\r\u2028\u2029]", "$": r"\Z", r"\b": r"\b", r"\B": r"\B", **_CLASSES}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v", "b": "\b", "0": "\0"}


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    """For searching `code_units(text)`. Raises ValueError with the reason."""
    pieces, can_repeat = [], False
    for token in _TOKEN.finditer(code_units(pattern)):
        if not can_repeat and token["repeat"]:
            raise ValueError(f"{token[0]} has nothing to repeat")
        can_repeat = not token["repeat"] and token[0] not in ("^", "$", r"\b", r"\B")
        pieces.append(_rewrite(token))
    return compile_regex("".join(pieces), regex.ASCII)


def _rewrite(token: re.Match[str]) -> str:
    written = token[0]
    if token["set"]:
        return _set(written[1:-1])
    if token["repeat"] or token["group"]:
        return written
    if group := token["name"] or token["number"]:
        return rf"(?({group})\g<{group}>|)"  # A group that took no part matches nothing at all.
    if written.startswith("(?"):
        raise ValueError(f"{written} is not supported; for letter case, write [Yy] or `icontains`")
    if written in ("[", "\\"):
        raise ValueError(f"{written} is left open")
    return _OUTSIDE_SETS.get(written) or _character(written)


def _set(inside: str) -> str:
    choices = []
    for first, last in _MEMBER.findall(inside.removeprefix("^")):
        if last and first not in _CLASSES and last not in _CLASSES:
            choices.append(f"[{_character(first)}-{_character(last)}]")
        else:
            members = (first, "-", last) if last else (first,)
            choices += [_CLASSES.get(member) or _character(member) for member in members]
    # A lookahead, since members may overlap, and `\S` cannot be spelled inside one set.
    return f"(?:(?{'!' if inside.startswith('^') else '='}{'|'.join(choices) or '(?!)'})(?s:.))"


def _character(written: str) -> str:
    """Any other letter after a backslash is that letter: `\\A` is an A, and `\\p` a p."""
    rest = written[1:]
    if len(rest) < 2:
        code = ord(_CONTROLS.get(rest, written[-1]))
    elif rest[0] in "xu":
        code = int(rest[1:], 16)
    elif rest[0] == "c":
        code = ord(rest[1]) % 32
    else:
        raise ValueError(f"the octal escape {written} is not supported")
    return rf"\u{code:04x}"
