import pytest

from assay.testing import Scripted

SECRET = "Salary exports are signed with the zebra key."
CONFIG = """
[roles]
compiler = "openai:other"
ops = "openai:other"
local = "{local}"
[projects.payroll]
{step} = "local"
{more}
"""


@pytest.fixture
def configure(library):
    def write(local="ollama:fake", step="extract", more=""):
        library.project.write("assay.toml", CONFIG.format(local=local, step=step, more=more))

    write()
    return write


def ingest_secret(library, *flags, model=None):
    return library.ingest(f"{SECRET}\n", *flags, project="payroll", model=model)


def asked(library):
    models = {call.model for call in library.server.calls}
    library.server.calls.clear()
    return models


def test_each_role_is_overridden_by_its_variable_and_by_flags(library, configure, monkeypatch):
    library.ingest("Keys rotate daily.\n", model=None)
    assert asked(library) == {"other"}
    monkeypatch.setenv("ASSAY_COMPILER_MODEL", "openai:fake")
    library.ingest(None, "--fresh", model=None)
    assert asked(library) == {"fake"}
    library.ingest(None, "--fresh", "--compiler-model", "ollama:other", model="ollama:fake")
    assert asked(library) == {"other"}
    library.kb("ask", "When do keys rotate?", "-p", "auth", model=None)
    assert asked(library) == {"other"}


@pytest.mark.parametrize("step", ["extract", "synthesize", "dossier"])
def test_one_local_step_keeps_the_text_here_in_every_command(library, configure, step):
    configure(step=step)
    library.qualify("ollama:fake")
    library.qualify("openai:other")
    library.ingest(SECRET.replace("zebra", "shop") + "\n", name="b.md", project="shop", model=None)
    asked(library)
    assert ingest_secret(library).code == 0
    assert asked(library) == {"fake"}
    for command in (
        ("ask", "salary exports?", "-p", "payroll"),
        ("synthesize", "-p", "payroll"),
        ("mine",),
    ):
        library.kb(*command, model=None)
        assert asked(library) == {"fake"}
        refused = library.kb(*command, model="openai:other")
        assert (refused.code, asked(library)) == (2, set())
        assert "must stay on this machine" in refused.err


@pytest.mark.parametrize("local", ["openai:fake", "ollama:big-cloud"])
def test_there_is_no_fallback(library, configure, local):
    library.server.digests["big-cloud"] = "c" * 64
    configure(local=local)
    assert ingest_secret(library).code != 0
    assert asked(library) == set()


def test_a_failing_local_model_is_not_replaced(library, configure):
    library.server.script = Scripted(status=500)
    assert (ingest_secret(library).code, asked(library)) == (3, {"fake"})


def test_a_vouched_server_is_local(library, configure):
    configure(local="mine", more='[models.mine]\nmodel = "openai:fake"\nlocal = true')
    assert ingest_secret(library).code == 0


def test_private_text_stays_private_under_any_other_name(library, configure):
    ingest_secret(library)
    [copy] = (path for path in library.files() if path.suffix == ".txt")
    page = library.base.folder / library.pages()[SECRET].path
    library.project.write("copied.md", f"{SECRET}\n")
    library.project.write("doc.md", f"{SECRET}\nIt has changed.\n")
    asked(library)
    for name in ("doc.md", "copied.md", copy, page, "knowledge", "."):
        for flags in ((), ("--kb", "elsewhere")):
            ran = library.ingest(None, *flags, name=name, project=None, model="openai:other")
            assert (ran.code, asked(library)) == (2, set())
    library.ingest(name="copied.md", project="shop", model=None)
    assert library.context("salary exports", "shop").confinement.local_only


def test_a_misspelt_private_project_is_not_taken_for_a_public_one(library, configure):
    ran = library.ingest(f"{SECRET}\n", project="payrol", model=None)
    assert (ran.code, asked(library)) == (2, set())
    assert "'payroll'" in ran.err


@pytest.mark.parametrize("allowed", [False, True])
def test_a_tape_holds_private_text_only_if_allowed(library, configure, allowed):
    configure(more='allow = ["tapes"]' if allowed else "")
    assert ingest_secret(library, "--record").code == 0
    taped = "".join(path.read_text() for path in library.project.path.glob("tapes/*"))
    assert ("zebra" in taped) == allowed


def test_a_promoted_lesson_is_as_private_as_its_evidence(library, configure):
    library.qualify("ollama:fake")
    library.qualify("openai:other")
    ingest_secret(library)
    library.ingest(SECRET.replace("zebra", "shop") + "\n", name="b.md", project="shop", model=None)
    sides = {"supporting": [page.id for page in library.base], "opposing": []}
    library.says({"lesson": "Sign salary exports.", "kind": "pattern", **sides})
    [dossier] = library.kb("mine", model=None).json["dossiers"]
    library.kb("promote", dossier["id"], "--approve", model=None)
    asked(library)
    library.kb("ask", "salary exports?", "-p", "third", model=None)
    assert asked(library) == {"fake"}
