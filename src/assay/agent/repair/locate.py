"""The code that a failure points at, found with no model."""

import ast
import re
import stat
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assay.agent.tools.base import Denied, ToolFailed
from assay.agent.tools.reading import visible
from assay.agent.tools.text_files import load
from assay.agent.tools.workspace import Workspace

Function = ast.FunctionDef | ast.AsyncFunctionDef

_OTHER_CODE = re.compile(r"\.([cm]?js|[jt]sx?|c|cc|cpp|h|go|rs|java|kt|cs|rb|php|pl|lua|sh|sql)$")
_LARGEST_FILE, _LARGEST_PIECE = 500_000, 6000
_PLACE = re.compile(r"([\w./-]+\.\w+)(?:\", line |:)(\d{1,9})")
_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """A function or an assignment of Python, or a whole small file of another language."""

    path: Path
    name: str
    lines: range  # Counted from 0.
    text: str
    node: ast.stmt | None = None
    owner: str = ""  # Its class.

    def uses(self) -> set[str]:
        if not self.node:
            return set(_WORD.findall(self.text))
        nodes = ast.walk(self.node)
        return {getattr(node, "id", "") or getattr(node, "attr", "") for node in nodes} - {""}


def parse(text: str) -> ast.Module | None:
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(text)
    return None


def pieces_in(path: Path, lines: list[str]) -> Iterator[Piece]:
    def below(body: list[ast.stmt], owner: str) -> Iterator[Piece]:
        for node in body:
            match node:
                case ast.ClassDef():
                    yield from below(node.body, node.name)
                case (
                    ast.FunctionDef(name=name)
                    | ast.AsyncFunctionDef(name=name)
                    | ast.Assign(targets=[ast.Name(id=name)])
                    | ast.AnnAssign(target=ast.Name(id=name))
                ):
                    span = range(node.lineno - 1, node.end_lineno or node.lineno)
                    text = "\n".join(lines[span.start : span.stop])
                    yield Piece(path, name, span, text, node, owner)

    text = "\n".join(lines)
    if tree := parse(text) if path.suffix == ".py" else None:
        yield from below(tree.body, "")
    else:
        yield Piece(path, path.stem, range(len(lines)), text)


def _sources(workspace: Workspace) -> dict[Path, list[str]]:
    files: dict[Path, list[str]] = {}
    for path, status in visible(workspace, workspace.root):
        is_code = path.suffix == ".py" or _OTHER_CODE.search(path.name)
        if is_code and stat.S_ISREG(status.st_mode) and status.st_size < _LARGEST_FILE:
            with suppress(ToolFailed, Denied, OSError):
                files[path] = [] if workspace.is_protected(path) else load(workspace, path).lines()
    return files


def _by_name(pieces: list[Piece]) -> dict[str, list[Piece]]:
    by_name: dict[str, list[Piece]] = defaultdict(list)
    for piece in pieces:
        by_name[piece.name].append(piece)
        if piece.owner and piece.name.startswith("__"):  # These are called by no name.
            by_name[piece.owner].append(piece)
    return by_name


def locate(
    workspace: Workspace, is_test: Callable[[Path], bool], instruction: str, failure: str
) -> tuple[list[Piece], str]:
    """The likeliest pieces first, and the lines of the first test that failed."""
    files = _sources(workspace)
    pieces = [piece for path, lines in files.items() for piece in pieces_in(path, lines)]
    tests = set(filter(is_test, files))
    by_name = _by_name(pieces)
    scores: dict[Piece, float] = defaultdict(float)

    def credit(names: set[str], points: float, to: dict[Piece, float]) -> None:
        for name in sorted(names & by_name.keys()):
            for piece in by_name[name]:
                to[piece] += points / len(by_name[name])

    shown = ""
    failing: list[str] = []
    for depth, (name, number) in enumerate(dict.fromkeys(_PLACE.findall(failure))):
        line, tail = int(number) - 1, f"/{name.removeprefix('./')}"
        for path in (path for path in files if str(path).endswith(tail)):
            around = [piece for piece in pieces if piece.path == path and line in piece.lines]
            for piece in around:
                scores[piece] += 2 + min(depth, 5) / 5
            if path in tests:
                failing += files[path]
                start = around[0].lines.start if around else line
                credit(set(_WORD.findall("".join(files[path][line : line + 1]))), 2, scores)
                shown = shown or "\n".join(files[path][max(start, line - 12) : line + 1])
    credit(set(re.findall(r"\btest_?(\w+)", failure)), 2, scores)
    imported = re.findall(r"(?:require\(|from |include )['\"][./]*(\w+)", "\n".join(failing))
    credit(set(_WORD.findall(instruction)), 2, scores)
    credit(set(_WORD.findall(failure)), 0.5, scores)
    for piece in (p for p in pieces if p.path not in tests):
        scores[piece] += 0.3 * (piece.path.name in instruction or piece.path.stem in imported)
    reached = {piece: points for piece, points in scores.items() if points}
    for _ in range(3):  # The fault is often in what the suspect calls.
        callers, reached = reached, defaultdict(float)
        for caller, points in callers.items():
            credit(caller.uses() - {caller.name}, points * 0.4, reached)
        for piece, points in reached.items():
            scores[piece] += points
    suspects = [
        p for p in scores if scores[p] and p.path not in tests and 0 < len(p.text) < _LARGEST_PIECE
    ]
    return sorted(suspects, key=lambda piece: -scores[piece]), shown
