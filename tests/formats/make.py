"""Makes the fixture of each format's present version, unless it has one.

    python -m tests.formats.make

A fixture is never made again: it stands for what users already have on their disks.
"""

import os
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.core.pages import captures, reading
from assay.knowledge.retrieve import receipts
from assay.ledger import schema
from assay.models import lockfile
from assay.models.tapes import files as tapes
from assay.solve import checkpoint
from assay.testing import FakeServer, Scripted

from ..conftest import Project
from ..judge.conftest import ScriptedJudge
from ..knowledge.conftest import Library
from ..solve.conftest import Players

HERE = Path(__file__).resolve().parent
VERSIONS = {
    "ledger": f"{schema.FORMAT}",
    "tape": f"{tapes.FORMAT}",
    "checkpoint": f"{checkpoint.FORMAT}",
    "lock": f"{lockfile.FORMAT}",
    "receipt": f"{receipts.FORMAT}",
    "knowledge": f"{reading.FORMAT}-{captures.FORMAT}",
}
STATE = "state"  # git ignores the usual name.
MODEL = ("--model", "ollama:fake")
SOLVE = ("solve", "graph-audit", "data/corpus.txt", *MODEL, "--dir", "job", "--json")
FACTS = ("The pump weighs 3 kg.", "The valve opens at 2 bar.", "The gate closes at noon.")
REPLIES = {
    "right": Scripted("Paris, naturellement 🥐", reasoning="It is the capital."),
    "wrong": Scripted("Lyon"),
    "cut": Scripted("Paris is", finish="length"),
    "tool": Scripted("Paris", tool_calls=[("weather", {"city": "Paris"})]),
}


def run(project, *arguments, code=0):
    ran = project.assay(*arguments)
    assert ran.code == code, ran.out + ran.err


def write_suite(project, server):
    server.script = lambda call: REPLIES[call.prompt]
    project.suite(
        name="capitals",
        model="ollama:fake",
        repeats=2,
        tools=[{"name": "weather", "parameters": {"type": "object"}}],
        checks=[{"contains": "Paris"}],
        cases=[{"id": name, "prompt": name, "vars": {"country": "France"}} for name in REPLIES],
    )


def make_ledger(project, server):
    write_suite(project, server)
    run(project, "run", "suite.yaml", code=1)
    project.suite("watched.yaml", model="ollama:fake", prompt="right", checks=[{"contains": "Par"}])
    run(project, "watch", "watched.yaml", "--cycles", 1)
    server.script = "Lyon"
    run(project, "watch", "watched.yaml", "--cycles", 1, code=1)
    make_knowledge(project, server)
    return [f"{STATE}/ledger.sqlite"]


def make_tape(project, server):
    write_suite(project, server)
    run(project, "run", "suite.yaml", "--record", code=1)
    return ["suite.yaml", "tapes"]


def make_checkpoint(project, server):
    server.script = lambda call: (Players().right if server.calls[1:] else Players().wrong)(call)
    run(project, "solve", "generate", "data", "--cases", 2)
    run(project, *SOLVE, "--max-rounds", 2, code=10)
    return ["data", "job/checkpoint/ledger.sqlite"]


def make_lock(project, server):
    ScriptedJudge(server)
    run(project, "models", "qualify", "ollama:fake", "--role", "judge")
    return ["assay.lock"]


def make_knowledge(project, server):
    """Two versions of a source, the second without its last fact."""
    library = Library(project, server)
    for facts in (FACTS, FACTS[:2]):
        assert library.ingest("# Plant\n\n" + "\n\n".join(facts) + "\n", project="plant").code == 0
    run(project, "kb", "add", "constraint", "Never run the pump dry", "-p", "plant")
    return ["doc.md", "knowledge"]


def make_receipt(project, server):
    make_knowledge(project, server)
    run(project, "kb", "context", "Replace the pump", "-p", "plant", "--receipt")
    return ["knowledge", f"{STATE}/receipts"]


def forget_folder(ledger, folder):
    with closing(sqlite3.connect(ledger, isolation_level=None)) as db:
        for (table,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            texts = "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'"
            for (column,) in db.execute(texts, (table,)).fetchall():
                replaced = f"replace({column}, ?, '/project')"
                db.execute(f"UPDATE {table} SET {column} = {replaced}", (str(folder),))
        db.execute("VACUUM")


def make(kind, target):
    with TemporaryDirectory() as scratch, chdir(scratch), FakeServer() as server:
        folder = Path.cwd()
        os.environ.update(server.environment, ASSAY_HOME=str(folder / STATE))
        kept = globals()[f"make_{kind}"](Project(folder), server)
        for ledger in folder.rglob("ledger.sqlite"):
            forget_folder(ledger, folder)
        for name in kept:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if Path(name).is_dir() else shutil.copy)(name, target / name)


if __name__ == "__main__":
    for kind, version in VERSIONS.items():
        if not (target := HERE / kind / version).exists():
            make(kind, target)
            print(f"Made {target}.")
