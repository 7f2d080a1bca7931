"""A record of what a manifest delivered, which can be checked later."""

import datetime
import hashlib
import os
import re
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType, field, structs

from assay.core.config import Config
from assay.core.encoding import to_json
from assay.core.errors import AssayError, ExitCode, InputError
from assay.core.files.versioned import read_versioned
from assay.core.files.writing import write_json_file
from assay.core.pages.record import Page
from assay.knowledge.retrieve.manifest import Manifest
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import Index
from assay.ledger.database import make_state_dir

FORMAT = 1

_ID = re.compile(r"[0-9a-f]{32}")


class DamagedReceipt(AssayError):
    exit_code = ExitCode.FAILED


class Delivered(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    priority: str = field(name="tier")
    sha256: str


class Receipt(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    id: str = ""  # A hash of all the rest, so whoever holds the id can tell an altered receipt.
    created: str
    kb: str  # From the folder of assay.toml.
    task: str
    project: str | None
    gap: bool
    embedding_model: str | UnsetType | None = UNSET  # An older receipt has none, in its id too.
    pages: list[Delivered]
    text: str
    text_sha256: str

    @property
    def true_id(self) -> str:
        return _sha256(to_json(structs.replace(self, id="")))[:32]


class PageState(Struct, frozen=True):
    id: str
    state: Literal["unchanged", "changed", "gone"]


class Verification(Struct, frozen=True):
    receipt: str
    verified: bool
    intact: bool  # The receipt is as it was stored, so it proves what was delivered.
    pages: list[PageState]  # How each delivered page compares with today's.

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.PASSED if self.verified else ExitCode.FAILED


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def page_hash(page: Page) -> str:
    """Of what Assay reads in a page. Moving the file or changing its line ends keeps it."""
    return _sha256(to_json(structs.replace(page, extra={}, path=None)))


def receipt_path(config: Config, receipt_id: str) -> Path:
    return config.state_dir / "receipts" / f"{receipt_id}.json"


def store_receipt(base: KnowledgeBase, manifest: Manifest) -> Receipt:
    pairs = zip(manifest.selected, manifest.pages, strict=True)
    receipt = Receipt(
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        kb=Path(os.path.relpath(base.folder, base.config.root)).as_posix(),
        task=manifest.task,
        project=manifest.project,
        gap=manifest.gap,
        embedding_model=manifest.embedding_model,
        pages=[Delivered(page.id, chosen.priority, page_hash(page)) for chosen, page in pairs],
        text=manifest.text,
        text_sha256=_sha256(manifest.text.encode()),
    )
    receipt = structs.replace(receipt, id=receipt.true_id)
    try:
        make_state_dir(base.config.state_dir)
    except OSError as error:
        raise AssayError(
            f"Cannot store a receipt in {base.config.state_dir}: {error.strerror}. Set ASSAY_HOME."
        ) from None
    write_json_file(receipt_path(base.config, receipt.id), receipt)
    return receipt


def stored_receipts(config: Config) -> list[Path]:
    """The oldest first."""
    folder = receipt_path(config, "").parent
    paths = [path for path in folder.glob("*.json") if _ID.fullmatch(path.stem)]
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path))


def find_receipt(config: Config, receipt_id: str | None) -> Path:
    """By its id or the start of it. With none, the latest."""
    found = [p for p in stored_receipts(config) if p.stem.startswith((receipt_id or "").lower())]
    if not found:
        which = f"no receipt {receipt_id!r}" if receipt_id else "no receipt yet"
        raise InputError(f"There is {which}. `assay kb context --receipt` stores one.")
    if receipt_id is not None and len(found) > 1:
        raise InputError(f"{len(found)} receipts start with {receipt_id!r}. Give more of the id.")
    return found[-1]


def read_receipt(path: Path) -> Receipt:
    try:
        return read_versioned(path, Receipt, FORMAT)
    except msgspec.DecodeError as error:
        raise DamagedReceipt(
            f"{path} is not a whole receipt, and proves nothing: {error}."
        ) from None


def verify_receipt(receipt: Receipt, path: Path, index: Index) -> Verification:
    filed_as = path.stem if _ID.fullmatch(path.stem) else receipt.id
    intact = receipt.id == receipt.true_id == filed_as
    states = []
    for delivered in receipt.pages:
        hashes = {page_hash(page) for page in index.all_with(delivered.id)}
        is_same = hashes == {delivered.sha256}
        states.append(
            PageState(delivered.id, "unchanged" if is_same else "changed" if hashes else "gone")
        )
    verified = intact and all(page.state == "unchanged" for page in states)
    return Verification(filed_as, verified, intact, states)
