"""Looking into the cache of models without downloading, converting or hashing anything."""

from contextlib import suppress
from pathlib import Path

from assay.models.local import gguf_files, weights
from assay.models.local.cache import Entry, Record, stamp

REPOSITORY = weights._REPOSITORY
digest_of = weights._digest


def stored_record(entry: Entry, sources: list[Path]) -> Record | None:
    with suppress(OSError):
        return entry._read(stamp(sources))
    return None


def prepared(source: str, base: Path) -> Record | None:
    """What `local.weights.obtain` would find for `source` with no work to do."""
    name, quantization = weights._split(source, base)
    path = weights._resolve(name, base)
    if name and path.is_dir():
        path = path.resolve()
        label = f"{path.name}-{quantization or weights.DEFAULT_CONVERSION}"
        files = sorted(file for file in path.iterdir() if file.suffix in weights._FOLDER_SUFFIXES)
        return stored_record(Entry(label, key=str(path)), files)
    if path.is_file():
        parts = [path.with_name(part) for part in gguf_files.parts_of(path.name)]
        return None if quantization else stored_record(Entry(path.name, key=str(path)), parts)
    return stored_record(Entry(f"{name}-{quantization or 'default'}", key=name), [])
