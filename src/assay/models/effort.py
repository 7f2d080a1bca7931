"""Whether `effort` reaches the model. Many servers accept every level and act on none."""

from itertools import combinations

from msgspec import Struct, structs

from assay.core.errors import Cause
from assay.models.model import Model
from assay.models.records import Fault, Message, Reply, Request, received
from assay.models.settings import Effort, Settings

LEVELS: tuple[Effort, ...] = ("low", "medium", "high")

_QUESTION = (Message("user", "Is 391 a prime number?"),)
_TRIAL = Settings(temperature=0, seed=1, max_tokens=48, truncated="grade")


class EffortControl(Struct, frozen=True):
    differs: bool | None  # None: it could not be told.
    detail: str
    thinks: bool | None = None


_CANNOT_THINK = EffortControl(False, "The model cannot think, so it has no levels.", thinks=False)
_LIMITED = EffortControl(True, "The engine lets it think for longer at each level.", thinks=True)


async def effort_control(model: Model, *, by_trial: bool = False) -> EffortControl:
    """Compare the prompts that the server renders for each level, which needs no inference.

    Where it shows none, `by_trial` compares short replies. Raises CallError as `probe` does.
    """
    info = await model.probe()
    if info.lacks("thinking"):
        return _CANNOT_THINK
    if info.has("thinking_limits"):
        return _LIMITED
    rendered = []
    for level in LEVELS:
        result = await model.ask(Request(_QUESTION, Settings(effort=level), render_only=True))
        if isinstance(result, Fault):
            return await _try_levels(model) if by_trial else _untold(result)
        rendered.append(result.text)
    return _compare(rendered, "prompt")


async def _try_levels(model: Model) -> EffortControl:
    replies: list[Reply] = []
    for level in (*LEVELS, LEVELS[-1]):
        result = await model.ask(Request(_QUESTION, structs.replace(_TRIAL, effort=level)))
        if isinstance(result, Fault) and result.cause is not Cause.REASONING_EXHAUSTED:
            return _untold(result)
        replies.append(received(result))
    # Some servers hide the reasoning, which then shows as a budget spent on nothing.
    if not any(reply.reasoning or not reply.text for reply in replies):
        return EffortControl(False, "The model did not think at any level.", thinks=False)
    *by_level, again = [(r.usage.prompt_tokens, r.reasoning, r.text) for r in replies]
    if again != by_level[-1] or not any(reply.reasoning or reply.text for reply in replies):
        return EffortControl(None, "The replies cannot be told apart by level.", thinks=True)
    return _compare(by_level, "reply")


def _compare(results: list[str] | list[tuple[int | None, str, str]], what: str) -> EffortControl:
    if len(set(results)) == 1:
        return EffortControl(False, f"low, medium and high give the same {what}.", thinks=True)
    for (level, result), (other, other_result) in combinations(
        zip(LEVELS, results, strict=True), 2
    ):
        if result == other_result:
            return EffortControl(False, f"{level} and {other} give the same {what}.", thinks=True)
    return EffortControl(True, f"low, medium and high each give another {what}.", thinks=True)


def _untold(fault: Fault) -> EffortControl:
    return EffortControl(None, f"The levels could not be compared. {fault.detail}")
