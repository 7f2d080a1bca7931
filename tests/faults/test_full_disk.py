"""A real full disk: the project is moved to a small tmpfs that only the command sees."""

import shutil

import pytest

from .campaign import IS_FULL, Attempt, finish, needs_linux, seeded
from .workloads import Agent, Extract, Ingest, Observed, Run, Serve, Solve, Watch

pytestmark = [needs_linux, pytest.mark.skipif(not shutil.which("bwrap"), reason="no bubblewrap")]

ON_THE_SMALL_DISK = """
set -e
real=$1 room=$2; shift 2
cp -a "$real/." .
fallocate -l $(( $(stat -f -c '%a * %S' .) - room )) ballast
code=0; "$@" || code=$?
rm ballast
find "$real" -mindepth 1 -delete
cp -a . "$real"
exit $code
"""


def with_room_for(size, folder):
    real = folder.with_name("real")
    real.mkdir(exist_ok=True)
    mounts = ["--dev-bind", "/", "/", "--bind", folder, real, "--size", 2**23, "--tmpfs", folder]
    shell = ["sh", "-c", ON_THE_SMALL_DISK, "sh", real, size]
    return [*map(str, ["bwrap", "--die-with-parent", *mounts, "--chdir", folder, *shell])]


@pytest.mark.parametrize("kind", [Run, Watch, Solve, Ingest, Observed, Serve, Extract, Agent])
def test_a_full_disk_stops_the_command_and_harms_nothing(begin, kind):
    rng, stopped, midway = seeded("disk", kind.__name__), 0, 0
    for _ in range(8 if IS_FULL else 1):
        workload = begin(kind)
        # The first leaves no room for a ledger, or barely; the second fills up during the calls.
        for pages in (rng.randrange(30), rng.randrange(125, 150)):
            attempt = Attempt(workload, with_room_for(pages * 4096, workload.folder)).wait()
            assert attempt.code in (2, 3), attempt.err
            assert "disk is full" in attempt.err or "No space left" in attempt.err
            stopped += 1
            midway += bool(workload.answered)
            attempt.check()
        finish(workload)
        workload.server.stop()
    assert midway
    print(f"\n{kind.__name__}: a full disk stopped it {stopped} times, {midway} among its calls.")
