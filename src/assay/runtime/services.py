"""The user's own HTTP services that a session calls."""

from typing import TYPE_CHECKING

from assay.core.observer import Observer
from assay.models.pacing import Pacer

if TYPE_CHECKING:
    from assay.models.backends.http import Connection


class Services:
    def __init__(self, observer: Observer) -> None:
        self.reached: set[str] = set()  # The origins that have answered.
        self.versions: dict[str, str] = {}  # What each URL says of the build that is running.
        self._observer = observer
        self._open: dict[tuple[str, ...], tuple[Connection, Pacer]] = {}

    def connect(self, origin: str, secrets: list[str], limit: int) -> "tuple[Connection, Pacer]":
        if (key := (origin, *secrets)) not in self._open:
            from assay.models.backends.http import Connection

            self._open[key] = Connection(secrets), Pacer(origin, limit, self._observer)
        return self._open[key]

    async def close(self) -> None:
        for connection, _ in self._open.values():
            await connection.close()
