"""What the `retrieved` checks of a stored run add up to."""

from collections import defaultdict
from itertools import groupby
from statistics import fmean

import msgspec
from msgspec import Struct

from assay.evals.results.speed import SAMPLES_OF_CASES, SuiteColumn
from assay.ledger.database import Ledger
from assay.ledger.queries import Positions, among
from assay.ledger.records import CheckResult

_checks_decoder = msgspec.json.Decoder(list[CheckResult])


class Retrieval(Struct, frozen=True, kw_only=True):
    """Means over cases. Each counts once, however many samples it has."""

    among: str  # Such as "the first 3 of the passages".
    cases: int
    recall: float
    mean_reciprocal_rank: float  # A case with no expected passage among them counts as 0.


def read_retrieval(
    ledger: Ledger, run: int, positions: Positions = None
) -> dict[SuiteColumn, list[Retrieval]]:
    """Checks that look at other parts, or at another number of passages, are kept apart."""
    clause, chosen = among(positions)
    query = (
        f"SELECT suite, model, prompt, cases.position, checks FROM {SAMPLES_OF_CASES} {clause} "
        "AND instr(checks, '\"among\":') ORDER BY cases.position"
    )
    means: defaultdict[tuple[SuiteColumn, str], list[tuple[float, float]]] = defaultdict(list)
    for (column, _), samples in groupby(
        ledger.decoded(_decode, query, (run, *chosen)), lambda row: row[:2]
    ):
        of_case: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for check in (check for *_, checks in samples for check in checks if check.among):
            of_case[check.among].append((check.score or 0, 1 / check.rank if check.rank else 0))
        for place, pairs in of_case.items():
            means[column, place].append(_means(pairs))
    found: defaultdict[SuiteColumn, list[Retrieval]] = defaultdict(list)
    for (column, place), pairs in means.items():
        recall, rank = _means(pairs)
        found[column].append(
            Retrieval(among=place, cases=len(pairs), recall=recall, mean_reciprocal_rank=rank)
        )
    return dict(found)


def _decode(
    row: tuple[str, str | None, str | None, int, str],
) -> tuple[SuiteColumn, int, list[CheckResult]]:
    return row[:3], row[3], _checks_decoder.decode(row[4])


def _means(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    return fmean(first for first, _ in pairs), fmean(second for _, second in pairs)
