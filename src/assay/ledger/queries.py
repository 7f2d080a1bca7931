"""Reading cases and samples. Everything streams."""

from collections.abc import Collection, Iterator, Sequence

from assay.core.errors import Cause
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord, SampleRecord
from assay.ledger.tables import CASES, SAMPLES

CaseKey = tuple[str, str, str | None, str | None]  # Suite, id, model and prompt.
Positions = Sequence[int] | None  # Some of a run's cases, or all.

# Without the hint, SQLite walks a whole run to find one case in it.
_BY_KEY = "INDEXED BY cases_history WHERE suite = ? AND id = ? AND model IS ? AND prompt IS ?"


def among(positions: Positions) -> tuple[str, list[str]]:
    """What to add to a WHERE clause on `cases`, and its parameters."""
    if positions is None:
        return "", []
    return "AND cases.position IN (SELECT value FROM json_each(?))", [str(list(positions))]


def cases_of(
    ledger: Ledger, run: int, case_id: str | None = None, positions: Positions = None
) -> Iterator[CaseRecord]:
    if case_id is None:
        clause, chosen = among(positions)
        return ledger.select(CASES, f"WHERE run = ? {clause} ORDER BY position", run, *chosen)
    clause = "WHERE run = ? AND ? IN (id, suite || '/' || id) ORDER BY position"
    return ledger.select(CASES, clause, run, case_id)


def unpassed_cases(ledger: Ledger, run: int, positions: Positions = None) -> Iterator[CaseRecord]:
    within, chosen = among(positions)
    clause = f"WHERE run = ? {within} AND outcome != 'pass' ORDER BY position"
    return ledger.select(CASES, clause, run, *chosen)


def case_at(ledger: Ledger, run: int, position: int) -> CaseRecord:
    [case] = ledger.select(CASES, "WHERE run = ? AND position = ?", run, position)
    return case


def latest_live_result(ledger: Ledger, key: CaseKey, before_run: int) -> CaseRecord | None:
    clause = f"{_BY_KEY} AND run < ? AND source = 'live' ORDER BY run DESC"
    return ledger.first(CASES, clause, *key, before_run)


def samples_at(ledger: Ledger, run: int, position: int) -> Iterator[SampleRecord]:
    return ledger.select(SAMPLES, "WHERE run = ? AND position = ? ORDER BY repeat", run, position)


def samples_of(ledger: Ledger, case: CaseRecord) -> Iterator[SampleRecord]:
    """A case's samples, which for a reused case are those of the run that drew them."""
    if case.origin_run is not None and case.origin_position is not None:
        return samples_at(ledger, case.origin_run, case.origin_position)
    return samples_at(ledger, case.run, case.position)


def outcome_counts(ledger: Ledger, run: int) -> dict[str, int]:
    query = "SELECT outcome, count(*) FROM cases WHERE run = ? AND outcome NOT NULL GROUP BY 1"
    return dict(ledger.rows(query, (run,)))


def reopen_samples(ledger: Ledger, run: int, causes: Collection[Cause]) -> None:
    """Forget a run's samples that have one of `causes`, so that they are drawn again."""
    chosen = (
        f"FROM samples WHERE run = ? AND cause IN ({', '.join('?' * len(causes))}) AND repeat <= "
        "(SELECT repeats FROM cases WHERE run = samples.run AND position = samples.position)"
    )
    with ledger.transaction() as db:
        db.execute(
            "UPDATE cases SET outcome = NULL, cause = NULL, skipped = 0, errors = model_errors "
            f"WHERE run = ? AND position IN (SELECT position {chosen})",
            (run, run, *causes),
        )
        db.execute(f"DELETE {chosen}", (run, *causes))
