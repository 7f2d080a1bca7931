"""Figures that a run measured over all its cases, such as an evaluation's recall."""

from typing import Self

from msgspec import Struct

from assay.ledger.facts import Facts


class Metric(Struct, frozen=True, kw_only=True):
    name: str  # Its key in `--json`.
    value: int | float | None  # None when there was nothing to measure.
    out_of: tuple[int, int] | None = None  # The counts behind a share.
    bar: float | None = None  # The least that passes, if it is a gate.
    note: str = ""

    @classmethod
    def share(
        cls, name: str, count: int, total: int, *, bar: float | None = None, note: str = ""
    ) -> Self:
        value = count / total if total else None
        return cls(name=name, value=value, out_of=(count, total), bar=bar, note=note)

    @property
    def reaches_bar(self) -> bool:
        return self.value is not None and self.bar is not None and self.value >= self.bar

    @property
    def shown(self) -> str:
        if self.value is None:
            return "nothing to measure"
        if isinstance(self.value, int):
            return f"{self.value:,}"
        # Rounding must not lift a miss to its bar.
        misses_narrowly = self.bar is not None and self.value < self.bar <= round(self.value, 2)
        figure = f"{self.value:.4f}" if misses_narrowly else f"{self.value:.2f}"
        return f"{figure} ({self.out_of[0]:,} of {self.out_of[1]:,})" if self.out_of else figure


METRICS = Facts("metrics", list[Metric])  # By the run's name.
