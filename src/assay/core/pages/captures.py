"""The captured copies of sources, and the text that a claim's locator refers to.

    sources/SCOPE/NAME-HASH/source.json   the name, the scope and the digests, the latest last
    sources/SCOPE/NAME-HASH/DIGEST.txt    one version, as UTF-8 with LF line ends
    sources/SCOPE/NAME-HASH/DIGEST.json   if it was converted, where its lines stand in the original

A digest is of that form, so neither an editor's encoding nor git's line ends change it.
"""

import hashlib
import os
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from assay.core.errors import InputError
from assay.core.files.text import read_text
from assay.core.files.versioned import read_versioned
from assay.core.pages.record import SOURCES_FOLDER

FORMAT = 1
MAX_SOURCE_BYTES = 8 * 2**20
RECORD_NAME = "source.json"

DIGEST = re.compile(r"[0-9a-f]{64}")
_NOT_A_FILE = re.compile(r"git:(?:.*@)?[0-9a-f]{40,64}$|https?://")


class SourceRecord(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str  # The file's path from the folder of assay.toml, with `/`; a commit; or a URL.
    scope: str
    versions: tuple[str, ...]
    origins: tuple[str, ...] = ()  # Private projects whose text it holds, whatever its scope.

    @property
    def digest(self) -> str:
        return self.versions[-1]

    @property
    def projects(self) -> set[str]:
        kind, _, project = self.scope.partition(":")
        return {*self.origins, *([project] if kind == "project" else [])}


def is_file_name(source: str) -> bool:
    """False for the name of a commit or of a web page."""
    return not _NOT_A_FILE.match(source)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_source(path: Path) -> str:
    """A text file as it stands. `core.sources.reading` converts the other kinds."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file.")
    text = read_text(path, MAX_SOURCE_BYTES).lstrip("\ufeff")
    if "\0" in text or text.startswith("%PDF-"):
        raise InputError(f"{path} is not text. Convert it to Markdown or plain text first.")
    return text


def read_record(path: Path) -> SourceRecord:
    try:
        source = read_versioned(path, SourceRecord, FORMAT)
        if source.versions and all(map(DIGEST.fullmatch, source.versions)):
            return source
    except msgspec.DecodeError:
        pass
    raise InputError(f"{path} is damaged. Restore it, or delete it and capture the file again.")


def text_or_none(path: Path) -> str | None:
    try:
        return read_source(path)
    except InputError:
        return None


def name_of(path: Path, root: Path) -> str:
    """A file as a source is named."""
    try:
        return Path(os.path.relpath(path.resolve(), root.resolve())).as_posix()
    except ValueError:  # It is on another drive.
        return path.resolve().as_posix()


def record_paths(knowledge: Path) -> list[Path]:
    return sorted((knowledge / SOURCES_FOLDER).glob(f"*/*/{RECORD_NAME}"))
