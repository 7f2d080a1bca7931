"""Finding the model here, or fetching it with consent. Without it, nothing heavy is imported."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from assay.core.errors import AssayError, InputError
from assay.core.files.writing import replacing
from assay.core.observer import Observer
from assay.models.engine.cache import cache_folder

if TYPE_CHECKING:
    from assay.models.embeddings import Embedder

REPOSITORY = "sentence-transformers/all-mpnet-base-v2"
_FILES = ("tokenizer.json", "model.safetensors")
_QUESTION = f"Download {REPOSITORY} (438 MB), to find pages by meaning as well as by words?"
_DIMENSIONS = 768
_CONVERSION = 2  # Another conversion gives other vectors, so it takes another number.


def _folder() -> Path:
    return cache_folder() / f"retrieval-{_CONVERSION}"


def is_wanted() -> bool:
    choice = os.environ.get("ASSAY_RETRIEVAL") or "meaning"
    if choice not in ("meaning", "words"):
        raise InputError(f"ASSAY_RETRIEVAL is {choice!r}. Set it to words, or unset it.")
    return choice == "meaning"


def retrieval_embedder() -> "Embedder | None":
    """The model, if it is here and wanted. Asks no server and no person."""
    if not (is_wanted() and (identity := _folder() / "identity").is_file()):
        return None
    from assay.models.embeddings import shared_embedder

    return shared_embedder(_folder(), identity.read_text("utf-8"), _DIMENSIONS)


def offer_retrieval_model(observer: Observer, *, yes: bool) -> None:
    """Fetch it if the user agrees. One who says no is not asked again, and a failure is told."""
    declined = _folder().with_name("retrieval-declined")
    if not is_wanted() or (_folder() / "identity").is_file():
        return
    if not yes:
        answer = None if declined.exists() else observer.confirm(_QUESTION)
        if answer is False:
            with suppress(AssayError), replacing(declined):
                pass
        if answer is None and not declined.exists():
            observer.notice(
                f"Pages are found by their words alone. Add --yes once, to download {REPOSITORY} "
                "(438 MB) and find them by meaning too."
            )
        if not answer:
            return
    try:
        _prepare(observer)
    except (AssayError, OSError) as error:
        observer.notice(f"Going on by words alone. {error}")


def _prepare(observer: Observer) -> None:
    from filelock import FileLock

    from assay.models.embeddings import FILES
    from assay.models.engine.hub import Repository
    from assay.models.retrieval.conversion import convert

    folder = _folder()
    with FileLock(folder.with_suffix(".lock")):
        if (folder / "identity").is_file():  # Another process was quicker.
            return
        repository = Repository(REPOSITORY, observer)
        repository.ask(_FILES, yes=True)
        downloaded = repository.download(_FILES)
        tokenizer, weights = (downloaded / file for file in _FILES)
        shutil.rmtree(folder, ignore_errors=True)
        (folder / FILES[1]).parent.mkdir(parents=True)
        shutil.copyfile(tokenizer, folder / FILES[0])
        convert(weights, folder / FILES[1])
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        with replacing(folder / "identity") as identity:  # Last, as the sign that all is there.
            identity.write(f"{REPOSITORY}@{digest[:12]}.{_CONVERSION}")
