"""When cycles start: at an interval, or at times of day."""

import re
from dataclasses import dataclass
from datetime import datetime

from cronsim import CronSim, CronSimError

from assay.core.errors import InputError

_TIME_OF_DAY = re.compile(r"(\d\d?)(?::(\d\d))? ?([ap]m)?", re.IGNORECASE)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


@dataclass(frozen=True, kw_only=True)
class Schedule:
    every: float = 1800
    at: tuple[str, ...] = ()  # Times of day or cron lines, in local time. They replace `every`.
    cycles: int | None = None
    on_change: bool = False

    def next_time(self, after: float) -> float:
        """The first of `at` that is later than that moment. Raises InputError."""
        return min(_next_time(written, after) for written in self.at)


def _next_time(written: str, after: float) -> float:
    try:
        for moment in CronSim(_cron_line(written.strip()), datetime.fromtimestamp(after)):
            if moment.timestamp() > after:  # Not so in the hour that clocks repeat.
                return moment.timestamp()
        problem = "That day never comes"
    except CronSimError as error:
        problem = str(error)
    raise InputError(
        f"{written!r} is no time of day, like 03:30, and no cron line, like '0 3 * * mon-fri'. "
        f"{problem}."
    )


def _cron_line(written: str) -> str:
    time = _TIME_OF_DAY.fullmatch(written)
    if not time or not (time[2] or time[3]):
        return _NICKNAMES.get(written.lower(), written)
    hour = int(time[1])
    if time[3] and hour <= 12:
        hour = hour % 12 + 12 * (time[3].lower() == "pm")
    return f"{int(time[2] or 0)} {hour} * * *"
