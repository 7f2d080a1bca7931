"""Sentence embeddings from a small model that runs on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay.core.errors import AssayError
from assay.core.files.writing import replacing
from assay.core.observer import Observer
from assay.models.engine.cache import cache_folder

Vectors = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
WINDOW = 256
_WORTH_THREADS = 16


def downloaded_embedder() -> "Embedder | None":
    """The model, if it is here. Asks no server and no person."""
    pointer = cache_folder() / "embeddings"
    folder = Path(pointer.read_text("utf-8")) if pointer.is_file() else None
    return _small(folder) if folder and all((folder / f).is_file() for f in FILES) else None


def open_embedder(observer: Observer, *, yes: bool) -> "Embedder":
    """Blocks while the model is fetched, with consent, the first time."""
    if embedder := downloaded_embedder():
        return embedder
    from assay.models.engine.hub import Repository

    repository = Repository(REPOSITORY, observer)
    repository.ask(FILES, yes=yes)
    folder = repository.download(FILES)
    with replacing(cache_folder() / "embeddings") as pointer:
        pointer.write(str(folder))
    return _small(folder)


def _small(folder: Path) -> "Embedder":
    # The hub's cache names the folder for its commit.
    return shared_embedder(folder, f"{REPOSITORY}@{folder.name[:12]}", DIMENSIONS)


@cache
def shared_embedder(folder: Path, identity: str, dimensions: int) -> "Embedder":
    return Embedder(folder, identity, dimensions)


class Embedder:
    """Loads on its first text. Threads may share it."""

    def __init__(self, folder: Path, identity: str, dimensions: int) -> None:
        self._folder = folder
        self.identity, self.dimensions = identity, dimensions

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
        return np.array(rows, dtype=np.float32).reshape(-1, self.dimensions)

    def knows(self, word: str) -> bool:
        """Whether its vocabulary has the word whole."""
        return self._tokenizer.token_to_id(word) is not None

    def _embed(self, text: str) -> Vectors:
        """A long text is read whole, a window at a time, and its tokens are averaged."""
        start, *tokens, end = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        total = np.float32(0)
        for at in range(0, len(tokens) or 1, WINDOW - 2):
            ids = np.array([[start, *tokens[at : at + WINDOW - 2], end]], dtype=np.int64)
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

        with self._loading():
            tokenizer = Tokenizer.from_file(str(self._folder / FILES[0]))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # A failure is raised too.
        with self._loading():
            return onnxruntime.InferenceSession(
                self._folder / FILES[1], options, providers=["CPUExecutionProvider"]
            )

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Neither library has a base class of its own.
            raise AssayError(
                f"Cannot load the embedding model: {error}. Delete {self._folder}, and add --yes "
                "to fetch it again."
            ) from None
