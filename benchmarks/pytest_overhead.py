"""What the pytest plugin adds to a run that does not use it.

python -m benchmarks.pytest_overhead
"""

import resource
import statistics
import sys
from pathlib import Path

from benchmarks.console import entry_point, hardware, row, table, target
from benchmarks.process import Command, run, scratch

ROUNDS = 15
TESTS = 100
LIMIT_MS = 50


def _milliseconds(folder: Path, *flags: str) -> tuple[float, float]:
    """Of the clock, and of the processor."""
    argv = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", *flags]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = run(Command(argv=argv), folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cost.seconds * 1000, processor * 1000


def main() -> None:
    plugin = ("-p", "assay.integrations.pytest.plugin")
    with scratch() as folder:
        tests = "".join(f"def test_{number}(): pass\n" for number in range(TESTS))
        (folder / "test_plain.py").write_text(tests)
        _milliseconds(folder, *plugin)  # Fills the caches of bytecode.
        pairs = [(_milliseconds(folder), _milliseconds(folder, *plugin)) for _ in range(ROUNDS)]
    title = f"pytest on {TESTS} plain tests, medians of {ROUNDS} pairs ({hardware()})"
    table(title, "Time", "Without the plugin", "Added", "Target")
    for index, name in enumerate(("Clock", "Processor")):
        without = statistics.median(off[index] for off, _ in pairs)
        added = statistics.median(on[index] - off[index] for off, on in pairs)
        verdict = target(f"under {LIMIT_MS} ms", added < LIMIT_MS)
        row(name, f"{without:.0f} ms", f"{added:.0f} ms", verdict)


if __name__ == "__main__":
    entry_point(main)
