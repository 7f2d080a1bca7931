"""What a config names outside itself: `file://` paths and the environment."""

import glob
from pathlib import Path
from typing import Any

from assay.core.config import CONFIG_NAME
from assay.core.files.place import YAML_SUFFIXES, Place
from assay.core.files.text import read_text
from assay.core.files.yaml_reader import read_yaml
from assay.evals.folder import Folder
from assay.evals.formats.promptfoo.config import javascript
from assay.evals.formats.promptfoo.config.format import unsupported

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


def for_data(folder: Folder) -> Folder:
    """Few configs have an assay.toml to mark their project, so their repository then counts."""
    confined = folder.for_data(folder.path)
    if not (folder.project / CONFIG_NAME).is_file():
        start = folder.path.resolve()
        above = (p for p in (start, *start.parents) if not Path.home().is_relative_to(p))
        repository = next((path for path in above if (path / ".git").exists()), None)
        if repository and folder.project.resolve().is_relative_to(repository):
            confined.project = repository
    return confined


def folder_with(written: str, place: Place, folder: Folder) -> Folder:
    """A path starts at the config. In a file of tests, it may also start at that file."""

    def holds_it(start: Path) -> bool:
        return bool(glob.glob(written.removeprefix(SCHEME), root_dir=start))  # noqa: PTH207

    beside = place.path.parent
    is_beside = folder.confined and not holds_it(folder.path) and holds_it(beside)
    return folder.for_data(beside) if is_beside else folder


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


def dereferenced(document: Any, place: Place, folder: Folder) -> Any:
    """With each `$ref` followed, but for those of JSON Schemas and to `assertionTemplates`."""

    def followed(value: Any, root: Any, trail: tuple[str, ...], in_schema: bool = False) -> Any:
        if isinstance(value, list):
            return [
                item if _names_template(item) else followed(item, root, trail, in_schema)
                for item in value
            ]
        if not isinstance(value, dict):
            return value
        if not isinstance(reference := value.get("$ref"), str) or reference in trail:
            return {
                k: followed(v, root, trail, in_schema or k in ("value", "config"))
                for k, v in value.items()
            }
        file, _, pointer = reference.partition("#")
        if file and not in_schema:
            root = read_data(files_named(file, place, folder)[0], folder)
        found = None if file and in_schema else root
        for step in pointer.split("/")[1:]:
            by_key = dict(enumerate(found)) if isinstance(found, list) else found
            found = (
                by_key.get(int(step) if step.isdecimal() else step)
                if isinstance(by_key, dict)
                else None
            )
        if found is None or found is document:
            return value
        found = followed(found, root, (*trail, reference), in_schema)
        beside = {key: item for key, item in value.items() if key != "$ref"}
        return found | beside if isinstance(found, dict) else found

    return followed(document, document, ())


def _names_template(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and len(item) == 1
        and str(item.get("$ref")).startswith("#/assertionTemplates/")
    )


def listed(value: Any, place: Place) -> list[tuple[Any, Place]]:
    """The items of a list, or a lone item, with their places."""
    if isinstance(value, list):
        return [(item, place / index) for index, item in enumerate(value)]
    return [] if value in (None, "") else [(value, place)]
