"""From the text after `local:` to a GGUF file on disk.

The modules that download and convert are imported only when there is such work to do: they take
a hundred times longer to load than a cached model takes to find.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.models.engine import gguf_files
from assay.models.engine.cache import CacheEntry, Record, stamp
from assay.models.engine.projectors import projector_beside, projector_in_repository

DEFAULT_CONVERSION = "Q8_0"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"

REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_QUANTIZATION = re.compile(r"[\w.-]+", re.ASCII)
_FOLDER_SUFFIXES = (".safetensors", ".json", ".jinja")
_HASH_BLOCK = 1 << 22


@dataclass(frozen=True, slots=True)
class Weights:
    """A GGUF model that is ready to serve. For a split model, `path` is the first part."""

    path: Path
    digest: str
    parameters: int
    trained_context: int
    chat_template: str
    projector: Path | None = None  # What lets it see images. The digest covers it too.

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(
            path=Path(record.path),
            digest=record.digest,
            parameters=record.parameters,
            trained_context=record.trained_context,
            chat_template=record.chat_template,
            projector=Path(record.projector) if record.projector else None,
        )


class _Lookup(NamedTuple):
    entry: CacheEntry
    sources: list[Path]
    make: Callable[[], Record]


def prepared(source: str, base: Path) -> Record | None:
    """What `obtain` would find with nothing to download, convert or hash."""
    try:
        entry, sources, _ = _locate(source, base, False, Observer())
    except (CallError, OSError):
        return None
    return entry.peek(sources)


def obtain(source: str, *, base: Path, yes: bool, observer: Observer) -> Weights:
    """Find, download or convert the model that `source` names. Blocks until it is on disk."""
    try:
        entry, sources, make = _locate(source, base, yes, observer)
        record = entry.get(sources, make, observer)
    except OSError as error:
        raise CallError(
            Cause.MODEL_MISSING,
            f"Could not prepare local:{source}: {error}. Check the permissions and the free "
            "space, or set ASSAY_CACHE to another folder.",
        ) from error
    return Weights.of(record)


def _locate(source: str, base: Path, yes: bool, observer: Observer) -> _Lookup:
    name, quantization = _split(source, base)
    path = _resolve(name, base)
    if name and path.is_dir():
        return _from_folder(path, quantization or DEFAULT_CONVERSION, observer)
    if path.is_file():
        if quantization:
            raise CallError(
                Cause.UNSUPPORTED,
                f"{name} is a file, which is served as it is. Remove ':{quantization}'.",
            )
        return _from_file(path, observer)
    if REPOSITORY.fullmatch(name) and not name.lower().endswith(".gguf"):
        return _from_repository(name, quantization, yes, observer)
    raise CallError(
        Cause.MODEL_MISSING,
        f"local:{source} names no model: there is no such file or folder in {base}. "
        "Give the path of a GGUF file or a safetensors folder, or OWNER/REPO[:QUANT].",
    )


def _split(source: str, base: Path) -> tuple[str, str | None]:
    name, colon, suffix = source.rpartition(":")
    # A path may have a colon of its own.
    if colon and _QUANTIZATION.fullmatch(suffix) and not _resolve(source, base).exists():
        return name, suffix.upper()
    return source, None


def _resolve(name: str, base: Path) -> Path:
    # Links are kept: the parts of a split model are found by the name of the first.
    try:
        return (base / Path(name).expanduser()).absolute()
    except RuntimeError:  # ~somebody, who has no home here
        return (base / name).absolute()


def _from_file(path: Path, observer: Observer) -> _Lookup:
    parts = [path.with_name(name) for name in gguf_files.parts_of(path.name)]
    if missing := [part.name for part in parts if not part.is_file()]:
        raise CallError(
            Cause.MODEL_MISSING,
            f"{path} is one part of a split model. Put {', '.join(missing)} beside it.",
        )
    entry = CacheEntry(path.name, key=str(path))
    projector = projector_beside(parts[0])
    sources = [*parts, projector] if projector else parts
    return _Lookup(entry, sources, partial(_describe, parts, observer, projector))


def _from_folder(folder: Path, quantization: str, observer: Observer) -> _Lookup:
    folder = folder.resolve()
    files = sorted(path for path in folder.iterdir() if path.suffix in _FOLDER_SUFFIXES)
    if not any(path.suffix == ".safetensors" for path in files):
        raise CallError(
            Cause.MODEL_MISSING,
            f"{folder} holds no .safetensors file. For a GGUF model, name the file itself.",
        )
    entry = CacheEntry(f"{folder.name}-{quantization}", key=str(folder))

    def convert() -> Record:
        from assay.models.engine.conversion.convert import Conversion

        write = Conversion(folder, folder.name, quantization).write
        return _convert(write, entry, observer)

    return _Lookup(entry, files, convert)


def _from_repository(name: str, quantization: str | None, yes: bool, observer: Observer) -> _Lookup:
    entry = _entry_of_repository(name, quantization)

    def fetch() -> Record:
        from assay.models.engine.hub import Repository

        repository = Repository(name, observer)
        if parts := gguf_files.choose(name, repository.sizes, quantization):
            projector = projector_in_repository(parts[0], repository.sizes)
            files = [*parts, projector] if projector else parts
            repository.ask(files, yes=yes)
            folder = repository.download(files)
            paths = [folder / part for part in parts]
            return _describe(paths, observer, folder / projector if projector else None)

        from assay.models.engine.conversion import convert

        target = convert.check_quantization(quantization or DEFAULT_CONVERSION)
        descriptions, tensors = convert.needed_files(name, repository.sizes)
        repository.ask(descriptions + tensors, yes=yes)
        # The small files come first, so that a model is refused before its gigabytes are fetched.
        conversion = convert.Conversion(repository.download(descriptions), name, target)
        repository.download(tensors)
        return _convert(conversion.write, entry, observer)

    return _Lookup(entry, [], fetch)


def _entry_of_repository(name: str, quantization: str | None) -> CacheEntry:
    entry = CacheEntry(f"{name}-{quantization or 'default'}", key=name)
    if quantization not in (None, DEFAULT_CONVERSION) or entry.peek([]):
        return entry
    # For safetensors, naming the default conversion and naming none mean the same file.
    twin = CacheEntry(f"{name}-{'default' if quantization else DEFAULT_CONVERSION}", key=name)
    return twin if twin.holds_a_conversion() else entry


def _convert(
    write: Callable[[Path, Observer], None], entry: CacheEntry, observer: Observer
) -> Record:
    with entry.draft() as draft:
        write(draft, observer)
        return entry.adopt(_describe([draft], observer))


def _describe(parts: Sequence[Path], observer: Observer, projector: Path | None = None) -> Record:
    files = [*parts, projector] if projector else parts
    stamps = stamp(files)
    headers = [gguf_files.read_header(part) for part in parts]
    first = headers[0]
    if not first.chat_template or not first.number("context_length"):
        raise CallError(
            Cause.UNSUPPORTED,
            f"{parts[0]} has no chat template or no context length, so it is not a chat model. "
            "Use the instruction-tuned variant, whose name often ends in -Instruct.",
        )
    return Record(
        path=str(parts[0]),
        digest=digest_of(files, observer),
        parameters=sum(header.parameters for header in headers),
        trained_context=first.number("context_length"),
        chat_template=first.chat_template,
        served=stamps,
        projector=str(projector) if projector else None,
    )


def digest_of(parts: Sequence[Path], observer: Observer) -> str:
    digest = hashlib.sha256()
    total = sum(part.stat().st_size for part in parts)
    with observer.progress("Hashing the weights", total, "bytes") as advance:
        for part in parts:
            with part.open("rb") as file:
                while block := file.read(_HASH_BLOCK):
                    digest.update(block)
                    advance(len(block))
    return f"sha256:{digest.hexdigest()}"
