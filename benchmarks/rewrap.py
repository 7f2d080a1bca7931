"""How long `kb capture` takes after every line break in a source has moved.

python -m benchmarks.rewrap [KILOBYTES...]
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

_NOUNS = ("queue", "worker", "ledger", "gateway", "cache", "invoice", "replica", "token")


def _paragraphs(characters: int) -> list[str]:
    chance, found, size = random.Random(0), list[str](), 0
    while size < characters:
        sentences = (
            "The {} of region {} asks each {} before it writes to the {} and the {}.".format(
                chance.choice(_NOUNS), 5 * len(found) + number, *chance.sample(_NOUNS, 3)
            )
            for number in range(5)
        )
        found.append(" ".join(sentences))
        size += len(found[-1])
    return found


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(kilobytes: int, folder: Path) -> None:
    paragraphs = _paragraphs(1000 * kilobytes)
    (folder / "assay.toml").touch()
    for width, command in ((100, ["ingest", "--verbatim"]), (60, ["capture"])):
        (folder / "a.md").write_text("\n\n".join(textwrap.fill(p, width) for p in paragraphs))
        before = _processor_seconds()
        argv = [sys.executable, "-m", "assay", "kb", *command, "a.md", "--json"]
        done = json.loads(subprocess.check_output(argv, cwd=folder))
        counts = {key: len(done.get(key, ())) for key in ("claims", "relocated", "stale")}
        print(f"{kilobytes} kB, {command[0]}: {_processor_seconds() - before:.1f} s, {counts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kilobytes", type=int, nargs="*", default=[250, 1000])
    for kilobytes in parser.parse_args().kilobytes:
        with TemporaryDirectory() as folder:
            measure(kilobytes, Path(folder))


if __name__ == "__main__":
    main()
