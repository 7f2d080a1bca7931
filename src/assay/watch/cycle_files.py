"""A cycle's files. They go into the ledger with its findings, and from there into the folder.

So a kill or a full disk neither swallows an alert nor makes the next cycle raise it again.
"""

import os
from pathlib import Path
from typing import Self

from msgspec import Struct

from assay.core.files.writing import append_lines, replacing

_TREND = "trend.csv"


class CycleFiles(Struct):
    files: dict[str, str]
    trend_rows: str
    trend_size: int  # Before these rows.

    @classmethod
    def for_folder(cls, out: Path, files: dict[str, str], header: str, rows: str) -> Self:
        size = _size_of(out / _TREND)
        return cls(files, rows if size else header + rows, size)

    def write(self, out: Path) -> None:
        """It can be done again, from wherever it was stopped."""
        for name, text in self.files.items():
            with replacing(out / name) as file:
                file.write(text)
        trend = out / _TREND
        if _size_of(trend) > self.trend_size:
            with trend.open("rb") as stored:
                stored.seek(self.trend_size)
                is_own = self.trend_rows.encode().startswith(stored.read())
            if is_own:
                os.truncate(trend, self.trend_size)
        append_lines(trend, self.trend_rows)


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
