"""Asking for a piece of code again, and putting the reply in its place."""

import ast
import difflib
import re
import textwrap
from collections.abc import Iterator, Sequence

from assay.agent.repair.locate import Function, Piece, parse, pieces_in
from assay.agent.tools.workspace import Workspace
from assay.core.encoding import shorten

SYSTEM = (
    "You fix bugs. Say in one short sentence what is wrong. Then give the one corrected function "
    "in a code block, with no docstring and no tests. Say nothing after it."
)
# For a model that copies the function as it is.
FOR_A_LINE = (
    "\n\nThe code above fails, so do not repeat it. One of its lines is wrong. Give only that "
    "line, corrected, in a code block."
)
_SHOWN_AT_ONCE = 1200  # Characters of code. A small model does worse with more.
_LONGEST_DOCSTRING = 300
_BLOCK = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)\n[ \t]*```", re.DOTALL | re.MULTILINE)


def in_groups(suspects: Sequence[Piece]) -> Iterator[list[Piece]]:
    """As many at a time as a small model can weigh. A whole file stands alone."""
    group: list[Piece] = []
    for piece in suspects:
        size = sum(len(_abridged(each)) for each in (*group, piece))
        if group and (size > _SHOWN_AT_ONCE or not (piece.node and group[0].node)):
            yield group
            group = []
        group.append(piece)
    if group:
        yield group


def prompt(
    workspace: Workspace, instruction: str, group: Sequence[Piece], test: str, failure: str
) -> str:
    parts = [instruction]
    for path in dict.fromkeys(piece.path for piece in group):
        code, owner = [], ""
        for piece in sorted((p for p in group if p.path == path), key=lambda p: p.lines.start):
            opening = f"class {piece.owner}:\n" if piece.owner not in ("", owner) else ""
            code.append(opening + _abridged(piece))
            owner = piece.owner
        parts.append(f"{workspace.name_of(path)}:\n```\n" + "\n\n".join(code) + "\n```")
    if test:
        parts.append(f"This test is right, and fails at its last line:\n```\n{test}\n```")
    parts.append(f"The failure:\n```\n{gist(failure)}\n```")
    if not group[0].node:
        parts.append("Give the whole corrected file.")
    return "\n\n".join(parts)


def gist(failure: str) -> str:
    """What pytest says of the first test that failed, or else the end of the output."""
    if said := re.search(r"(?m)(^E .*\n?)+", failure):
        lines = [line[1:].strip() for line in said[0].splitlines() if "-v" not in line]
    else:
        first = re.search(r"(?s)Traceback \(most.*?\n\w.*?(\n\n|$)", failure)
        lines = (first[0] if first else failure).strip().splitlines()[-12:]
    return "\n".join(shorten(line, 200) for line in lines[:12] if line.strip(" ^~"))


def _docstring(piece: Piece) -> slice:
    """Its lines within the piece; if there is none, the empty place where it would be."""
    if not isinstance(piece.node, Function):
        return slice(0, 0)
    first = piece.node.body[0]
    start, stop = (n - piece.lines.start for n in (first.lineno - 1, first.end_lineno or 0))
    return slice(start, stop if start and ast.get_docstring(piece.node) else start)


def _abridged(piece: Piece) -> str:
    lines, place = piece.text.split("\n"), _docstring(piece)
    if isinstance(piece.node, Function) and len("".join(lines[place])) > _LONGEST_DOCSTRING:
        summary = shorten(ast.get_docstring(piece.node) or "", _LONGEST_DOCSTRING // 2)
        lines[place] = [f'{_indent(lines[place.start])}"""{summary}"""']
    return "\n".join(lines)


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def code_in(reply: str) -> list[str]:
    blocks = [textwrap.dedent(block) for block in _BLOCK.findall(reply)]
    return blocks or ([reply] if re.match(r"(async )?def ", reply) else [])


def rewritten(group: Sequence[Piece], code: str) -> dict[Piece, str]:
    """The new text of each piece that `code` changes."""
    if not group[0].node:
        return {group[0]: code} if code.strip() != group[0].text.strip() else {}
    if "\n" not in code.strip():
        return _with_line(group, code.strip())
    if not (tree := parse(code)):
        return {}
    imports = [ast.unparse(n) for n in tree.body if isinstance(n, ast.Import | ast.ImportFrom)]
    found = {}
    for new in pieces_in(group[0].path, code.split("\n")):
        same = [old for old in group if old.name == new.name and type(old.node) is type(new.node)]
        for old in sorted(same, key=lambda old: old.owner != new.owner)[:1]:
            needed = [line for line in imports if line.split()[-1] in new.uses() - old.uses()]
            text = _in_place_of(old, new, needed)
            if _meaning(text) not in (None, _meaning(old.text)):
                found[old] = text
    return found


def _with_line(group: Sequence[Piece], new: str) -> dict[Piece, str]:
    """It takes the place of the line that is most like it."""
    places = {
        line.strip(): (piece, at)
        for piece in reversed(group)
        for at, line in enumerate(piece.text.split("\n"))
        if not _docstring(piece).start <= at < _docstring(piece).stop
    }
    for old in difflib.get_close_matches(new, places, 1, 0.4):
        piece, at = places[old]
        lines = piece.text.split("\n")
        lines[at] = _indent(lines[at]) + new
        if _meaning(text := "\n".join(lines)) not in (None, _meaning(piece.text)):
            return {piece: text}
    return {}


def _in_place_of(old: Piece, new: Piece, imports: list[str]) -> str:
    """With the indent and the docstring of the old one."""
    was, now = _indent(new.text), _indent(old.text)
    lines = [now + line.removeprefix(was) if line else "" for line in new.text.split("\n")]
    if (place := _docstring(new)).start:
        inner = _indent(lines[place.start])
        lines[place] = [*old.text.split("\n")[_docstring(old)], *(inner + each for each in imports)]
    return "\n".join(lines)


def _meaning(text: str) -> str | None:
    tree = parse(f"if 1:\n{text}" if _indent(text) else text)
    return ast.dump(tree) if tree else None
