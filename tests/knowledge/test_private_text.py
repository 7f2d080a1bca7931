"""A private project's files reach no remote model, whichever command is given them."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from assay.solve import solve
from assay.testing import Scripted

TEXT = "The Zebrafish export runs on day 25.\n"
REMOTE, LOCAL = "openai:fake", "ollama:fake"
TASK = """
from pathlib import Path

class Task:
    def inputs(self): return [Path("docs/pay.md")]
    def pending(self, state): return ["a"]
    def evidence(self, step, state): return Path("docs/pay.md").read_text()
    def schema(self, step): return None
    def verify(self, step, proposal, state): return proposal
    def result(self, state): return "done"
"""


@pytest.fixture(autouse=True)
def captured(kb, server):
    kb.project.write("assay.toml", '[projects.payroll]\nextract = "local"\n')
    kb.project.write("docs/pay.md", TEXT)
    assert kb.run("capture", "docs/pay.md", "--project", "payroll").code == 0


def was_sent(server):
    return "Zebrafish" in str(server.calls)


def stays_here(server, run):
    assert run(REMOTE).code != 0
    assert not was_sent(server)
    run(LOCAL)
    assert was_sent(server)


@pytest.mark.parametrize("kind", ["edited", "renamed", "copy", "page", "from elsewhere"])
def test_critique(kb, project, server, monkeypatch, kind):
    file = project.write("docs/pay.md", f"{TEXT}More.")
    if kind == "renamed":
        file = project.write("other.txt", TEXT)
    elif kind == "copy":
        [file] = file.parents[1].glob("knowledge/sources/*/*/*.txt")
    elif kind == "page":
        file = kb.page("secret", TEXT, scope="project:payroll")
    elif kind == "from elsewhere":
        monkeypatch.chdir(project.write("other/assay.toml", "").parent)
    command = ("critique", str(file), "-c", "Is clear.", "--advisory", "--model")
    stays_here(server, lambda model: project.assay(*command, model))


@pytest.mark.parametrize(
    "keys",
    [
        {"prompt": {"file": "docs/pay.md"}},
        {"prompt": "{{ a }}", "cases": [{"vars": {"a": {"file": "docs/pay.md"}}}]},
        {"prompt": {"file": "docs/pay.md"}, "target": {"recipe": "explain"}},
        {"prompt": "Zebrafish?", "target": {"recipe": "explain", "workspace": "docs"}},
    ],
)
def test_suites(project, server, keys):
    stays_here(server, lambda model: project.run(model=model, **keys))


def test_the_arguments_of_a_tool_call_in_a_history(project, server):
    call = {"name": "write", "arguments": {"content": TEXT}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"tool": "Written."}]
    stays_here(server, lambda model: project.run(model=model, prompt=None, messages=messages))


def test_a_suite_of_other_files_is_not_private(project):
    project.write("docs/open.md", "Hello.")
    assert project.run(model=REMOTE, prompt={"file": "docs/open.md"}).code == 0


def test_a_program_is_not_given_a_private_file(project):
    ran = project.run(prompt={"file": "docs/pay.md"}, target={"command": ["cat"]})
    assert ran.code == 2
    assert "private project's text" in ran.err


def test_ask(project, server):
    front = "name: pay\nsystem: {file: ../docs/pay.md}"
    project.write("skills/pay.md", f"---\n{front}\n---\n{{{{ input }}}}")
    stays_here(server, lambda model: project.assay("ask", "pay", "When?", "--model", model))


def test_solve(project, server):
    project.write("task.py", TASK)
    stays_here(server, lambda model: project.assay("solve", "task.py:Task", "--model", model))


@pytest.mark.parametrize("model", [REMOTE, LOCAL])
def test_only_a_local_agent_reads_them_and_off_tape(project, server, model):
    server.script = [Scripted(tool_calls=[("read", {"path": "pay.md"})]), "Done."]
    project.assay("agent", "Explain pay.md", "-w", "docs", "--model", model, "--record")
    assert len(server.calls) == 2
    assert was_sent(server) is (model == LOCAL)
    assert not any("Zebrafish" in tape.read_text() for tape in project.path.glob("tapes/*"))


LONG = " ".join(f"Zebrafish rule {n} holds for payroll." for n in range(40))


@pytest.mark.parametrize("edit", ["", "\nAdded since the capture."])
def test_ask_from_standard_input(project, server, edit):
    project.write("skills/pay.md", "---\nname: pay\n---\nSum up: {{ input }}")
    file = project.write("docs/pay.md", TEXT.replace("25", "26") + edit if edit else TEXT)

    def run(model):
        with file.open() as stdin:
            process = project.spawn("ask", "pay", "-", "--model", model, stdin=stdin)
            process.communicate()
        return SimpleNamespace(code=process.returncode)

    stays_here(server, run)


@pytest.mark.parametrize("inputs", [[Path("docs/pay.md")], {"pay": TEXT.encode()}, []])
def test_solve_from_python(project, server, inputs):
    namespace = {}
    exec(TASK, namespace)
    task = namespace["Task"]()
    task.inputs = lambda: inputs
    stays_here(server, lambda model: SimpleNamespace(code=solve(task, model[:3], model).exit_code))


@pytest.mark.parametrize("where", ["prompt", "variable", "criterion"])
def test_a_pasted_passage(kb, project, server, where):
    project.write("docs/rules.md", LONG)
    kb.run("capture", "docs/rules.md", "--project", "payroll")
    passage = "\n> ".join(LONG.upper().split()[31:60]).replace("ZEBRAFISH", "Zebrafish")
    if where == "criterion":
        command = ("critique", project.write("a.txt", "Hi."), "-c", passage, "--advisory", "-m")
        stays_here(server, lambda model: project.assay(*command, model))
    else:
        prompt = f"Explain {passage}" if where == "prompt" else "{{ a }}"
        keys = {"prompt": prompt, "cases": [{"vars": {"a": passage}}]}
        stays_here(server, lambda model: project.run(model=model, **keys))


def test_a_passage_that_a_public_source_shares_is_not_private(kb, project):
    notice = " ".join(f"Permission {n} is granted to anyone." for n in range(9))
    project.write("docs/rules.md", f"{notice}\n{LONG}")
    project.write("docs/open.md", f"Open text.\n{notice}")
    kb.run("capture", "docs/rules.md", "--project", "payroll")
    assert project.run(model=REMOTE, prompt=notice).code != 0
    kb.run("capture", "docs/open.md", "--project", "site")
    assert project.run(model=REMOTE, prompt=notice).code == 0


def test_a_program_is_not_given_a_private_variable(project):
    ran = project.run(prompt=None, target={"command": ["cat"]}, cases=[{"vars": {"a": [TEXT]}}])
    assert ran.code == 2
    assert "private project's" in ran.err
