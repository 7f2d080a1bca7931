"""The list of tapes."""

from collections.abc import Iterable

from assay.core.views.blocks import Table, Text, badge
from assay.evals.tapes.stored import StoredTape


def tape_table(tapes: Iterable[StoredTape]) -> Table:
    header = ("tape", "kind", "calls", "age", "models", "")
    return Table(header, [*map(_row, tapes)], "No tapes. `assay run --record` makes one.")


def _row(tape: StoredTape) -> list[Text]:
    freshness: Text = "digest not checked" if tape.unchecked else ""
    if tape.stale:
        freshness = badge("error", f"stale: {'; '.join(tape.reasons)}")
    return [
        str(tape.path),
        "golden" if tape.golden else "passing" if tape.passed else "not passing",
        f"{tape.calls:,}",
        f"{tape.age_days} d",
        ", ".join(tape.digests),
        freshness,
    ]
