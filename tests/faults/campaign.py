"""Running a workload's command, and checking what it left however it ended.

ASSAY_FAULTS=full gives the long form of each test, and ASSAY_FAULT_SEED other moments.
"""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import pytest

IS_FULL = os.environ.get("ASSAY_FAULTS") == "full"
LITTER = ("*partial", "ledger.sqlite-new*", "running/*", "ingest/*", "tmp/*")

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc")


def seeded(*names):
    return random.Random(f"{os.environ.get('ASSAY_FAULT_SEED', 1)} {names}")


def processes_in(folder):
    """All that a command starts inherits its folder, so this finds them even as orphans."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (entry / "cwd").readlink().is_relative_to(folder):
                found.append(int(entry.name))
    return found


def require_no_processes(folder, seconds=30):
    deadline = time.monotonic() + seconds
    while (left := processes_in(folder)) and time.monotonic() < deadline:
        time.sleep(0.01)
    for pid in left:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    assert not left, f"left running: {left}"


class Attempt:
    """One process at a workload."""

    def __init__(self, workload, wrapper=()):
        self.workload = workload
        self.peak_megabytes = 0
        workload.probes = workload.answered = 0
        (workload.folder / "tmp").mkdir(exist_ok=True)
        self._streams = [TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        places = {"ASSAY_HOME": str(workload.home), "TMPDIR": str(workload.folder / "tmp")}
        self.process = subprocess.Popen(
            [*wrapper, sys.executable, "-m", "assay", *workload.arguments, *workload.flags],
            cwd=workload.folder,
            env=os.environ | workload.server.environment | places,
            stdin=subprocess.DEVNULL,
            stdout=self._streams[0],
            stderr=self._streams[1],
        )
        self._clients = workload.clients_of(self.process, self._streams[0])

    def wait_for(self, condition):
        """Or for the end of the process."""
        deadline = time.monotonic() + 300
        while self.process.poll() is None and not condition():
            if time.monotonic() > deadline:
                self.process.kill()
                pytest.fail("The command hangs.")
            time.sleep(0.0005)

    def wait(self):
        def note_memory():
            time.sleep(0.01)
            with suppress(OSError):
                status = Path(f"/proc/{self.process.pid}/status").read_text()
                for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status):
                    self.peak_megabytes = int(kilobytes) // 1024

        self.wait_for(note_memory)
        for client in self._clients:
            client.join()
        self.code = self.process.returncode
        self.out, self.err = map(_read_and_close, self._streams)
        assert "Traceback" not in self.err, self.err
        return self

    def check(self, *, finished=False):
        workload = self.workload
        require_no_processes(workload.folder)
        assert not finished or self.code in workload.exit_codes, self.out + self.err
        with TemporaryDirectory() as scratch:
            # Under root, a killed sandbox leaves devices there, which have no end to copy.
            without = shutil.ignore_patterns("tmp")
            copy = shutil.copytree(workload.folder, Path(scratch, "project"), ignore=without)
            home = Path(scratch, "home")
            if workload.home.exists():
                shutil.copytree(workload.home, home)
            workload.check(copy, home, self.out, finished)
        workload.recover(self)
        if finished:
            places = (workload.folder, workload.home)
            litter = [path for place in places for kind in LITTER for path in place.rglob(kind)]
            assert not litter, f"litter: {litter}"


def _read_and_close(stream):
    with stream:
        stream.seek(0)
        return stream.read()


def finish(workload):
    Attempt(workload).wait().check(finished=True)


def kill(workload, rng):
    """Kill the command at a moment keyed on its progress. Gives that kind of moment, if it hit."""
    left = workload.left()
    moment = rng.choices(["taking up", "midway", "ending"], [2, 6, 2])[0] if left else "taking up"
    calls = {"taking up": 1, "midway": rng.randint(1, left // 2 + 1), "ending": left}[moment]
    delay = rng.uniform(0, 0.04 if moment == "ending" else 0.01)
    attempt = Attempt(workload)
    attempt.wait_for(
        lambda: workload.progress() >= calls or (moment == "taking up" and workload.probes)
    )
    time.sleep(delay)
    attempt.process.kill()
    was_running = attempt.wait().code == -signal.SIGKILL
    attempt.check(finished=not was_running)
    return moment if was_running else None
