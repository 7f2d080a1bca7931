"""What GGUF files say about themselves: in their names, and in their headers."""

import math
import mmap
import re
import struct
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assay.core.errors import CallError, Cause

# The usual balance of size and quality first, then better ones, then what is left.
_PREFERRED = (
    "Q4_K_M", "Q4_K_XL", "Q4_K_S", "Q4_K", "Q5_K_M", "Q5_K_S", "Q6_K", "Q8_0", "Q4_0", "MXFP4",
    "Q5_K_XL", "Q6_K_XL", "Q8_K_XL", "F16", "FP16", "BF16",
)  # fmt: skip
_PART = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_LABEL = re.compile(
    r"(?<![A-Z0-9])(?:UD-)?(?:[IT]?Q\d(?:_[A-Z0-9]{1,3})*|(?:B?F|FP|MXFP|NVFP)\d+(?:_MOE)?)"
    r"(?![A-Z0-9])"
)
_DRAFTER = "(?:mtp|eagle3?|dflash|dspark)"
# Vision projectors, calibration data and drafters are GGUF files too, but no models.
_COMPANION = re.compile(
    rf"mmproj|(?:^|/)(?:imatrix[^/]*$|{_DRAFTER}[-_/])|\.imatrix\.gguf$", re.IGNORECASE
)
# Further on in a name, the word marks a drafter or else a model that has one built in.
_MAYBE_DRAFTER = re.compile(rf"[-_.]{_DRAFTER}[-_.]", re.IGNORECASE)

_STRING, _ARRAY = 8, 9
_SCALAR_FORMATS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))


def parts_of(name: str) -> list[str]:
    """The names of all parts of the model that the file `name` belongs to, in order."""
    match = _PART.search(name)
    if not match or not (count := int(match[1])):
        return [name]
    return [_PART.sub(f"-{index:05}-of-{count:05}", name) for index in range(1, count + 1)]


def models_among(files: Collection[str]) -> list[str]:
    """The GGUF models, each by its first part."""
    ggufs = sorted({parts_of(file)[0] for file in files if file.lower().endswith(".gguf")})
    return [file for file in ggufs if not _COMPANION.search(file)]


def choose(repository: str, files: Collection[str], quantization: str | None) -> list[str]:
    """The files of the wanted GGUF model among a repository's, or none if it holds no GGUF."""
    models = models_among(files)
    if not models:
        return []
    named = [model for model in models if stem_of(model).upper() == quantization]
    if not _MAYBE_DRAFTER.search(f"{repository}."):
        models = [model for model in models if not _MAYBE_DRAFTER.search(model)] or models
    labels = {model: label_of(model) for model in models}
    wanted = quantization or _default(set(labels.values()))
    matches = (
        [model for model in models if labels[model] == wanted]
        or named
        # As in llama.cpp, Q4_K_XL also names unsloth's UD-Q4_K_XL.
        or [model for model in models if labels[model] == f"UD-{wanted}"]
    )
    if not matches:
        problem = f"has no {wanted} file" if wanted else "has none of the usual quantizations"
        raise CallError(
            Cause.MODEL_MISSING,
            f"{repository} {problem}. Write local:{repository}:QUANT with one of: "
            f"{', '.join(sorted(set(labels.values())))}.",
        )
    # Some repositories offer the same model both whole and split.
    if len({stem_of(model) for model in matches}) > 1:
        raise CallError(
            Cause.MODEL_MISSING,
            f"{repository} has several {wanted} models. Write local:{repository}:NAME with one "
            f"of: {', '.join(map(stem_of, matches))}.",
        )
    parts = min(map(parts_of, matches), key=len)
    if missing := [part for part in parts if part not in files]:
        raise CallError(
            Cause.MODEL_MISSING,
            f"{repository} lacks {', '.join(missing)}. Choose another quantization.",
        )
    return parts


def stem_of(name: str) -> str:
    return Path(_PART.sub("", name)).stem


def label_of(name: str) -> str:
    """The quantization that a file's name, or else its folder's, ends with."""
    found: list[str] = _LABEL.findall(name.upper())
    return found[-1] if found else stem_of(name).upper()


def _default(labels: set[str]) -> str | None:
    if len(labels) == 1:
        return next(iter(labels))
    usual = (prefix + label for label in _PREFERRED for prefix in ("", "UD-"))
    return next((label for label in usual if label in labels), None)


@dataclass(frozen=True, slots=True)
class GgufHeader:
    metadata: dict[str, Any]
    parameters: int

    @property
    def chat_template(self) -> str:
        return str(self.metadata.get("tokenizer.chat_template", ""))

    def number(self, key: str) -> int:
        """A size of the architecture, or 0. Where it varies by layer, the largest."""
        value = self.metadata.get(f"{self.metadata.get('general.architecture')}.{key}", 0)
        return int(max(value, default=0) if isinstance(value, tuple) else value)


def read_header(path: Path) -> GgufHeader:
    """Read the metadata, but for lists of strings. `gguf.GGUFReader` spends seconds on those."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _HeaderReader(data).read()
    except (ValueError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise CallError(
            Cause.UNSUPPORTED,
            f"{path} is not a GGUF file, or is damaged. Download it again; for safetensors, "
            "name the folder that holds them.",
        ) from error


class _HeaderReader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._offset = 0

    def read(self) -> GgufHeader:
        magic, version, tensors, pairs = self._unpack("4sIQQ")
        if magic != b"GGUF" or version not in (2, 3):
            raise ValueError("unknown signature")
        metadata = {self._string(): self._value(*self._unpack("I")) for _ in range(pairs)}
        return GgufHeader(metadata, sum(self._tensor_size() for _ in range(tensors)))

    def _tensor_size(self) -> int:
        self._string()
        (dimensions,) = self._unpack("I")
        *shape, _type, _offset = self._unpack(f"{dimensions}QIQ")
        return int(math.prod(shape))

    def _value(self, kind: int) -> object:
        if kind == _STRING:
            return self._string()
        if kind != _ARRAY:
            return self._unpack(_SCALAR_FORMATS[kind])[0]
        item_kind, count = self._unpack("IQ")
        if item_kind != _STRING:
            return self._unpack(f"{count}{_SCALAR_FORMATS[item_kind]}")
        for _ in range(count):
            self._offset += 8 + struct.unpack_from("<Q", self._data, self._offset)[0]
        return ()

    def _string(self) -> str:
        (length,) = self._unpack("Q")
        text: bytes = self._unpack(f"{length}s")[0]
        return text.decode(errors="replace")

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self._offset)
        self._offset += struct.calcsize(f"<{layout}")
        return values
