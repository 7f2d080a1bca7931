"""An extraction as its folder has it, for work that calls no model."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from assay.core.errors import InputError
from assay.core.files.writing import write_json_file
from assay.solve.checkpoint import STORE
from assay.solve.extract.fields import fields_of
from assay.solve.extract.results import ROWS_FILE, ResultRow

_FILE = Path(STORE, "extraction.json")


class _Description(Struct):
    schema: dict[str, Any]
    ran_in: str  # The folder where each row's `source` starts, by its way from the job.


def describe_extraction(folder: Path, schema: dict[str, Any]) -> None:
    ran_in = os.path.relpath(Path.cwd(), folder.resolve())
    write_json_file(folder / _FILE, _Description(schema, ran_in))


class StoredExtraction:
    def __init__(self, folder: Path) -> None:
        if not ((folder / _FILE).is_file() and (folder / ROWS_FILE).is_file()):
            raise InputError(f"{folder} holds no results of `assay solve extract`.")
        described = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Description)
        self.folder = folder
        self.fields = fields_of(described.schema)
        self.ran_in = folder / described.ran_in

    def rows(self) -> Iterator[ResultRow]:
        path = self.folder / ROWS_FILE
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield msgspec.json.decode(line, type=ResultRow)
                except msgspec.DecodeError as error:
                    raise InputError(f"{path}:{number}: This is not a result. {error}") from None
