"""Writes the published weights of MPNet as an 8-bit ONNX model, which is several times quicker.

A few of its values are far larger than the rest, so the usual one scale for a whole tensor ruins
it: the cosine with its true vectors falls to 0.91. Here each token has its own scale, and a
rotation, which the weights undo, first spreads each large value over its neighbours.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

from assay.models.embeddings import WINDOW

_LAYERS = _HEADS = 12
_BLOCK = 64  # Values that are rotated together.
_LEVELS = 63  # Of a weight. With more, sums overflow on processors that have only AVX2.
_SIGNATURE = """
<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
mpnet (int64[1, n] input_ids, int64[1, n] attention_mask, int64[1, n] token_type_ids)
=> (float[1, n, width] states)
"""
# Attention has a bias for each head, by how far the key is from the query.
_START = f"""
in_blocks = Constant<value_ints = [-1, {_BLOCK}]>()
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
        parts = graph.dense(states, *(f"{layer}.attention.attn.{part}" for part in "qkv"))
        graph.nodes.append(f"{parts}q, {parts}k, {parts}v = Split<axis = 2>({parts})")
        attention = f"com.microsoft.MultiHeadAttention<num_heads = {_HEADS}>"
        attended = graph.add(f"{attention}({parts}q, {parts}k, {parts}v, , , bias)")
        attended = graph.dense(attended, f"{layer}.attention.attn.o")
        states = graph.norm(attended, states, f"{layer}.attention")
        wide = graph.dense(states, f"{layer}.intermediate.dense")
        wide = graph.add(f"com.microsoft.Gelu({wide})")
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
            "rotation": _rotation(),
        }

    def add(self, call: str) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(f"{name} = {call}")
        return name

    def norm(self, first: str, second: str, layer: str) -> str:
        kept = (self._keep(self._weights[f"{layer}.LayerNorm.{p}"]) for p in ("weight", "bias"))
        inputs = ", ".join([first, second, *kept])
        return self.add(f"com.microsoft.SkipLayerNormalization<epsilon = 0.00001>({inputs})")

    def dense(self, states: str, *layers: str) -> str:
        """The outputs of several layers stand side by side."""
        weight, bias = (
            np.concatenate([self._weights[f"{layer}.{part}"] for layer in layers])
            for part in ("weight", "bias")
        )
        weight = (weight.reshape(-1, _BLOCK) @ _rotation()).reshape(weight.shape).T
        scales = abs(weight).max(axis=0) / _LEVELS
        kept = f"{self._keep(np.rint(weight / scales).astype(np.int8))}, {self._keep(scales)}"
        blocks = self.add(f"Reshape({states}, in_blocks)")
        rotated = self.add(f"MatMul({blocks}, rotation)")
        shape = self.add(f"Shape({states})")
        rotated = self.add(f"Reshape({rotated}, {shape})")
        sizes = self.add(f"Abs({rotated})")
        peaks = self.add(f"ReduceMax<axes = [2]>({sizes})")
        scaled = self.add(f"Div({rotated}, {peaks})")
        product = self.add(f"com.microsoft.DynamicQuantizeMatMul({scaled}, {kept})")
        product = self.add(f"Mul({product}, {peaks})")
        return self.add(f"Add({product}, {self._keep(bias)})")

    def _keep(self, tensor: NDArray[Any]) -> str:
        name = f"tensor{len(self.tensors)}"
        self.tensors[name] = tensor
        return name


def _rotation() -> NDArray[np.float32]:
    """A Hadamard matrix, whose rows are at right angles and of length 1."""
    matrix: NDArray[Any] = np.ones((1, 1))
    while len(matrix) < _BLOCK:
        matrix = np.kron(matrix, [[1, 1], [1, -1]])
    return np.asarray(matrix / np.sqrt(_BLOCK), dtype=np.float32)


def _buckets() -> NDArray[np.intp]:
    """The row of each distance, the negative ones last: exact when near, logarithmic when far."""
    distances = np.r_[0:WINDOW, -WINDOW:0]
    far = 8 + 2 * np.log2(np.maximum(abs(distances), 8) / 8)
    rows = np.minimum(abs(distances), np.minimum(far, 15)).astype(np.intp)
    return np.asarray(rows + 16 * (distances > 0))
