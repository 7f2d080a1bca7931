"""The tapes on disk: how fresh each is, and making one golden."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from assay.core.config import Config
from assay.core.errors import AssayError, ExitCode, InputError
from assay.core.fingerprints import sha256_of
from assay.core.observer import Observer
from assay.evals.tapes.recording import tape_path
from assay.models.pool import ModelPool
from assay.models.tapes.files import (
    FOLDER,
    GOLDEN_SUFFIX,
    Promotion,
    golden_path,
    read_tape,
    write_tape,
)

STALE_AFTER_DAYS = 30


class NotPassing(AssayError):
    exit_code = ExitCode.FAILED


class StoredTape(Struct):
    path: Path
    golden: bool
    passed: bool
    calls: int
    recorded: str
    age_days: int
    digests: dict[str, str]
    lineage: list[Promotion]
    stale: bool
    reasons: list[str]
    unchecked: list[str]  # Models whose present digest could not be had.


def find_tapes(paths: Iterable[Path]) -> list[Path]:
    """Tapes themselves, those of suites, and those below folders."""
    found: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if path.is_dir():
            found.update(path.glob("*.jsonl" if path.name == FOLDER else f"**/{FOLDER}/*.jsonl"))
        elif path.suffix == ".jsonl":
            found.add(path)
        else:
            found.update(filter(Path.exists, (tape_path(path), golden_path(tape_path(path)))))
    return sorted(found)


async def describe_tapes(paths: Iterable[Path], config: Config) -> list[StoredTape]:
    async with ModelPool(config, Observer()) as pool:
        present: dict[str, str | None] = {}
        return [await _describe(path, pool, present) for path in paths]


async def _describe(path: Path, pool: ModelPool, present: dict[str, str | None]) -> StoredTape:
    tape = read_tape(path)
    header = tape.header
    digests = {reference: info.identity for reference, info in header.models.items()}
    for reference in digests.keys() - present.keys():
        try:
            present[reference] = (await pool.get(reference, path.parent.parent).probe()).identity
        except AssayError:
            present[reference] = None
    age = datetime.now(UTC) - header.recorded
    reasons = [
        f"{name} has another digest"
        for name in digests
        if present[name] not in (None, digests[name])
    ]
    if age.total_seconds() > STALE_AFTER_DAYS * 86400:
        reasons.append(f"older than {STALE_AFTER_DAYS} days")
    return StoredTape(
        path=path,
        golden=path.name.endswith(GOLDEN_SUFFIX),
        passed=header.passed,
        calls=len(tape.entries),
        recorded=header.recorded.isoformat(),
        age_days=age.days,
        digests=digests,
        lineage=header.lineage,
        stale=bool(reasons),
        reasons=reasons,
        unchecked=[reference for reference in digests if present[reference] is None],
    )


def promote(paths: Iterable[Path]) -> list[Path]:
    """Make recordings golden: all of them, or none if one did not pass."""
    recordings = [path for path in find_tapes(paths) if not path.name.endswith(GOLDEN_SUFFIX)]
    if not recordings:
        raise InputError("There is no recording to promote. Make one with `assay run --record`.")
    tapes = {path: read_tape(path) for path in recordings}
    for path, tape in tapes.items():
        if not tape.header.passed:
            raise NotPassing(f"{path} is of a run that did not pass, so it cannot be golden.")
    for path, tape in tapes.items():
        golden, header = golden_path(path), tape.header
        parent = sha256_of(golden) if golden.exists() else None
        digests = {reference: info.identity for reference, info in header.models.items()}
        step = Promotion(parent, header.run, digests, datetime.now(UTC).date().isoformat())
        header.lineage = [*(read_tape(golden).header.lineage if parent else []), step]
        write_tape(golden, tape)
    return [golden_path(path) for path in recordings]
