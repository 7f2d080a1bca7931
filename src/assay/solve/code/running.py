"""One run of the user's tests in the sandbox, in a workspace made for it."""

import secrets
import sys
from importlib.resources import files

import msgspec
from msgspec import Struct

from assay.core.encoding import shorten, to_json
from assay.core.files.scratch import scratch_folder
from assay.runtime.sandbox.base import Limits, Sandbox
from assay.solve.code.user_tests import SOURCES, UserTests

_LONGEST_REPORT = 32 * 2**20
CANARY = "test_assay_canary"
_CANARY_FILE = f"assay-canary/{CANARY}.py"
# Run after the user's tests. If these do not fail, the proposal has disarmed the runner.
_CANARY_TESTS = b"""
import unittest

class Canary(unittest.TestCase):
    def test_method(self):
        self.assertEqual(1, 2)

def test_function():
    assert 1 == 2
"""


class RunFindings(Struct):
    outcomes: dict[str, str] = {}  # By test: nothing if it passed, or else why not.
    error: str = ""  # Why the tests could not run to their end.
    sham: str = ""  # What of the code would pass any comparison. Only a watched run tells.
    needs_pytest: bool = False  # unittest would pass over some of them.


async def run_tests(
    sandbox: Sandbox, tests: UserTests, code: str | None, seconds: float, *, watch: bool = False
) -> RunFindings:
    """Without `code`, the tests are only listed."""
    secret = secrets.token_hex(16)
    content = tests.content | {
        f"{SOURCES}/{tests.module}.py": (code or "").encode(),
        _CANARY_FILE: _CANARY_TESTS,
    }
    harness = files(__package__).joinpath("harness.py").read_text("utf-8")
    with scratch_folder() as root:
        for name, data in content.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        order = {
            "secret": secret,
            "root": root,
            "path": [root / SOURCES],
            "files": [root / name for name in (*tests.tests, _CANARY_FILE)],
            "module": tests.module,
            "pytest": tests.need_pytest,
            "only_list": code is None,
            "watch": watch,
        }
        finished = await sandbox.run(
            [sys.executable, "-P", "-B", "-c", harness],
            workspace=root,
            read_only=list(root.iterdir()),
            stdin=to_json(order),
            limits=Limits(seconds=seconds, output_bytes=_LONGEST_REPORT),
        )
    if finished.stopped_for == "time":
        return RunFindings(error=f"The tests did not end within {seconds:g} s.")
    _, reported, report = finished.stdout.rpartition(secret.encode())
    try:
        if reported and finished.exit_code == 0:
            return msgspec.json.decode(report.replace(to_json(root)[1:-1], b"."), type=RunFindings)
    except msgspec.DecodeError:
        return RunFindings(error="The report of the tests cannot be read.")
    said = shorten(finished.stderr.decode(errors="replace"))
    ending = f"The process exited early, with code {finished.exit_code}, before the tests ended."
    return RunFindings(error=f"{ending} {said}".strip())
