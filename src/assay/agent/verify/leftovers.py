"""What verified runs leave in the state folder: a failed attempt, and the files as found."""

from collections.abc import Iterator
from pathlib import Path

from assay.core.files.writing import DRAFT_SUFFIX, remove_abandoned_drafts
from assay.ledger.database import Ledger
from assay.ledger.runs import is_running, match_run

FOLDER, FOUND, PATCH = "agent", "found", "attempt.patch"


def originals(state_dir: Path) -> list[Path]:
    """Those of runs that have not put back what they changed. They may be the only copies."""
    return [
        found
        for found in sorted(state_dir.glob(f"{FOLDER}/*/{FOUND}"))
        if any(path.is_file() and path.suffix != DRAFT_SUFFIX for path in found.rglob("*"))
    ]


def remove_drafts(state_dir: Path) -> None:
    """Nothing writes to a killed run's folder again, which is how other drafts are swept up."""
    for folder in {draft.parent for draft in state_dir.glob(f"{FOLDER}/**/.*{DRAFT_SUFFIX}")}:
        remove_abandoned_drafts(folder)


def unsettled_runs(ledger: Ledger) -> Iterator[str]:
    """A notice for each, since a killed run could give none."""
    for found in originals(ledger.folder):
        run = match_run(ledger, found.parent.name)
        if run and not is_running(ledger, run):
            yield (
                f"The run {run.name} may have left unverified changes in its workspace. The files "
                f"as it found them are in {found}. Copy back what you need, and delete that folder."
            )
