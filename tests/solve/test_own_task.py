import json
import re
from pathlib import Path

import pytest

TASK = """
class Task:
    def inputs(self): return []
    def pending(self, state): return ["a"]
    def evidence(self, step, state): return "Say it."
    def schema(self, step): return None
    def result(self, state): return state
    def verify(self, step, proposal, state):
        print("checking")
        return {verdict}
TASK = Task()
"""


def test_the_manuals_invoice_task(project, server, checkout):
    example = checkout / "examples/solve/invoices.py"
    assert example.read_text() in (checkout / "docs/solve.md").read_text()
    assert len(example.read_text().splitlines()) < 60
    project.write("in/a.txt", "Invoice A-1\nSubtotal 1,000.00\nTax 200.00\nTotal 1,200.00")
    project.write("in/b.txt", "Invoice B-2\nSubtotal 10.00\nTax 2.00\nTotal 13.00")

    def reader(call):
        lines = re.search(r"Invoice.*\n.*\n.*\n.*", call.prompt)[0].split("\n")
        answer = dict(zip(("number", "subtotal", "tax", "total"), lines, strict=True))
        if "rejected" not in call.prompt:
            answer["total"] = "Total 12.00"  # It adds up on one invoice, but is on neither.
        return json.dumps(answer)

    server.script = reader
    command = ["solve", f"{example}:Invoices", "in", "-m", "ollama:fake", "--max-tries", 2]
    ran = project.assay(*command, "--json")
    assert (ran.code, ran.json["accepted"], ran.json["rejected"]) == (1, 1, 3)
    assert "do not add up" in ran.json["stuck"][0]["reason"]
    Path("in/b.txt").unlink()
    assert "b.txt is gone" in project.assay(*command).err
    assert project.assay(*command, "--dir", "job").code == 0
    total = json.loads(Path("job/final_results.json").read_text())["a.txt"]["total"]
    assert total == {"value": "1200.00", "quote": "Total 1,200.00"}


def test_a_job_goes_on_in_a_moved_project(project, server, monkeypatch):
    folder = project.write("old/mine.py", TASK.format(verdict="proposal")).parent
    for name in ("first", "second"):
        monkeypatch.chdir(folder := folder.rename(project.path / name))
        assert project.assay("solve", "mine.py:TASK", "-m", "openai:fake").code == 0
    assert len(server.calls) == 1


def test_what_a_task_prints_stays_out_of_the_json(project, server):
    project.write("mine.py", TASK.format(verdict="proposal"))
    ran = project.assay("solve", "mine.py:TASK", "-m", "openai:fake", "--json")
    assert (ran.json["accepted"], "checking" in ran.err) == (1, True)


@pytest.mark.parametrize(
    ("source", "reference", "code", "said"),
    [
        (TASK.format(verdict="1 / 0"), "mine.py:TASK", 3, "mine.py:9, in verify"),
        (TASK.format(verdict="False"), "mine.py:Task", 3, "raise Rejected"),
        (TASK.format(verdict="1"), "mine.py:TAKS", 2, "Did you mean"),
        ("TASK = 1", "mine.py:TASK", 2, "lacks: inputs"),
        ("def TASK(folder): ...", "mine.py:TASK", 2, "'folder'"),
        ("def (", "mine.py:TASK", 2, "SyntaxError"),
        ("", "gone.py:TASK", 2, "Cannot read"),
        ("", "graph_audit", 2, "Did you mean 'graph-audit'"),
    ],
)
def test_a_faulty_task_is_explained(project, server, source, reference, code, said):
    project.write("mine.py", source)
    ran = project.assay("solve", reference, "-m", "openai:fake")
    assert ran.code == code
    assert said in ran.err


def test_a_mistake_in_an_edited_verifier_loses_no_step(project, server):
    command = ["solve", "mine.py:TASK", "-m", "ollama:fake", "--max-tries", 1, "--json"]
    for verdict, accepted, calls in (("proposal", 1, 1), ("no()", 0, 1), ("proposal", 1, 0)):
        refusal = "from assay.solve import Rejected\ndef no(): raise Rejected('No.')"
        project.write("mine.py", refusal + TASK.format(verdict=verdict))
        ran = project.assay(*command)
        assert (ran.json["accepted"], ran.json["this_run"]["calls"]) == (accepted, calls)


@pytest.mark.parametrize(
    ("verdict", "code", "said"),
    [
        ("Rejected('no')", 3, "raise Rejected"),
        ("1 / 0", 3, "ZeroDivisionError"),
        ("signal.raise_signal(signal.SIGINT)", 130, "Interrupted"),
    ],
)
def test_a_job_that_breaks_off_still_prints_json(project, server, verdict, code, said):
    imports = "import signal\nfrom assay.solve import Rejected"
    project.write("mine.py", imports + TASK.format(verdict=verdict))
    ran = project.assay("solve", "mine.py:TASK", "-m", "openai:fake", "--json")
    assert (ran.code, ran.json["status"], said in ran.json["detail"]) == (code, "error", True)
