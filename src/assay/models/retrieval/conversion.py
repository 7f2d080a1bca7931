"""Writes the published weights of MPNet as an 8-bit ONNX model, which is several times quicker.

Values are scaled in blocks. One scale for a whole tensor, as is usual, ruins this model: the
cosine with its true vectors falls to 0.91, against 0.999 here.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

from assay.models.embeddings import WINDOW

_LAYERS = _HEADS = 12
_BLOCK = 128
_SIGNATURE = """
<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
mpnet (int64[1, n] input_ids, int64[1, n] attention_mask, int64[1, n] token_type_ids)
=> (float[1, n, width] states)
"""
# Attention has a bias for each head, by how far the key is from the query.
_START = """
half_words = Gather(word_table, input_ids)
words = Cast<to = 1>(half_words)
one = Constant<value_int = 1>()
place = CumSum<exclusive = 1>(attention_mask, one)
places = Gather(place_table, place)
column = Transpose(place)
distance = Sub(place, column)
bias = Gather<axis = 2>(bias_table, distance)
"""


def convert(weights: Path, target: Path) -> None:
    graph = _Graph(load_file(weights))
    states = graph.norm("words", "places", "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        parts = ", ".join(graph.dense(states, f"{layer}.attention.attn.{part}") for part in "qkv")
        attended = graph.add(f"MultiHeadAttention<num_heads = {_HEADS}>({parts}, , , bias)")
        attended = graph.dense(attended, f"{layer}.attention.attn.o")
        states = graph.norm(attended, states, f"{layer}.attention")
        wide = graph.add(f"Gelu({graph.dense(states, f'{layer}.intermediate.dense')})")
        states = graph.norm(graph.dense(wide, f"{layer}.output.dense"), states, f"{layer}.output")
    nodes = "\n".join([_START, *graph.nodes, f"states = Identity({states})"])
    model = onnx.parser.parse_model(f"{_SIGNATURE} {{ {nodes} }}")
    for name, tensor in graph.tensors.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(tensor, name))
    # Weights in a file of their own are mapped into memory, and not parsed.
    onnx.save(model, target, save_as_external_data=True, location="weights")


class _Graph:
    """Each method adds a node, and returns the name of its output."""

    def __init__(self, weights: dict[str, NDArray[Any]]) -> None:
        self._weights = weights
        self.nodes: list[str] = []
        self.tensors = {
            "word_table": weights["embeddings.word_embeddings.weight"].astype(np.float16),
            "place_table": weights["embeddings.position_embeddings.weight"][2:],
            "bias_table": weights["encoder.relative_attention_bias.weight"][_buckets()].T[None],
        }

    def add(self, call: str) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(f"{name} = com.microsoft.{call}")
        return name

    def norm(self, first: str, second: str, layer: str) -> str:
        kept = (self._keep(self._weights[f"{layer}.LayerNorm.{p}"]) for p in ("weight", "bias"))
        return self.add(
            f"SkipLayerNormalization<epsilon = 0.00001>({first}, {second}, {', '.join(kept)})"
        )

    def dense(self, states: str, layer: str) -> str:
        weight, bias = (self._weights[f"{layer}.{part}"] for part in ("weight", "bias"))
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, _BLOCK)
        scales = abs(blocks).max(axis=2) / 127
        levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        return self.add(
            f"MatMulNBits<K = {columns}, N = {rows}, bits = 8, block_size = {_BLOCK}, "
            f"accuracy_level = 4>({states}, {self._keep(levels)}, {self._keep(scales)}, , , "
            f"{self._keep(bias)})"
        )

    def _keep(self, tensor: NDArray[Any]) -> str:
        name = f"tensor{len(self.tensors)}"
        self.tensors[name] = tensor
        return name


def _buckets() -> NDArray[np.intp]:
    """The row of each distance, the negative ones last: exact when near, logarithmic when far."""
    distances = np.r_[0:WINDOW, -WINDOW:0]
    far = 8 + 2 * np.log2(np.maximum(abs(distances), 8) / 8)
    rows = np.minimum(abs(distances), np.minimum(far, 15)).astype(np.intp)
    return np.asarray(rows + 16 * (distances > 0))
