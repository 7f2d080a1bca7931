"""Runs and comparisons, as a Python program gets them."""

from functools import cached_property
from typing import Any, Self

from msgspec import structs

from assay.core.errors import InputError
from assay.evals.results import run
from assay.evals.results.comparison import Comparison, Gate
from assay.evals.results.run import StoredRun
from assay.evals.statistics.classification import Classification

_LARGEST_EXACT_FLOAT = 2**53


class RunResult(StoredRun):
    """A stored run. `passed` and `counts` sum it up, and `rows()` goes into a data frame."""

    details: dict[str, Any] | None = None  # What an evaluation adds to `--json`.

    @classmethod
    def of(cls, stored: StoredRun) -> Self:
        result = cls(stored.state_dir, stored.record)
        vars(result).update(vars(stored))  # What it has read already need not be read again.
        vars(result).pop("gate", None)
        result.slices = {
            variable: {value: cls.of(part) for value, part in parts.items()}
            for variable, parts in stored.slices.items()
        }
        return result

    @cached_property
    def gate(self) -> Gate | None:
        """What `baseline` found, if the run had one."""
        gate = super().gate
        if gate is None or gate.comparison is None:
            return gate
        return structs.replace(gate, comparison=ComparisonResult.of(gate.comparison))

    def classification(
        self, *, suite: str | None = None, model: str | None = None, prompt: str | None = None
    ) -> Classification:
        """The scores of a suite with `classify`. Where the run has several, say whose."""
        scored = {
            (name, *column): totals.classification
            for name, summary in self.summary.suites.items()
            for column, totals in summary.columns.items()
            if totals.classification
        }
        found = [
            scores
            for key, scores in scored.items()
            if all(w in (None, own) for w, own in zip((suite, model, prompt), key, strict=True))
        ]
        if len(found) != 1:
            known = "; ".join(", ".join(filter(None, key)) for key in scored) or "nothing"
            raise InputError(
                f"Name one `suite`, `model` and `prompt`. This run classified {known}."
            )
        return found[0]

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each sample, with its case's variables: `pandas.DataFrame(result.rows())`."""
        from assay.reports.samples import plain_rows

        rows = list(plain_rows(self))
        for name in rows[0] if rows else ():
            # Polars takes a column's type from its first rows, and would cut a later 1.5 to 1.
            if {type(row[name]) for row in rows} >= {int, float}:
                for row in rows:
                    if type(row[name]) is int and abs(row[name]) <= _LARGEST_EXACT_FLOAT:
                        row[name] = float(row[name])
        return rows

    def _repr_html_(self) -> str:
        from assay.core.views.html import as_html
        from assay.reports.run import report_view

        return as_html(report_view(self, findings=10))


class ComparisonResult(Comparison, frozen=True, kw_only=True):
    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        return cls(**structs.asdict(comparison))

    def _repr_html_(self) -> str:
        from assay.core.views.html import as_html
        from assay.reports.comparison import comparison_view

        return as_html(comparison_view(self))


def load_run(name: str | None = None, *, of_suites: bool = False) -> RunResult:
    """A stored run, by default the latest."""
    return RunResult.of(run.load_run(name, of_suites=of_suites))
