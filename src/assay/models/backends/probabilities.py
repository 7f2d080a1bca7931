"""Token probabilities, which Ollama and Chat Completions ask for and spell alike."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from assay.models.records import ModelInfo, Request, Token

_MOST_ALTERNATIVES = 20
_MOST_ALTERNATIVES_OF_MLX = 10


class _Candidate(Struct):
    token: str
    logprob: float | None  # JSON has no minus infinity.

    @property
    def probability(self) -> float:
        return 0.0 if self.logprob is None else math.exp(min(self.logprob, 0))


class _Position(_Candidate):
    top_logprobs: list[_Candidate] | None = None


def probability_fields(request: Request, info: ModelInfo) -> dict[str, Any]:
    most = _MOST_ALTERNATIVES_OF_MLX if info.server == "mlx" else _MOST_ALTERNATIVES
    return {"logprobs": True, "top_logprobs": min(request.top_tokens, most)}


def tokens_of(positions: Iterable[Any] | None) -> tuple[Token, ...]:
    """Nothing if they come in a form of the server's own: the answer itself is still sound."""
    try:
        return tuple(map(_token, msgspec.convert(positions or [], list[_Position])))
    except msgspec.ValidationError:
        return ()


def _token(position: _Position) -> Token:
    top: dict[str, float] = {}
    for candidate in position.top_logprobs or ():
        top[candidate.token] = top.get(candidate.token, 0) + candidate.probability
    # llama.cpp does not measure the tokens that it guessed ahead, and calls them certain.
    measured = top or position.logprob != 0
    return Token(position.token, position.probability if measured else None, top)
