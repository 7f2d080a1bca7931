"""Tape files: JSON lines, a header and then a line for each call."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from assay.core.encoding import to_json_text
from assay.core.errors import Cause, InputError
from assay.core.files.text import open_text
from assay.core.files.writing import replacing
from assay.models.records import ModelInfo, Reply

FORMAT = 1
FOLDER = "tapes"
GOLDEN_SUFFIX = ".golden.jsonl"

TapeMode = Literal["record", "replay"]


class Promotion(Struct):
    """One step in a golden tape's lineage."""

    parent: str | None  # The digest of the golden tape that this one replaced.
    run: str
    digests: dict[str, str]  # Each model's identity.
    date: str


class Header(Struct, kw_only=True):
    assay_tape: int = FORMAT
    run: str
    recorded: Annotated[datetime, Meta(tz=True)]
    passed: bool
    models: dict[str, ModelInfo] = {}
    lineage: list[Promotion] = []


class Label(Struct, frozen=True, omit_defaults=True):
    """The sample that a call was for. It orders the tape, and matches only inner calls."""

    case: str = ""
    prompt: str = ""
    model: str = ""
    repeat: int = 0


class Entry(Struct, kw_only=True, omit_defaults=True):
    sample: Label = Label()
    asked: str  # A model's reference, or `target`.
    request: Any
    reply: Reply
    cause: Cause | None = None
    detail: str = ""
    fingerprint: str
    code: str = ""  # A digest of the target's code, where that can be read.
    occurrence: int = 1  # Counts identical requests.
    inner: bool = False  # A program made the call.


class Tape(Struct):
    header: Header
    entries: list[Entry]


def tape_mode(record: bool, replay: bool) -> TapeMode | None:
    if record and replay:
        raise InputError("Use --record or --replay, not both.")
    return "record" if record else "replay" if replay else None


def golden_path(recording: Path) -> Path:
    return recording.with_name(recording.stem + GOLDEN_SUFFIX)


def read_tape(path: Path) -> Tape:
    header: Header | None = None
    entries = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            try:
                if line.isspace():
                    continue
                if header is None:
                    header = _read_header(line, path)
                else:
                    entries.append(msgspec.json.decode(line, type=Entry))
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(
                    f"{path}:{number}: This line of the tape cannot be read: {error}. Restore "
                    "the file, or delete it and record again."
                ) from None
    if header is None:
        raise InputError(f"{path} is empty. Restore it, or delete it and record again.")
    return Tape(header, entries)


def _read_header(line: str, path: Path) -> Header:
    version = msgspec.json.decode(line, type=dict[str, Any]).get("assay_tape")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path} was recorded by a newer Assay (format {version}). Upgrade Assay.")
    return msgspec.json.decode(line, type=Header)


def write_tape(path: Path, tape: Tape) -> None:
    """In an order that does not depend on timing, so that two recordings can be compared."""
    entries = sorted(tape.entries, key=lambda entry: msgspec.structs.astuple(entry.sample))
    with replacing(path) as file:
        file.write(msgspec.json.encode(tape.header, order="deterministic").decode() + "\n")
        file.writelines(to_json_text(entry) + "\n" for entry in entries)
