"""The files that a suite names, each read once."""

from pathlib import Path
from typing import Any

from assay.errors import InputError, likely_meant
from assay.files.place import YAML_SUFFIXES, Place
from assay.files.scalars import as_data, as_text
from assay.files.text import read_text
from assay.files.yaml_reader import read_yaml
from assay.models.schemas import parse_json
from assay.suites.functions import Function, find_function


def is_file_reference(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"file"}


class Folder:
    def __init__(self, path: Path, project: Path, *, confined: bool = False) -> None:
        """A `confined` folder serves a data file, which may not reach outside the project."""
        self.path = path
        self.project = project
        self._confined = confined
        self._data: dict[Path, Any] = {}
        self._functions: dict[str, Function] = {}

    def file(self, written: object, place: Place) -> Path:
        path = self.path / Path(as_text(written)).expanduser()
        if not path.is_file():
            beside = [found.name for found in path.parent.glob("*")]
            advice = likely_meant(path.name, beside) if beside else ""
            raise place.error(f"There is no file {path}. {advice}".strip())
        if self._confined:
            self._refuse_outside(path.resolve(), place)
        return path

    def _refuse_outside(self, path: Path, place: Place) -> None:
        for root in (self.path.resolve(), self.project.resolve()):
            inside = path.relative_to(root).parts if path.is_relative_to(root) else None
            if inside and not any(part.startswith(".") for part in inside):
                return
        raise place.error(
            f"A file of cases may not read {path}, which is hidden or outside the project. "
            "Move the file in, or name it in the suite."
        )

    def text(self, value: Any, place: Place) -> Any:
        """`value`, or the text of the file if it is `{file: PATH}`."""
        return read_text(self.file(value["file"], place)) if is_file_reference(value) else value

    def data(self, value: Any, place: Place) -> Any:
        """`value`, or the JSON or YAML in the file if it is `{file: PATH}`."""
        if not is_file_reference(value):
            return value
        path = self.file(value["file"], place)
        if path not in self._data:
            self._data[path] = _read_data(path)
        return self._data[path]

    def function(self, written: object, place: Place) -> Function:
        """The function that `file.py:name` names."""
        reference = as_text(written)
        if reference not in self._functions:
            file, _, name = reference.rpartition(":")
            if not file.endswith(".py") or not name.isidentifier():
                raise place.error(f"Write {reference!r} as file.py:function.")
            path = self.file(file, place)
            self._functions[reference] = find_function(path, name, self.path, self.project, place)
        return self._functions[reference]


def _read_data(path: Path) -> Any:
    if path.suffix.lower() in YAML_SUFFIXES:
        return as_data(read_yaml(path))
    try:
        return parse_json(read_text(path))
    except ValueError as error:
        raise InputError(f"{path}: This is not valid JSON: {error}.") from None
