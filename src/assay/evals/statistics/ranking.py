"""Which of several candidates is best, and which of the others the same cases show to be worse."""

from collections import Counter
from itertools import combinations
from typing import Literal, NamedTuple

from assay.evals.statistics.paired import RISK, Difference, Paired, Rate, weigh_counted

# How many cases had each row of results: one for each candidate, or None where it has none.
Rows = Counter[tuple[Rate | None, ...]]
Standing = Literal["best", "tied", "beaten", "untested"]


class Ranking(NamedTuple):
    """Candidates are known by their place in a row."""

    standings: list[Standing]
    beaten_by: list[list[int]]
    cases: list[int]
    differences: dict[tuple[int, int], Difference]  # The second less the first, in both orders.
    comparisons: int


def rank(rows: Rows, looks: int = 1) -> Ranking:
    """Every pair is weighed, since the best is known only afterwards.

    The risk is shared among the pairs, and among the `looks` that are taken at such results.
    """
    places = range(len(next(iter(rows))))
    cases = [sum(count for row, count in rows.items() if row[place]) for place in places]
    pairs = list(combinations(places, 2))
    differences = {}
    for a, b in pairs:
        shared: Counter[tuple[Paired, ...]] = Counter()
        for row, count in rows.items():
            if (first := row[a]) and (second := row[b]):
                shared[(Paired(None, first, second),)] += count
        if shared:
            differences[a, b] = weigh_counted(shared, RISK / len(pairs) / looks)
            differences[b, a] = differences[a, b].reversed()
    beaten_by = [
        [a for a in places if (a, b) in differences and differences[a, b].verdict == "worse"]
        for b in places
    ]
    # One that lost most of its cases to an outage must not win on the few that are left.
    tested = [place for place in places if cases[place] * 2 > max(cases)]
    standings: list[Standing] = [
        "beaten" if beaten_by[place] else "tied" if place in tested else "untested"
        for place in places
    ]

    def least_lead(b: int) -> float:
        """On the cases that each pair shares, which orders them by rate when they share all."""
        leads = (differences[a, b].difference for a in tested if (a, b) in differences)
        return round(min(leads, default=0), 12)

    if unbeaten := [place for place in tested if not beaten_by[place]]:
        standings[max(unbeaten, key=least_lead)] = "best"
    return Ranking(standings, beaten_by, cases, differences, len(differences) // 2)
