"""Sentence embeddings from a small model that runs on this machine."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay.core.files.writing import replacing
from assay.core.observer import Observer
from assay.models.engine.cache import cache_folder

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_WINDOW = 256
_WORTH_THREADS = 16


def downloaded_embedder() -> "Embedder | None":
    """The model, if it is here. Asks no server and no person."""
    pointer = cache_folder() / "embeddings"
    folder = Path(pointer.read_text("utf-8")) if pointer.is_file() else None
    return _shared(folder) if folder and all((folder / f).is_file() for f in _FILES) else None


def open_embedder(observer: Observer, *, yes: bool) -> "Embedder":
    """Blocks while the model is fetched, with consent, the first time."""
    if embedder := downloaded_embedder():
        return embedder
    from assay.models.engine.hub import Repository

    repository = Repository(REPOSITORY, observer)
    repository.ask(_FILES, yes=yes)
    folder = repository.download(_FILES)
    with replacing(cache_folder() / "embeddings") as pointer:
        pointer.write(str(folder))
    return _shared(folder)


@cache
def _shared(folder: Path) -> "Embedder":
    return Embedder(folder)


class Embedder:
    """Loads on its first text. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The hub's cache names the folder for its commit.
        self.identity = f"{REPOSITORY}@{folder.name[:12]}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, so that a dot product is a cosine.

        Texts run side by side, never in one tensor: the model's 8-bit scales are chosen for a
        whole tensor, so a text's vector would depend on its neighbours.
        """
        if len(texts) < _WORTH_THREADS:
            rows = list(map(self._embed, texts))
        else:
            from concurrent.futures import ThreadPoolExecutor

            from assay.models.engine.settings import thread_count

            first = self._embed(texts[0])  # So that it loads once.
            with ThreadPoolExecutor(count if (count := thread_count()) > 0 else None) as pool:
                rows = [first, *pool.map(self._embed, texts[1:])]
        return np.array(rows, dtype=np.float32).reshape(-1, DIMENSIONS)

    def _embed(self, text: str) -> Vectors:
        """A long text is read whole, a window at a time, and its tokens are averaged."""
        start, *tokens, end = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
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

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / _FILES[0]))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(
            self._folder / _FILES[1], options, providers=["CPUExecutionProvider"]
        )
