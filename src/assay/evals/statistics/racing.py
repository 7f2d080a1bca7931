"""When a race looks at its results, and who goes on."""

from assay.evals.statistics.ranking import Rows, rank

_FIRST_ROUND = 25


def round_ends(cases: int) -> list[int]:
    """Cases asked by the end of each round. They double, since a round loads each model again."""
    ends, end = [], _FIRST_ROUND
    while end * 1.25 < cases:
        ends.append(end)
        end *= 2
    return [*ends, cases]


def still_running(rows: Rows, looks: int) -> list[int]:
    """Those not shown to be worse than another. None are left once that has settled the winner."""
    ranking = rank(rows, looks)
    unbeaten = [place for place, winners in enumerate(ranking.beaten_by) if not winners]
    answering = sum(bool(ranking.cases[place]) for place in unbeaten)
    return [] if answering < 2 and any(ranking.beaten_by) else unbeaten
