"""A server that goes wrong in the middle of a job, and later comes back."""

from itertools import product

import pytest

from assay.testing import Scripted

from .campaign import IS_FULL, Attempt, finish, needs_linux, seeded
from .workloads import Agent, Extract, Ingest, Observed, Run, Serve, Solve, Watch

pytestmark = needs_linux

FAULTS = {
    "dies": Scripted("ok", delay=600),  # It is stopped with these calls under way.
    "never ends": Scripted("ok", breaks="never ends", streamed=True),
    "hangs": Scripted("ok", delay=600),
    "drips": Scripted("ok", breaks="drips", streamed=True),
}
KINDS = (Run, Watch, Solve, Ingest, Observed, Serve, Extract, Agent)
SHORT_FORM = [*zip(FAULTS, KINDS, strict=False), *product(["dies"], KINDS[len(FAULTS) :])]
MOST_MEGABYTES = 400  # Four replies of 32 MB at once, and room to spare.


@pytest.mark.parametrize(("fault", "kind"), [*product(FAULTS, KINDS)] if IS_FULL else SHORT_FORM)
def test_the_command_ends_and_the_next_one_finishes_the_job(begin, fault, kind):
    workload = begin(kind)
    sound_calls = workload.left() - seeded(fault, kind.__name__).randint(4, 8)
    workload.fault = lambda: FAULTS[fault] if workload.answered >= sound_calls else None
    if fault in ("hangs", "drips"):
        workload.configure(timeout=0.3)
    attempt = Attempt(workload)
    if fault == "dies":
        attempt.wait_for(lambda: len(workload.server.calls) > sound_calls)
        workload.server.stop()
    attempt.wait()
    cause = {"never ends": "bad_reply", "dies": "unreachable"}.get(fault, "timeout")
    # A daemon's code is that of its last cycle, or 1 while a regression is open.
    assert attempt.code in {Watch: (1, 3, 4), Serve: (0,)}.get(kind, (3,))
    logs = [log.read_text() for log in workload.folder.glob("out/daemon.log")]
    assert cause in "".join([attempt.out, attempt.err, *logs])
    assert 0 < attempt.peak_megabytes < MOST_MEGABYTES
    print(f"\n{kind.__name__}, a server that {fault}: at most {attempt.peak_megabytes} MB.")
    workload.loses_answers = fault in ("hangs", "drips")
    attempt.check()
    workload.fault, workload.loses_answers = None, False
    workload.configure(timeout=60)
    if fault == "dies":
        workload.server.start()
    finish(workload)
