"""What a config names outside itself: `file://` paths and the environment."""

import glob
from pathlib import Path
from typing import Any

from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.text import read_text
from assay.core.files.yaml_reader import read_yaml
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo import javascript
from assay.evals.formats.promptfoo.format import unsupported

SCHEME = "file://"
DATA_SUFFIXES = (*YAML_SUFFIXES, ".json")
CODE_SUFFIXES = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".sh")


def is_file(value: object) -> bool:
    return isinstance(value, str) and value.startswith(SCHEME)


def files_named(written: str, place: Place, folder: Folder) -> list[Path]:
    """The file that `written` names, or those that it matches as a glob. None may be code."""
    pattern = written.removeprefix(SCHEME)
    if "://" in pattern:
        raise unsupported(f"{pattern.partition('://')[0]}://", place, "Save it as a file.")
    if (suffix := Path(pattern.partition(":")[0]).suffix.lower()) in CODE_SUFFIXES:
        raise unsupported(written, place, f"A {suffix} file is not run here. Save what it gives.")
    matches = glob.glob(pattern, root_dir=folder.path, recursive=True)  # noqa: PTH207
    found = [match for match in sorted(matches) if (folder.path / match).is_file()]
    return [folder.file(match, place) for match in found or [pattern]]


def read_data(path: Path, folder: Folder) -> Any:
    if path.suffix.lower() in YAML_SUFFIXES:
        return javascript.data(read_yaml(path))
    return javascript.data(folder.data({"file": str(path.absolute())}, Place(path)))


def inlined(value: Any, place: Place, folder: Folder) -> tuple[Any, Place]:
    """`value`, or what its file holds if it is `file://PATH`; and where that stands."""
    if not is_file(value):
        return value, place
    path, *others = files_named(value, place, folder)
    if others:
        raise place.error(f"{value} matches several files. Name one.")
    if path.suffix.lower() in DATA_SUFFIXES:
        return read_data(path, folder), Place(path)
    return read_text(path).strip(javascript.SPACES), place


def listed(value: Any, place: Place) -> list[tuple[Any, Place]]:
    """The items of a list, or a lone item, with their places."""
    if isinstance(value, list):
        return [(item, place / index) for index, item in enumerate(value)]
    return [] if value in (None, "") else [(value, place)]
