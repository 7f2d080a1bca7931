"""A run's metrics, for people."""

from collections.abc import Iterable

from assay.core.views.blocks import Table
from assay.evals.results.metrics import Metric


def metric_table(metrics: Iterable[Metric]) -> Table:
    rows = [[metric.name, metric.shown, _bar(metric), metric.note] for metric in metrics]
    return Table(("metric", "value", "gate", "note"), rows)


def metric_line(metric: Metric) -> str:
    remarks = "; ".join(filter(None, (_bar(metric), metric.note)))
    return f"{metric.name}: {metric.shown}" + (remarks and f"; {remarks}")


def _bar(metric: Metric) -> str:
    if metric.bar is None:
        return ""
    return f"{'reaches' if metric.reaches_bar else 'misses'} {metric.bar:g}"
