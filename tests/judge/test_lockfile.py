import subprocess
import sys
from datetime import date

import pytest
from msgspec import structs

from assay.core.config import load_config
from assay.models.lockfile import Lockfile, Qualification

ENTRY = Qualification(
    role="compiler",
    model="ollama:a",
    identity="sha256:a",
    version="1",
    qualified=True,
    date=date(2026, 1, 2),
    summary="it found every claim",
    evidence={"recall": 0.9},
)
WRITER = """
import sys
from msgspec import structs
from assay.core.config import load_config
from assay.models.lockfile import Lockfile
lockfile = Lockfile(load_config())
entry = lockfile.read()[0]
for number in range(10):
    lockfile.put(structs.replace(entry, identity=f"{sys.argv[1]}{number}"))
"""


def test_processes_that_write_at_once_lose_nothing_and_leave_nothing(project):
    lockfile = Lockfile(load_config())
    lockfile.put(ENTRY)
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "xyz"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    identities = [entry.identity for entry in lockfile.read()]
    assert len(identities) == 31
    assert identities == sorted(identities)
    assert [path.name for path in project.path.iterdir()] == ["assay.lock"]


def test_another_role_is_kept_and_makes_no_judge(project, qualified, critique):
    lockfile = Lockfile(load_config())
    [as_judge] = lockfile.read()
    lockfile.path.unlink()
    lockfile.put(other := structs.replace(as_judge, role="compiler"))
    qualified.always("pass")
    assert critique().code == 3
    assert other in lockfile.read()


def test_of_two_merged_entries_from_one_day_the_refusal_counts(
    project, qualified, critique, locked
):
    [entry] = locked()
    both = [entry, entry | {"qualified": False}, entry]
    project.write("assay.lock", {"assay_lock": 1, "qualifications": both})
    assert critique("--json").json["cause"] == "judge_unqualified"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"assay_lock": 2, "entries": 5}', "newer Assay"),
        ('{\n<<<<<<< HEAD\n"assay_lock": 1', "merge conflict"),
        ('{"assay_lock": 1, "qualifications": [{}]}', "cannot be read"),
    ],
)
def test_a_lock_that_cannot_be_read_is_refused_untouched(
    project, judge, critique, qualify, content, said
):
    path = project.write("assay.lock", content)
    for ran in (critique(), qualify()):
        assert ran.code == 2
        assert said in ran.err
    assert (path.read_text(), judge.server.calls) == (content, [])
