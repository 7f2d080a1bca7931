"""What the names in a suite mean: its files, each read once, and its kinds of check."""

import copy
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from assay.core.errors import likely_meant
from assay.core.files.formats.json_rows import read_json_value
from assay.core.files.place import YAML_SUFFIXES, Place, expand_home
from assay.core.files.scalars import as_data, as_text
from assay.core.files.text import format_of, read_text
from assay.core.files.yaml_reader import read_yaml
from assay.core.templates.rendering import is_template, strings_in
from assay.evals.functions import find_function
from assay.models.images import Image
from assay.runtime.workers.source import Function


def is_file_reference(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"file"}


class Folder:
    def __init__(self, path: Path, project: Path, *, confined: bool = False) -> None:
        """A `confined` folder serves a data file, which may neither name code nor reach outside."""
        self.path = path
        self.project = project
        self.files: set[Path] = set()
        self.confined = confined
        self._vouched: Collection[str] = ()
        self._images: dict[Path, Image] = {}
        self._data: dict[Path, Any] = {}
        self._home = path  # The suite's own folder.
        self._functions: dict[str, Function] = {}

    def file(self, written: object, place: Place) -> Path:
        path = self.path / expand_home(as_text(written))
        if self._is_from_data(written):
            self._refuse_outside(Path(os.path.realpath(path)), place)
        return self._existing(path, place)

    def _existing(self, path: Path, place: Place) -> Path:
        if not path.is_file():
            beside = [found.name for found in path.parent.glob("[!.]*")]
            advice = likely_meant(path.name, beside) if beside else ""
            raise place.error(f"There is no file {path}. {advice}".strip())
        self.files.add(path)
        return path

    def _is_from_data(self, written: object) -> bool:
        return self.confined and as_text(written) not in self._vouched

    def _refuse_outside(self, path: Path, place: Place) -> None:
        for root in (folder.resolve() for folder in (self.path, self._home, self.project)):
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
            read = read_yaml if format_of(path) in YAML_SUFFIXES else read_json_value
            self._data[path] = as_data(read(path))
        return self._data[path]

    def image(self, written: object, place: Place) -> Image:
        path = self.file(written, place)
        if path not in self._images:
            self._images = {path: Image(path)}  # The last alone, since there may be thousands.
        return self._images[path]

    def for_data(self, path: Path) -> "Folder":
        """The folder for paths that come from case data."""
        folder = Folder(path, self.project, confined=True)
        folder.files, folder._home = self.files, self._home
        return folder

    def for_template(self, written: Any) -> "Folder":
        """The folder for `written` once data has filled it: only its own texts are not data."""
        if self.confined:
            return self
        folder = copy.copy(self)
        folder.confined = True
        folder._vouched = [text for text in strings_in(written) if not is_template(text)]
        return folder

    def function(self, written: object, place: Place) -> Function:
        """The function that `file.py:name` names, or a callable of a Python suite."""
        if isinstance(written, Function):
            return written
        reference = as_text(written)
        if self._is_from_data(reference):
            raise place.error(
                "A Python check is code, and cannot come from a file of cases or a variable. "
                "Name it in the suite; it is given each case's variables."
            )
        if reference not in self._functions:
            file, _, name = reference.rpartition(":")
            if not file.endswith(".py") or not name.isidentifier():
                raise place.error(f"Write {reference!r} as file.py:function.")
            path = self._existing(self.path / expand_home(file), place)
            self._functions[reference], sources = find_function(
                path, name, self.path, self.project, place
            )
            self.files.update(sources)
        return self._functions[reference]
