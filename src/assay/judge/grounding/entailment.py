"""One statement, one source, and an entailment model's opinion. Whether it counts is elsewhere."""

from assay.core.encoding import digest, shorten
from assay.judge.grounding.passages import MOST_PASSAGES, PASSAGE_CHARS, Source
from assay.judge.opinion import Opinion, unsure
from assay.models.model import Model
from assay.models.records import Fault, Message, Request
from assay.runtime.session import Session

DEFAULT_MODEL = "nli:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

_FOLLOWS, _DOES_NOT_FOLLOW = 0.9, 0.5  # Between these the model is unsure.

VERSION = digest((_FOLLOWS, _DOES_NOT_FOLLOW, PASSAGE_CHARS, MOST_PASSAGES))[:12]


async def follows(session: Session, model: Model, statement: str, source: Source) -> Opinion:
    """It follows from the source if it follows from one passage, which is then the `quote`."""
    likeliest = 0.0
    for passage in source.passages_for(statement):
        request = Request((Message("user", passage), Message("user", statement)), top_tokens=3)
        result = await session.ask(model, request, "grounding")
        if isinstance(result, Fault):
            return Opinion(None, cause=result.cause, detail=result.detail)
        chance = result.tokens[0].top["entailment"]
        if chance >= _FOLLOWS:
            return Opinion("pass", quote=passage, confidence=chance)
        likeliest = max(likeliest, chance)
    if likeliest < _DOES_NOT_FOLLOW:
        return Opinion("fail", confidence=1 - likeliest)
    return unsure(f'"{shorten(statement)}" is only {likeliest:.0%} likely to follow.')
