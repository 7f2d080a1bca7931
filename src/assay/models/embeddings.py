"""Sentence embeddings from a small model that runs on this machine."""

from collections.abc import Sequence
from pathlib import Path

from assay.core.errors import missing_extra
from assay.core.files.writing import replacing
from assay.core.observer import Observer
from assay.models.engine.cache import cache_folder

try:
    import numpy as np
    import onnxruntime
    from numpy.typing import NDArray
    from tokenizers import Tokenizer
except ImportError:
    raise missing_extra("Comparing by meaning", "embeddings") from None

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_WINDOW = 256


def downloaded_folder() -> Path | None:
    """Where the model is, if it is here. Asks no server."""
    pointer = cache_folder() / "embeddings"
    folder = Path(pointer.read_text("utf-8")) if pointer.is_file() else None
    return folder if folder and all((folder / file).is_file() for file in _FILES) else None


def _download(observer: Observer, yes: bool) -> Path:
    from assay.models.engine.hub import Repository

    repository = Repository(REPOSITORY, observer)
    repository.ask(_FILES, yes=yes)
    folder = repository.download(_FILES)
    with replacing(cache_folder() / "embeddings") as pointer:
        pointer.write(str(folder))
    return folder


class Embedder:
    def __init__(self, observer: Observer, *, yes: bool) -> None:
        """Blocks while the model is fetched, with consent, the first time."""
        tokenizer, weights = ((downloaded_folder() or _download(observer, yes)) / f for f in _FILES)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text, so that a dot product is a cosine."""
        return np.stack([self._embed(text) for text in texts])

    def _embed(self, text: str) -> NDArray[np.float32]:
        """A long text is read whole, a window at a time, and its tokens are averaged."""
        start, *tokens, end = self._tokenizer.encode(text).ids
        total = np.float32(0)
        for at in range(0, len(tokens) or 1, _WINDOW - 2):
            ids = np.array([[start, *tokens[at : at + _WINDOW - 2], end]], dtype=np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            total = total + self._session.run(None, inputs)[0][0].sum(axis=0)
        return np.asarray(total / np.linalg.norm(total), dtype=np.float32)
