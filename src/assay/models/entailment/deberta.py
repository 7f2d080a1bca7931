"""DeBERTa-v3 as a classifier of pairs of texts, in NumPy.

These models are published as safetensors. Their time goes into matrix products, which NumPy does
as fast as PyTorch, so they need no runtime of their own.
"""

import math
from functools import reduce
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from assay.models.blas import one_thread

Matrix = NDArray[np.float32]

_WORDS = "deberta.embeddings.word_embeddings.weight"
_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)
# The one layout that is computed here, which every DeBERTa-v3 has.
_LAYOUT = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "hidden_act": "gelu",
    "type_vocab_size": 0,
}


class _Config(Struct):
    id2label: dict[int, str]
    num_hidden_layers: int
    num_attention_heads: int
    position_buckets: int
    max_position_embeddings: int
    layer_norm_eps: float


class Deberta:
    @one_thread()
    def __init__(self, folder: Path) -> None:
        """Raises ValueError if the folder holds another kind of model."""
        written = msgspec.json.decode((folder / "config.json").read_bytes(), type=dict)
        if not _LAYOUT.items() <= written.items() or written.get("conv_kernel_size"):
            raise ValueError("it is not a DeBERTa-v3")
        self._config = config = msgspec.convert(written, _Config, str_keys=True)
        self.labels = [label.lower() for _, label in sorted(config.id2label.items())]
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # So "[SEP]" in a text separates nothing.
        stored = load_file(folder / "model.safetensors")
        self._words = stored.pop(_WORDS)  # Over half of the weights, and few rows are ever read.
        self._weights = {
            name.removeprefix("deberta."): stored.pop(name).astype(np.float32, copy=False)
            for name in list(stored)
        }
        distances = self._norm(self._weights["encoder.rel_embeddings.weight"], "encoder")
        self._layers = [f"encoder.layer.{number}" for number in range(config.num_hidden_layers)]
        self._distances = {
            (layer, part): self._heads(distances, layer, part)
            for layer in self._layers
            for part in ("query", "key")
        }

    def tokens(self, first: str, second: str) -> list[int]:
        return list(self._tokenizer.encode(first, second).ids)

    @one_thread()
    def classify(self, tokens: list[int]) -> dict[str, float]:
        """The probability of each label."""
        states = self._norm(self._words[tokens].astype(np.float32), "embeddings")
        buckets = self._buckets(len(tokens))
        for layer in self._layers:
            attended = self._attend(states, layer, buckets)
            output = f"{layer}.attention.output"
            states = self._norm(states + self._dense(attended, f"{output}.dense"), output)
            wide = _gelu(self._dense(states, f"{layer}.intermediate.dense"))
            output = f"{layer}.output"
            states = self._norm(states + self._dense(wide, f"{output}.dense"), output)
        scores = self._dense(_gelu(self._dense(states[0], "pooler.dense")), "classifier")
        return dict(zip(self.labels, _softmax(scores).tolist(), strict=True))

    def _buckets(self, length: int) -> NDArray[np.intp]:
        """The row that stands for each pair's distance: exact when near, logarithmic when far."""
        span = self._config.position_buckets
        near, farthest = span // 2, self._config.max_position_embeddings - 1
        apart = np.subtract.outer(np.arange(length), np.arange(length))
        growth = np.log(np.maximum(abs(apart), near) / near) / math.log(farthest / near)
        far = np.sign(apart) * (np.ceil(growth * (near - 1)) + near)
        rows = np.where(abs(apart) <= near, apart, far) + span
        return np.asarray(rows.clip(0, 2 * span - 1), dtype=np.intp)

    def _attend(self, states: Matrix, layer: str, buckets: NDArray[np.intp]) -> Matrix:
        """A score has three parts: word to word, word to distance, and distance to word."""
        query, key, value = (self._heads(states, layer, part) for part in ("query", "key", "value"))
        used = slice(first := buckets.min(), buckets.max() + 1)
        each, rows = np.arange(len(states)), buckets - first
        scores = query @ key.mT
        scores += (query @ self._distances[layer, "key"][:, used].mT)[:, each[:, None], rows]
        scores += (key @ self._distances[layer, "query"][:, used].mT)[:, each, rows]
        shares = _softmax(scores / math.sqrt(3 * query.shape[-1]))
        return (shares @ value).swapaxes(0, 1).reshape(states.shape)

    def _heads(self, states: Matrix, layer: str, part: str) -> Matrix:
        projected = self._dense(states, f"{layer}.attention.self.{part}_proj")
        return projected.reshape(len(states), self._config.num_attention_heads, -1).swapaxes(0, 1)

    def _dense(self, states: Matrix, name: str) -> Matrix:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(-1, keepdims=True)
        spread = np.sqrt((centred * centred).mean(-1, keepdims=True) + self._config.layer_norm_eps)
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray(centred / spread * weight + bias)


def _gelu(x: Matrix) -> Matrix:
    """NumPy has no error function. This is formula 7.1.26 of Abramowitz and Stegun."""
    size = abs(x)
    step = 1 / (1 + 0.3275911 / math.sqrt(2) * size)
    tail = np.exp(-0.5 * x * x) * reduce(lambda total, term: (total + term) * step, _TERMS, 0 * x)
    return np.asarray(np.maximum(x, 0) - 0.5 * size * tail)


def _softmax(scores: Matrix) -> Matrix:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))
