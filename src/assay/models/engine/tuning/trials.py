"""Runs one model on one form of the engine, for its speed and for the numbers that it computes."""

import math
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.encoding import to_json
from assay.models.backends.endpoint import Endpoint, Envelope
from assay.models.engine.engine import Engine
from assay.models.engine.settings import WITHOUT_SPECULATION, server_settings
from assay.models.engine.tuned import Tuning
from assay.models.engine.weights import Weights

_PROMPT_TOKENS = 384
_SHARED_TOKENS = 371  # A cached prefix then leaves a short batch, which other kernels may compute.
_REPLY_TOKENS = 24
_TEXT = " ".join(f"Order {n * 37} is due in {n % 9 + 2} days, at gate {n}." for n in range(80))
_TOKENS_COMPARED = 3
# Two sound builds differ by rounding alone, which stays well below this.
_LARGEST_LOGPROB_GAP = 1.5

Logprobs = dict[int, float]


class EngineTrial(Struct, frozen=True, kw_only=True):
    prompt_speed: float  # Tokens a second.
    generation_speed: float
    # Of the likeliest next tokens, from prompts read in batches and a token at a time.
    predictions: list[Logprobs]
    repeatable: bool  # Whether a cached prefix leaves the numbers as they were.

    @property
    def seconds(self) -> float:
        """For a call that is mostly prompt, as those of an evaluation are."""
        return _PROMPT_TOKENS / self.prompt_speed + _REPLY_TOKENS / self.generation_speed

    def agrees_with(self, reference: "EngineTrial") -> bool:
        return all(
            abs(ours.get(token, -math.inf) - logprob) <= _LARGEST_LOGPROB_GAP
            for ours, theirs in zip(self.predictions, reference.predictions, strict=True)
            for token, logprob in list(theirs.items())[:_TOKENS_COMPARED]
        )


class _Answer(Envelope):
    tokens: tuple[int, ...] = ()
    timings: dict[str, float | None] = msgspec.field(default_factory=dict)
    completion_probabilities: tuple[dict[str, Any], ...] = ()

    @property
    def prediction(self) -> Logprobs:
        top = (entry for place in self.completion_probabilities for entry in place["top_logprobs"])
        return {entry["id"]: entry["logprob"] for entry in top if entry["logprob"] is not None}


async def run_trial(weights: Weights, tuning: Tuning) -> EngineTrial:
    """Raises CallError if the engine does not start, or breaks."""
    context = min(1024, weights.trained_context)
    settings = server_settings(weights, context=context, slots=1, tuning=tuning)
    engine = await Engine.launch(settings | WITHOUT_SPECULATION | {"cache_ram_mib": 0})
    endpoint = Endpoint(engine.url, engine.key)
    try:
        return await _measure(endpoint)
    finally:
        await endpoint.close()
        await engine.stop()


async def _measure(endpoint: Endpoint) -> EngineTrial:
    async def post(path: str, **body: object) -> _Answer:
        return await endpoint.call(path, to_json(body), msgspec.json.Decoder(_Answer).decode)

    async def predict(prompt: tuple[int, ...], *, cached: bool) -> _Answer:
        # The grammar holds the reply to a whole character: the server withholds half of one.
        options = {"n_predict": 1, "n_probs": 40, "grammar": 'root ::= "a"'}
        return await post("completion", prompt=prompt, cache_prompt=cached, **options)

    tokens = (await post("tokenize", content=_TEXT)).tokens
    first = tokens[:_PROMPT_TOKENS]
    second = first[:_SHARED_TOKENS] + tokens[_SHARED_TOKENS - _PROMPT_TOKENS :]
    cold, stepwise, replies = [], [], []
    for prompt in (first, second):
        cold.append(await predict(prompt, cached=False))
        stepwise.append(await predict(prompt, cached=True))
        options = {"n_predict": _REPLY_TOKENS, "temperature": 0, "ignore_eos": True}
        replies.append(await post("completion", prompt=prompt, **options))
    after_a_prefix = await predict(first, cached=True)
    return EngineTrial(
        prompt_speed=max(answer.timings["prompt_per_second"] or 1 for answer in cold),
        generation_speed=max(answer.timings["predicted_per_second"] or 1 for answer in replies),
        predictions=[answer.prediction for answer in (*cold, *stepwise)],
        repeatable=after_a_prefix.prediction == cold[0].prediction,
    )
