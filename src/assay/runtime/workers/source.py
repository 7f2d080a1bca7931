"""A user's function, named by its file."""

from pathlib import Path

from msgspec import Struct


class Function(Struct, frozen=True):
    file: str
    name: str
    folder: str  # The working directory of a call.
    search_path: tuple[str, ...]
    code_digest: str  # Covers the project's own modules that the file imports.

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.name}"
