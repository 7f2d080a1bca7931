"""`--race`: cases are asked in rounds, and a model or prompt that is beaten is asked no more."""

from array import array
from collections.abc import Iterator
from itertools import groupby

from assay.core.errors import InputError
from assay.evals.cases.choosing import lot
from assay.evals.results.decision import Contest
from assay.evals.results.summary import Column
from assay.evals.running.options import RunOptions, Selection
from assay.evals.running.plan import Plan
from assay.evals.statistics.paired import evidence_of
from assay.evals.statistics.racing import round_ends, still_running
from assay.ledger.database import Ledger
from assay.ledger.queries import cases_of
from assay.ledger.records import RunRecord


class _Rounds:
    """The cases that some columns share. A case's jobs stand side by side in the plan."""

    def __init__(self, columns: tuple[Column, ...], firsts: list[tuple[int, int]]) -> None:
        self.contest = Contest(columns)
        self.running = list(range(len(columns)))
        self._firsts = array("I", (position for _, position in sorted(firsts)))
        self.ends = round_ends(len(firsts)) if len(columns) > 1 else [len(firsts)]

    def positions(self, number: int) -> list[int]:
        if number >= len(self.ends):
            return []
        firsts = self._firsts[self.ends[number - 1] if number else 0 : self.ends[number]]
        return [first + place for first in firsts for place in self.running]


class Race:
    def __init__(self, plan: Plan, selection: Selection, options: RunOptions) -> None:
        for flag, is_given, harm in (
            ("--changed", selection.changed, "keeps old passes and no old failures"),
            ("--stop-early", selection.stop_early, "draws too few samples of failing cases"),
            ("--baseline", options.baseline is not None, "needs every case of every model"),
        ):
            if is_given:
                raise InputError(f"--race cannot go with {flag}, which {harm}.")
        firsts: dict[tuple[Column, ...], list[tuple[int, int]]] = {}
        for (suite, name), group in groupby(plan.in_order(), lambda placed: placed.job.key[:2]):
            jobs = list(group)
            columns = tuple((placed.job.model, placed.job.prompt) for placed in jobs)
            firsts.setdefault(columns, []).append((lot(f"{suite}/{name}"), jobs[0].position))
        if firsts and all(len(columns) < 2 for columns in firsts):
            raise InputError("--race needs several models or prompts. Repeat --model for each.")
        self._plan = plan
        self._schedules = [_Rounds(*each) for each in firsts.items()]
        self._looks = max((len(schedule.ends) for schedule in self._schedules), default=1)
        for rules in plan.suites:
            rules.partial, rules.race_rounds, rules.race_planned = True, self._looks, rules.planned

    def rounds(self, ledger: Ledger, run: RunRecord) -> Iterator[int]:
        """Narrows the plan to each round. It reads only that round, so a resumed race repeats."""
        for number in range(self._looks):
            asked = [(each, each.positions(number)) for each in self._schedules]
            if not any(positions for _, positions in asked):
                break
            self._plan.narrow(position for _, positions in asked for position in positions)
            yield number + 1
            for schedule, positions in asked:
                if positions and len(schedule.contest.columns) > 1:
                    cases = cases_of(ledger, run.number or 0, positions=positions)
                    for _, results in groupby(cases, lambda case: (case.suite, case.id)):
                        schedule.contest.add(list(results), evidence_of)
                    schedule.running = still_running(schedule.contest.rows, self._looks)
        # What the race left out is not unfinished.
        query = "SELECT suite, count(outcome) FROM cases WHERE run = ? GROUP BY suite"
        settled = dict(ledger.rows(query, (run.number,)))
        for rules in run.suites:
            rules.planned = settled.get(rules.name, 0)
