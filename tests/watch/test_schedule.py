import time
from datetime import datetime

import pytest

from assay.watch.schedule import Schedule

FRIDAY_NOON = datetime(2027, 1, 1, 12).timestamp()


@pytest.mark.parametrize(
    ("at", "due"),
    [
        (["03:30"], (2, 3, 30)),
        (["12:00"], (2, 12, 0)),
        (["3:30 PM"], (1, 15, 30)),
        (["12am"], (2, 0, 0)),
        (["0 3 * * mon-fri"], (4, 3, 0)),
        (["@hourly"], (1, 13, 0)),
        (["09:00", "17:00"], (1, 17, 0)),
    ],
)
def test_the_next_time(at, due):
    assert Schedule(at=tuple(at)).next_time(FRIDAY_NOON) == datetime(2027, 1, *due).timestamp()


@pytest.mark.parametrize("at", ["25:00", "3", "soon", "0 0 30 2 *", "* * * *"])
def test_a_bad_time_is_refused(project, server, skill, at):
    skill()
    ran = project.assay("watch", "skills", "--at", at)
    assert (ran.code, "no cron line" in ran.err, server.calls) == (2, True, [])


def test_a_cycle_waits_for_its_time_but_a_mistake_does_not(project, server, skill, monkeypatch):
    skill(unknown="key")
    assert project.assay("watch", "skills", "--at", "03:00").code == 2
    skill()
    assert project.assay("watch", "skills", "--at", "03:00", "--every", "1h").code == 2
    due, asked = time.time() + 0.5, []
    monkeypatch.setattr(Schedule, "next_time", lambda self, after: due)
    server.script = lambda call: asked.append(time.time()) or "ok"
    assert project.assay("watch", "skills", "--at", "03:00", "--cycles", 1).code == 0
    assert asked[0] >= due
