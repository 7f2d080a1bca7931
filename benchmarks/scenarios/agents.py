"""The critic, the agent and the solver."""

import json

from benchmarks.scenarios.model import GOOD_WORD, JUDGE
from benchmarks.scenarios.project import Project, Scenario

EXAMPLES, PARAGRAPHS, FILES, CHAINS, TESTS = 100, 10, 300, 12, 10
_CRITERION = "Offers the money back"


def write_code(project: Project, folder: str) -> None:
    writer = project.writer("code")
    for _ in range(FILES * project.scale):
        path, text = writer.code()
        project.write(f"{folder}/{path}", text)


def workspace(project: Project) -> None:
    write_code(project, "workspace")
    project.write("workspace/notes.txt", "Opening hours: from nine.\n")


def bills(project: Project) -> None:
    writer = project.writer("bills")
    project.write("bill.json", json.dumps({"properties": {"total": {"type": "number"}}}))
    project.write("marks.jsonl", '{"source": "bills/0.txt", "field": "total", "value": 9}')
    for number in range(FILES * project.scale):
        project.write(f"bills/{number}.txt", f"{writer.paragraph(6)}\nTotal: {number}.50\n")


def drafts(project: Project) -> None:
    writer = project.writer("drafts")
    endings = {"pass": f"We will {GOOD_WORD} you.", "fail": "Please wait."}
    rows = (
        {
            "criterion": _CRITERION,
            "work": f"{writer.paragraph(3)} {endings[label]}",
            "verdict": label,
        }
        for label in writer.choices(list(endings), k=EXAMPLES * project.scale)
    )
    project.write("examples.jsonl", "\n".join(map(json.dumps, rows)))
    work = [writer.paragraph(5) for _ in range(PARAGRAPHS * project.scale)]
    project.write("work.txt", "\n\n".join([*work, endings["pass"]]))


def chains(project: Project) -> None:
    project.names["chains"] = CHAINS * project.scale


def specification(project: Project) -> None:
    writer = project.writer("tests")
    project.write("spec.md", "Write a function `total(prices)` that adds up a list of prices.\n")
    lines = ["import unittest", "from totals import total", "class Totals(unittest.TestCase):"]
    for number in range(TESTS * project.scale):
        prices = writer.sample(range(1000), writer.randint(0, 9))
        lines.append(
            f"    def test_{number}(self): self.assertEqual(total({prices}), {sum(prices)})"
        )
    project.write("test_totals.py", "\n".join(lines))


_CHAINS = {"chains": CHAINS}
QUALIFY = Scenario(
    "models qualify",
    f"ollama:{JUDGE} --role judge --examples examples.jsonl",
    prints="^QUALIFIED",
    sizes={"examples": EXAMPLES},
    needs=[drafts],
    call=f"assay.qualify_judge('ollama:{JUDGE}', examples='examples.jsonl').qualified",
)
EXTRACT = Scenario(
    "solve extract",
    "bills --schema bill.json --dir table",
    prints="COMPLETE.* 0 to review",
    sizes={"documents": FILES},
    needs=[bills],
    call="assay.extract('bills', schema='bill.json', dir='table').job.status == 'complete'",
)
GENERATE = Scenario(
    "solve generate",
    "data --cases {chains}",
    prints="Wrote",
    sizes=_CHAINS,
    needs=[chains],
    call="assay.generate_audit('data', cases={chains}).sha256",
)
AUDIT = Scenario(
    "solve graph-audit",
    "data/corpus.txt --dir job",
    prints="final_results",
    sizes=_CHAINS,
    needs=[GENERATE],
    call="assay.audit_job('data/corpus.txt', dir='job').run().result",
)

SCENARIOS = [
    QUALIFY,
    Scenario(
        "critique",
        f"work.txt --criterion '{_CRITERION}'",
        prints="(?i)pass",
        sizes={"paragraphs": PARAGRAPHS},
        needs=[QUALIFY],
        call=f"assay.critique(Path('work.txt'), '{_CRITERION}').verdict == 'pass'",
    ),
    Scenario(
        "agent",
        "'Note when we open' -w workspace --recipe fix --allow write",
        prints="(?i)changed.*answer.txt",
        sizes={"files": FILES},
        needs=[workspace],
        call="assay.run_agent('Note our hours', 'workspace', recipe='fix', allow='write').passed",
    ),
    EXTRACT,
    Scenario(
        "solve settle",
        "table marks.jsonl",
        prints="1 settled by a person",
        sizes={"documents": FILES},
        needs=[EXTRACT],
        call="assay.settle_fields('table', 'marks.jsonl').settled == 1",
    ),
    GENERATE,
    AUDIT,
    Scenario(
        "score",
        "job --oracle data/oracle.json",
        prints="{chains}",
        sizes=_CHAINS,
        needs=[AUDIT],
        call="assay.score_audit('job', oracle='data/oracle.json').cases == {chains}",
    ),
    Scenario(
        "solve code",
        "spec.md --tests test_totals.py --dir code",
        prints="totals.py",
        sizes={"tests": TESTS},
        needs=[specification],
        call="assay.code_job('spec.md', tests='test_totals.py').run().files",
    ),
]
