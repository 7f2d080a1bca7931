"""Dropping old prompts and answers from wherever the state folder keeps them."""

import time
from pathlib import Path

from msgspec import Struct

from assay.agent.verify import leftovers
from assay.api.arguments import Duration, public, seconds
from assay.core.config import load_config
from assay.knowledge.ingest.checking import GROUNDED_STATEMENTS
from assay.knowledge.ingest.running import PASSAGE_REPLIES
from assay.ledger.database import Ledger
from assay.ledger.pruning import drop_text, runs_to_prune
from assay.ledger.records import RunRecord
from assay.skills.asking import PRECOOKED
from assay.watch.state import cycle_files_before, drop_quoted_answers


class Pruned(Struct):
    samples: int
    events: int
    reports: int
    kept_runs: list[str]  # Old enough, but still going or waiting for `--resume`.
    bytes_freed: int = 0
    kept_originals: list[str] = []  # Folders of your own files, which an agent did not put back.


@public
def prune(older_than: Duration = "30d", *, dry_run: bool = False) -> Pruned:
    """Drop the text of old answers, and keep their outcomes. `dry_run` only counts."""
    config, before = load_config(), time.time() - seconds(older_than)
    with Ledger(config.state_dir, create=False) as ledger:
        found = list(runs_to_prune(ledger, before))
        runs, size = [run for run, is_needed in found if not is_needed], ledger.size()
        reports = [*_reports_of(ledger, runs), *cycle_files_before(ledger.folder / "watch", before)]
        samples, events = drop_text(ledger, runs, before, dry_run=dry_run)
        pruned = Pruned(samples, events, len(reports), [r.name for r, needed in found if needed])
        pruned.kept_originals = [*map(str, leftovers.originals(ledger.folder))]
        if dry_run or not found:
            return pruned
        with ledger.transaction():
            PRECOOKED.forget_before(ledger, before)
            PASSAGE_REPLIES.forget_before(ledger, before)
            GROUNDED_STATEMENTS.forget_before(ledger, before)
            drop_quoted_answers(ledger, before)
        leftovers.remove_drafts(ledger.folder)
        for path in reports:
            path.unlink(missing_ok=True)
        # Even with nothing new to drop, since an earlier prune may have been stopped just here.
        ledger.compact()
        pruned.bytes_freed = max(0, size - ledger.size())
    return pruned


def _reports_of(ledger: Ledger, runs: list[RunRecord]) -> list[Path]:
    names = {run.name for run in runs}
    patches = ledger.folder.glob(f"{leftovers.FOLDER}/*/{leftovers.PATCH}")
    return [
        *(path for path in ledger.folder.glob("reports/*") if path.stem in names),
        *(path for path in patches if path.parent.name in names),
    ]
