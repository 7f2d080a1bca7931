"""Writes a safetensors checkpoint as one GGUF file, a tensor at a time."""

import math
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy bfloat16, which most checkpoints use)
import msgspec
import numpy as np
from gguf import GGMLQuantizationType as Encoding
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.models.engine.conversion.architecture import Tensor, read_architecture
from assay.models.engine.conversion.checkpoint import UnconvertibleError, read_json
from assay.models.engine.conversion.vocabulary import Vocabulary

QUANTIZATIONS = ("Q8_0", "Q5_1", "Q5_0", "Q4_1", "Q4_0", "F16", "BF16", "F32")

_SINGLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_DESCRIPTIONS = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
)
# Few enough values that the quantizer's temporary arrays stay in the processor's cache.
_CHUNK_VALUES = 1 << 18


class _Index(msgspec.Struct):
    weight_map: dict[str, str]


def check_quantization(quantization: str) -> str:
    if quantization not in QUANTIZATIONS:
        raise CallError(
            Cause.UNSUPPORTED,
            f"Safetensors cannot be converted to {quantization}. Choose one of "
            f"{', '.join(QUANTIZATIONS)}, or use a GGUF repository that has it.",
        )
    return quantization


def needed_files(repository: str, files: Collection[str]) -> tuple[list[str], list[str]]:
    """Of a repository's files, those that describe the model and those that hold its tensors."""
    tensors = [_SINGLE] if _SINGLE in files else []
    if not tensors and _INDEX in files:
        tensors = [_INDEX, *(f for f in files if Path(f).match("model*-of-*.safetensors"))]
        tensors = [file for file in tensors if "/" not in file]
    if not tensors or "config.json" not in files:
        raise CallError(
            Cause.UNSUPPORTED,
            f"{repository} holds neither a GGUF model nor {_SINGLE} with a config.json. "
            "Use a GGUF repository of this model.",
        )
    return [file for file in _DESCRIPTIONS if file in files], tensors


class Conversion:
    """Making one checks all but the tensors, which need not be on disk until `write`."""

    def __init__(self, folder: Path, name: str, quantization: str) -> None:
        self._folder = folder
        self._name = name
        self._encoding = Encoding[check_quantization(quantization)]
        with self._refusals():
            self._model = read_architecture(folder)
            self._vocabulary = Vocabulary(folder, self._model.vocab_size)

    def write(self, path: Path, observer: Observer) -> None:
        """Write the GGUF file. It holds no name or date, so equal weights get equal digests."""
        tensors = list(self._model.tensors())
        total = sum(math.prod(self._stored_shape(tensor)) for tensor in tensors)
        label = f"Converting {self._name} to {self._encoding.name}"
        with self._refusals(), closing(gguf.GGUFWriter(path, self._model.family.name)) as writer:
            shards = _locate_tensors(self._folder, tensors)
            divisors = self._model.rope_divisors()
            self._write_header(writer, tensors, divisors)
            with observer.progress(label, total, "bytes") as advance:
                for tensor in tensors:
                    data = self._encode(tensor, shards[tensor.source])
                    writer.write_tensor_data(data)
                    advance(data.nbytes)
            if divisors is not None:
                writer.write_tensor_data(divisors)

    def _write_header(
        self, writer: gguf.GGUFWriter, tensors: list[Tensor], divisors: NDArray[np.float32] | None
    ) -> None:
        prefix = "ALL" if self._encoding == Encoding.F32 else "MOSTLY"
        writer.add_file_type(gguf.LlamaFileType[f"{prefix}_{self._encoding.name}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        self._model.describe(writer)
        self._vocabulary.describe(writer)
        for tensor in tensors:
            shape = self._stored_shape(tensor)
            writer.add_tensor_info(
                tensor.name, shape, np.dtype(np.uint8), math.prod(shape), self._encoding_of(tensor)
            )
        if divisors is not None:
            writer.add_tensor_info(
                "rope_freqs.weight", divisors.shape, divisors.dtype, divisors.nbytes
            )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()

    def _encoding_of(self, tensor: Tensor) -> Encoding:
        block, _ = gguf.GGML_QUANT_SIZES[self._encoding]
        if len(tensor.shape) == 1:
            return Encoding.F32
        if tensor.shape[-1] % block:
            return Encoding.F16
        # The embedding and output tables suffer most from coarse rounding.
        if block > 1 and not tensor.name.startswith("blk."):
            return Encoding.Q8_0
        return self._encoding

    def _stored_shape(self, tensor: Tensor) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(tensor.shape, self._encoding_of(tensor))

    def _encode(self, tensor: Tensor, shard: Path) -> NDArray[np.uint8]:
        encoding = self._encoding_of(tensor)
        data = np.empty(self._stored_shape(tensor), dtype=np.uint8)
        # Opened for each tensor, so that the pages already read leave this process's memory.
        with safe_open(shard, framework="numpy") as file:
            if len(tensor.shape) == 1:
                return _quantize(file.get_tensor(tensor.source), encoding)
            source = file.get_slice(tensor.source)
            rows, columns = tensor.shape
            step = max(1, _CHUNK_VALUES // columns)
            for start in range(0, rows, step):
                chunk = slice(start, min(start + step, rows))
                data[chunk] = _quantize(source[chunk], encoding)
        if not tensor.rotary_heads:
            return data
        # transformers rotates a head's first half against its second; llama.cpp, neighbours.
        halves = data.reshape(tensor.rotary_heads, 2, -1, data.shape[-1])
        return halves.swapaxes(1, 2).reshape(data.shape)

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except UnconvertibleError as error:
            raise CallError(
                Cause.UNSUPPORTED,
                f"{self._name} cannot be converted: {error}. Use a GGUF build of an "
                "instruction-tuned model instead, as local:OWNER/REPO-GGUF or local:FILE.gguf.",
            ) from error


def _quantize(values: NDArray[Any], encoding: Encoding) -> NDArray[np.uint8]:
    return gguf.quantize(values.astype(np.float32), encoding).view(np.uint8)


def _shards(folder: Path) -> list[Path]:
    if (folder / _SINGLE).is_file():
        return [folder / _SINGLE]
    if (folder / _INDEX).is_file():
        names = read_json(folder / _INDEX, _Index).weight_map.values()
        return sorted({folder / Path(name).name for name in names})
    return sorted(folder.glob("*.safetensors"))


def _locate_tensors(folder: Path, tensors: list[Tensor]) -> dict[str, Path]:
    """The file of each tensor, once it is certain that the files hold this model and no more."""
    expected = {tensor.source: tensor.shape for tensor in tensors}
    located: dict[str, Path] = {}
    for shard in _shards(folder):
        for name, shape, dtype in _list_tensors(shard):
            if name not in expected:
                # Copies of what is derived: rotary frequencies, and an output table that is tied.
                if name.endswith("rotary_emb.inv_freq") or name == "lm_head.weight":
                    continue
                raise UnconvertibleError(f"its tensor {name} is no part of its architecture")
            if name in located:
                raise UnconvertibleError(f"its tensor {name} is in more than one file")
            if shape != expected[name] or dtype not in ("BF16", "F16", "F32"):
                raise UnconvertibleError(
                    f"its tensor {name} is {dtype} {shape}, "
                    f"where config.json implies floats of shape {expected[name]}"
                )
            located[name] = shard
    if missing := sorted(expected.keys() - located.keys()):
        raise UnconvertibleError(f"it lacks the tensor {missing[0]}")
    return located


def _list_tensors(shard: Path) -> list[tuple[str, tuple[int, ...], str]]:
    try:
        with safe_open(shard, framework="numpy") as file:
            slices = {name: file.get_slice(name) for name in file.offset_keys()}
            return [(name, tuple(s.get_shape()), s.get_dtype()) for name, s in slices.items()]
    except (SafetensorError, FileNotFoundError) as error:
        raise CallError(
            Cause.MODEL_MISSING, f"{shard} is missing or damaged ({error}). Download it again."
        ) from error
