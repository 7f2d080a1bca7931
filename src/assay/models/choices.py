"""Holding a reply to one of some labels, in few tokens, and how sure the model was of it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec import structs

from assay.core.files.scalars import as_text
from assay.models.records import LLAMA_CPP_SERVERS, ModelInfo, Reply, Request, Token
from assay.models.references import is_openai_reasoning_model
from assay.models.schemas import closed_object, parse_json
from assay.models.settings import Settings

Labels = tuple[str, ...]

_WORD_END = re.compile(r"(?<=[A-Za-z])(?=[ _/-])")
_DECORATION = " \t\r\n\"'`*."
_OPENING = re.compile(r'(?s)(?:.*</think>)?\s*(?:\{\s*"label"\s*:\s*)?["`*]*')
_THINKING_KEYS = {"think", "reasoning_effort", "chat_template_kwargs"}
_ALTERNATIVES = 20


def choosing(request: Request, labels: Labels, model_name: str) -> Request:
    """`request`, asking for the likeliest of `labels` wherever its own settings leave that open."""
    defaults = Settings(
        temperature=None if is_openai_reasoning_model(model_name) else 0,
        # A reply that outruns our budget is no label. The user's own budget could cut one short.
        truncated=None if request.settings.max_tokens else "grade",
    )
    settings = request.settings.over(defaults)
    return structs.replace(request, settings=settings, choices=labels, top_tokens=_ALTERNATIVES)


def for_server(request: Request, info: ModelInfo, *, can_skip_thought: bool) -> Request:
    """`request` without needless thought, and showing the form in which the label must come.

    A small model that is forced into quotes or JSON which it did not expect gets far less right.
    """
    settings = request.settings
    is_open = not (settings.effort or _THINKING_KEYS & {*(settings.extra or ())})
    if is_open and can_skip_thought and info.has("thinking"):
        request = structs.replace(request, settings=structs.replace(settings, effort="off"))
    if _takes_grammar(request, info):
        return request

    def written(label: str) -> str:
        return json.dumps(
            label if info.server == "ollama" else {"label": label}, ensure_ascii=False
        )

    messages = [
        structs.replace(message, content=written(message.content))
        if message.role == "assistant" and message.content in request.choices
        else message
        for message in request.messages
    ]
    if (first := messages[0]).role in ("system", "developer"):
        content = f"{first.content}\n\nWrite the label as {written('...')}."
        messages[0] = structs.replace(first, content=content)
    return structs.replace(request, messages=tuple(messages))


@lru_cache(maxsize=64)
def stems_of(labels: Labels) -> dict[str, str]:
    """Each label by its first words, as many as tell it from the others.

    A cut inside a word would forbid the very token that the model wants to write.
    """
    ordered, stems = sorted(labels), {}
    for at, label in enumerate(ordered):
        neighbours = ordered[max(0, at - 1) : at] + ordered[at + 1 : at + 2]
        starts = (label[: end.start()] for end in _WORD_END.finditer(label))
        own = (start for start in starts if not any(n.startswith(start) for n in neighbours))
        stems[next(own, label)] = label
    return stems


def ollama_format(request: Request) -> dict[str, Any]:
    return {"type": "string", "enum": list(stems_of(request.choices))}


def completion_fields(request: Request, info: ModelInfo) -> dict[str, Any]:
    """Hosted APIs take only an object. So does a grammar that must leave room for thought."""
    if _takes_grammar(request, info):
        stems = (json.dumps(stem, ensure_ascii=False) for stem in stems_of(request.choices))
        return {"grammar": f"root ::= {' | '.join(stems)}"}
    schema = closed_object({"label": {"type": "string", "enum": request.choices}})
    named = {"name": "label", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _takes_grammar(request: Request, info: ModelInfo) -> bool:
    may_think = info.has("thinking") and not request.settings.forbids_thinking
    return info.server in LLAMA_CPP_SERVERS and not may_think


def read_choice(request: Request, reply: Reply, info: ModelInfo) -> None:
    """Put the whole label in place of what stands for it. Any other answer stays as it came."""
    label = label_in(reply.text, request.choices)
    is_quoted = info.server == "ollama" and reply.text.lstrip().startswith('"')
    if is_quoted or _takes_grammar(request, info):
        written = _unwrapped(reply.text) if is_quoted else reply.text
        label = stems_of(request.choices).get(written, label)
    if label is not None:
        reply.text, reply.confidence = label, confidence_of(label, request.choices, reply.tokens)
    reply.tokens = ()  # They would be most of a tape.


def label_in(text: str, labels: Labels) -> str | None:
    """The label that `text` is, apart from case, quotes and a full stop. A sentence is none."""
    if text in labels:
        return text
    text = _unwrapped(text).strip()
    if text in labels:
        return text
    bare = _bare(text)
    found = [label for label in labels if bare and _bare(label) == bare]
    return found[0] if len(found) == 1 else None


def _bare(text: str) -> str:
    return text.rstrip(_DECORATION).lstrip(_DECORATION[:-1]).casefold()


def _unwrapped(text: str) -> str:
    with suppress(ValueError):
        match parse_json(text):
            case str(value) | {"label": str(value) | int(value)}:
                return as_text(value)
    return text


def confidence_of(label: str, labels: Labels, tokens: Sequence[Token]) -> float | None:
    """The probability of `label`, given that the answer is one of `labels`.

    Wherever the labels still in question part ways, the tokens that lead to this one are weighed
    against those that lead to another. Tokens that lead to none do not count, and nor do places
    where there is no choice left.
    """
    written = "".join(token.text for token in tokens)
    opening = _OPENING.match(written)
    start, wanted = opening.end() if opening else 0, label.casefold()
    rivals = {other.casefold() for other in labels} - {wanted}
    if not tokens or written[start : start + 1].casefold()[:1] != wanted[:1]:
        return None
    confidence, at = 1.0, 0
    for token in tokens:
        before, at = at, at + len(token.text)
        if at <= start:
            continue
        said = written[start:before].casefold()
        if not (rivals := {rival for rival in rivals if rival.startswith(said)}):
            break
        if token.probability is None:
            return None
        # A token may hold the end of the opening, such as a quote, and the start of the label.
        lead = written[before:start]
        confidence *= _share(token, lead, said, wanted, rivals)
        if said == wanted:
            break
    return round(confidence, 6)


def _share(token: Token, lead: str, said: str, wanted: str, rivals: set[str]) -> float:
    def bare(text: str) -> str:
        return (text if said else text.removeprefix(lead).lstrip()).casefold()

    def leads_to(label: str, text: str) -> bool:
        rest = label[len(said) :]
        if not rest:  # Only what ends the answer.
            return not text.strip() or text[0] in '"<.'
        return bool(text) and (rest.startswith(text) or text.startswith(f'{rest}"'))

    least = min(token.top.values(), default=1)
    # llama.cpp calls a token certain if it is not among the likeliest that it lists.
    listed = {token.text: min(token.probability or 0, least)} | token.top
    own = others = 0.0
    next_character = slice(len(said), len(said) + 1)
    unseen = {rival[next_character] for rival in rivals} - {wanted[next_character]}
    ruled_out = [rival for rival in rivals if not leads_to(rival, bare(token.text))]
    for text, probability in listed.items():
        piece = bare(text)
        if text == token.text:
            own += probability
        elif leads_to(wanted, piece):
            # A shorter token, such as "re" beside "refund", may begin a rival just as well.
            share = 0.5 if any(leads_to(rival, piece) for rival in ruled_out) else 1
            own, others = own + probability * share, others + probability * (1 - share)
        elif any(leads_to(rival, piece) for rival in rivals):
            others += probability
            unseen.discard(piece[:1])
    # A rival that is not among the likeliest tokens may be just below the last of them.
    unlisted = max(0.0, 1 - sum(listed.values()))
    others += min(unlisted, len(unseen) * least)
    return own / (own + others) if others else 1.0
