"""From the text after `mlx:` or `nli:` to a folder of safetensors."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from assay.core.errors import CallError, Cause
from assay.core.files.text import read_text
from assay.core.observer import Observer
from assay.models.engine.cache import CacheEntry, Record, stamp
from assay.models.engine.weights import REPOSITORY, digest_of
from assay.models.references import ModelSpec
from assay.models.schemas import parse_json

# What mlx-lm reads, without the Python files that a repository may bring.
_PATTERNS = ("model*.safetensors", "*.json", "*.jinja", "*.model", "*.tiktoken", "merges.txt")
_WINDOW_KEYS = ("max_position_embeddings", "max_sequence_length", "seq_length", "n_positions")


def prepared(spec: ModelSpec) -> Record | None:
    """The model, if it is here and was hashed before. Asks no server."""
    if (folder := _folder(spec)).is_dir():
        return _entry(spec, folder).peek(_files_in(folder))
    return _entry(spec, spec.name).peek([])


def obtain(spec: ModelSpec, *, yes: bool, observer: Observer) -> Record:
    """Find or download the model. Blocks until it is on disk."""
    named = f"{spec.provider}:{spec.name}"
    try:
        if (folder := _folder(spec)).is_dir():
            files = _files_in(folder)
            describe = partial(_describe, spec, folder, files, observer)
            return _entry(spec, folder).get(files, describe, observer)
        if REPOSITORY.fullmatch(spec.name):
            return _entry(spec, spec.name).get([], lambda: _download(spec, yes, observer), observer)
    except OSError as error:
        raise CallError(Cause.MODEL_MISSING, f"Could not prepare {named}: {error}.") from None
    raise CallError(
        Cause.MODEL_MISSING,
        f"{named} names no model. Give OWNER/REPO, or the path of a safetensors folder.",
    )


def _folder(spec: ModelSpec) -> Path:
    return (spec.base / os.path.expanduser(spec.name)).resolve()  # noqa: PTH111 (this never raises)


def _entry(spec: ModelSpec, source: str | Path) -> CacheEntry:
    return CacheEntry(f"{spec.provider}-{Path(source).name}", key=str(source))


def _wanted(names: Iterable[str]) -> list[str]:
    return sorted(n for n in names if "/" not in n and any(map(Path(n).match, _PATTERNS)))


def _files_in(folder: Path) -> list[Path]:
    return [folder / name for name in _wanted(path.name for path in folder.iterdir())]


def _require_weights(names: list[str], source: object) -> None:
    if "config.json" not in names or not any(name.endswith(".safetensors") for name in names):
        raise CallError(
            Cause.UNSUPPORTED,
            f"{source} holds no model*.safetensors with a config.json. For GGUF, use local:.",
        )


def _download(spec: ModelSpec, yes: bool, observer: Observer) -> Record:
    from assay.models.engine.hub import Repository

    repository = Repository(spec.name, observer)
    names = _wanted(repository.sizes)
    _require_weights(names, spec.name)
    repository.ask(names, yes=yes)
    folder = repository.download(names)
    return _describe(spec, folder, [folder / name for name in names], observer)


def _describe(spec: ModelSpec, folder: Path, files: list[Path], observer: Observer) -> Record:
    _require_weights([file.name for file in files], folder)
    stamps = stamp(files)
    config = _read_object(folder / "config.json")
    text_config = config.get("text_config")
    layers = (config, text_config if isinstance(text_config, dict) else {})
    windows = (layer.get(key) for layer in layers for key in _WINDOW_KEYS)
    return Record(
        path=str(folder),
        chat_template=_chat_template(folder) if spec.provider == "mlx" else "",
        # With the template and the tokenizer, which shape a reply as the tensors do.
        digest=digest_of(files, observer),
        parameters=0,  # Packed tensors hide the number.
        trained_context=next((window for window in windows if isinstance(window, int)), 0),
        served=stamps,
    )


def _chat_template(folder: Path) -> str:
    if (path := folder / "chat_template.jinja").is_file():
        return read_text(path)
    config = _read_object(folder / "tokenizer_config.json")
    if template := config.get("chat_template") or config.get("chat_template_type"):
        return str(template)
    raise CallError(
        Cause.UNSUPPORTED,
        f"{folder} has no chat template. Use the model's instruction-tuned variant.",
    )


def _read_object(path: Path) -> dict[str, Any]:
    try:
        if isinstance(found := parse_json(read_text(path)) if path.exists() else {}, dict):
            return found
    except ValueError:
        pass
    raise CallError(Cause.UNSUPPORTED, f"{path} is not a JSON object. Fetch the model again.")
