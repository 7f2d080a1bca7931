"""The grid: a row for each case, and in it a cell for each model and prompt."""

from collections import Counter
from typing import Any

from assay.core.errors import Cause
from assay.core.views.text import one_line
from assay.evals.results.comparison import Change
from assay.evals.results.summary import Column
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.queries import samples_of
from assay.ledger.records import CaseRecord, Event, SampleRecord
from assay.reports.comparison import result_words
from assay.reports.findings import repeats_note
from assay.reports.html.blocks import without_blanks
from assay.reports.html.samples import shown_sample
from assay.reports.html.texts import Texts

MOST_SAMPLES = 50_000


class Grid:
    def __init__(self, ledger: Ledger, cases: int, changes: list[Change]) -> None:
        self.texts = Texts()
        self.columns: dict[Column, int] = {}
        self.rows: dict[tuple[str, str], dict[str, Any]] = {}
        self.causes: Counter[Cause] = Counter()  # Of samples, since a case can pass despite some.
        self.samples_left_out = 0
        self._ledger = ledger
        self._traced: dict[int, set[int]] = {}  # By run, the positions that have events.
        self._samples_of_a_case = max(1, MOST_SAMPLES // max(1, cases))
        self._flips = {(c.suite, c.id, c.b.model, c.b.prompt): c for c in changes if c.flipped}

    def add(self, case: CaseRecord, slices: list[str]) -> None:
        row = self.rows.setdefault(
            (case.suite, case.id),
            {
                "suite": one_line(case.suite),
                "id": one_line(case.id),
                "tier": case.tier,
                "tags": [one_line(tag) for tag in case.tags],
                "slices": slices,
                "cells": [],
            },
        )
        # Any beyond the repeats were drawn by `watch` to test a baseline, and decide nothing.
        samples = [s for s in samples_of(self._ledger, case) if s.repeat <= case.repeats]
        causes = [sample.cause for sample in samples if sample.cause]
        self.causes.update(causes)
        # The first is the one that the grid shows: it went the way the case did.
        samples.sort(key=lambda s: (s.outcome, s.cause) != (case.outcome, case.cause))
        kept = samples[:1] + sorted(samples[1:], key=lambda s: s.outcome == "pass")
        del kept[self._samples_of_a_case :]
        self.samples_left_out += len(samples) - len(kept)
        flip = self._flips.get((case.suite, case.id, case.model, case.prompt))
        cell = {
            "column": self.columns.setdefault((case.model, case.prompt), len(self.columns)),
            "passed": case.passed,
            "samples": [shown_sample(case, s, self._events(s), self.texts) for s in kept],
        }
        cell |= without_blanks(
            outcome=case.outcome,
            repeats=case.repeats,
            note=repeats_note(case),
            causes=sorted(set(causes)),
            source=case.source != "live" and case.source,
            was=flip and result_words(flip.a),
            truth=case.predictions and one_line(case.predictions.truth),
        )
        row["cells"].append(cell)

    def _events(self, sample: SampleRecord) -> list[Event]:
        if sample.run not in self._traced:  # Most samples have none, and are spared a query.
            query = "SELECT DISTINCT position FROM events WHERE run = ?"
            self._traced[sample.run] = {at for (at,) in self._ledger.rows(query, (sample.run,))}
        if sample.position not in self._traced[sample.run]:
            return []
        events = Journal(self._ledger, sample.run, sample.position, sample.repeat).events()
        # Earlier ones are of a try that `--resume` replaced.
        return [event for event in events if event.at >= sample.at]
