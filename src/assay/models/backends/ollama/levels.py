"""Ollama's levels of thinking, which older versions take in part or not at all."""

from assay.core.errors import CallError
from assay.models.backends.optional import RefusedFields

_NEAREST = {"minimal": "low", "xhigh": "max"}  # As Ollama's own /v1 maps them.


def think_level(effort: str, refused: RefusedFields) -> str | bool:
    """True where thinking can only be turned on."""
    level = _NEAREST.get(effort, effort)
    if "levels" in refused:
        return True
    return "high" if level == "max" and "max" in refused else level


def learn_of_levels(error: CallError, refused: RefusedFields) -> None:
    refused.learn(
        error,
        "levels",
        r"think value \S+ is not supported|think of type bool",
        "this Ollama has no levels of effort for the model, so each just turns thinking on.",
    )
    refused.learn(
        error,
        "max",
        r"invalid (think|reasoning) value: \W{0,2}max",
        "this Ollama's highest effort is `high`, which is sent instead.",
    )
