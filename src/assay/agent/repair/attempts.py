"""Locate, propose, verify, and try afresh."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from assay.agent.repair.locate import Piece, locate
from assay.agent.repair.rewrite import FOR_A_LINE, code_in, gist, in_groups, prompt, rewritten
from assay.agent.tools.base import Denied, ToolFailed
from assay.agent.tools.text_files import load
from assay.agent.tools.toolbox import Toolbox, encodable
from assay.agent.verify.verifier import Verifier
from assay.core.threads import in_background
from assay.ledger.records import ToolCall
from assay.runtime.turn_marks import defused, restored

# Which group of suspects each attempt is shown: the likeliest most often.
_TURNS = (0, 0, 1, 0, 2, 1)


async def repair(
    instruction: str,
    attempts: int,
    ask: Callable[[str, int], Awaitable[str | None]],
    toolbox: Toolbox,
    verifier: Verifier,
) -> str | None:
    """What was mended, if the command now passes. `ask` gives None when asking again is no use."""
    workspace, best = toolbox.workspace, await verifier.check()
    groups: list[list[Piece]] = []
    mended: list[str] = []
    lesson: dict[int, str] = {}
    tried: set[tuple[str, ...]] = set()
    for attempt in range(0 if best.passed else attempts):
        if not groups:
            suspects, test = await in_background(
                lambda: locate(workspace, verifier.rests_on, instruction, best.report)  # noqa: B023
            )
            groups, first, lesson = list(in_groups(suspects[:30])), attempt, {}
        if not groups:
            break
        turn = _TURNS[(attempt - first) % len(_TURNS)] % len(groups)
        asked = prompt(workspace, instruction, groups[turn], test, best.report)
        reply = await ask(defused(encodable(asked + lesson.get(turn, ""))), attempt)
        if reply is None or not (blocks := code_in(restored(reply))):
            break
        texts = next(filter(None, (rewritten(groups[turn], code) for code in blocks[::-1])), {})
        if not texts or (key := tuple(texts.values())) in tried:
            lesson[turn] = FOR_A_LINE
            continue
        if not await _write(toolbox, texts):
            toolbox.changes.go_back(best.state)
            break
        check = await verifier.check()
        tried.add(key)
        if check.passed or check.merit[1] > best.merit[1]:  # There may be more than one bug.
            mended += [_label(piece, workspace.name_of(piece.path)) for piece in texts]
            best, groups = check, []
            if check.passed:
                return f"Changed {', '.join(dict.fromkeys(mended))}."
        else:
            toolbox.changes.go_back(best.state)
            lesson[turn] = _lesson(texts, check.report)
    return None


def _label(piece: Piece, file: str) -> str:
    return encodable(f"{piece.name} in {file}" if piece.node else file)


def _lesson(texts: dict[Piece, str], failure: str) -> str:
    new = (line for old, text in texts.items() for line in text.split("\n") if line not in old.text)
    lines = "\n".join(list(new)[:8])
    return (
        f"\n\nThis change was wrong, so find another:\n```\n{lines}\n```\nIt gave: {gist(failure)}"
    )


async def _write(toolbox: Toolbox, texts: dict[Piece, str]) -> bool:
    """Through the gate, like any other change."""
    files: dict[Path, str] = {}
    for piece in sorted(texts, key=lambda piece: -piece.lines.start):
        try:
            whole = files.get(piece.path) or load(toolbox.workspace, piece.path).text
        except (ToolFailed, Denied, OSError):
            return False
        lines = whole.split("\n")
        place = slice(piece.lines.start, piece.lines.stop)
        if "\n".join(line.removesuffix("\r") for line in lines[place]) != piece.text:
            return False  # Someone has changed it meanwhile.
        lines[place] = [texts[piece]]
        files[piece.path] = "\n".join(lines)
    for path, text in files.items():
        arguments = {"path": toolbox.workspace.name_of(path), "content": encodable(text)}
        if not (await toolbox.use(ToolCall("write", arguments))).startswith("Wrote"):
            return False
    return True
