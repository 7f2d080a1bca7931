"""Runs and comparisons, as a Python program gets them."""

from typing import Any, Self

from assay.evals.results import run
from assay.evals.results.comparison import Comparison


class RunResult(run.RunResult):
    details: dict[str, Any] | None = None  # What an evaluation adds to `--json`.

    @classmethod
    def of(cls, stored: run.RunResult) -> Self:
        result = cls(stored.state_dir, stored.record)
        vars(result).update(vars(stored))  # What it has read already need not be read again.
        return result

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each sample, with its case's variables: `pandas.DataFrame(result.rows())`."""
        from assay.reports.samples import plain_rows

        return list(plain_rows(self))

    def _repr_html_(self) -> str:
        from assay.core.views.html import as_html
        from assay.reports.run import report_view

        return as_html(report_view(self, findings=10))


class ComparisonResult(Comparison, frozen=True, kw_only=True):
    def _repr_html_(self) -> str:
        from assay.core.views.html import as_html
        from assay.reports.comparison import comparison_view

        return as_html(comparison_view(self))


def load_run(name: str | None = None, *, of_suites: bool = False) -> RunResult:
    """A stored run, by default the latest."""
    return RunResult.of(run.load_run(name, of_suites=of_suites))
