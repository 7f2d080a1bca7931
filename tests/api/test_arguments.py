import subprocess
import sys
from datetime import timedelta

import pytest

import assay

MISTAKES = {
    "nothing to judge": lambda: assay.critique(" ", "Is kind", model="ollama:fake"),
    "at least one criterion": lambda: assay.critique("Hello", [], model="ollama:fake"),
    "pass Path": lambda: assay.critique(__file__, "Is kind", model="ollama:fake"),
    "source is empty": lambda: assay.grounded("It rains.", ""),
    "cannot have the role": lambda: assay.grounded("It rains.", "It rains.", model="ollama:fake"),
    "one of judge, grounding": lambda: assay.qualify_judge("ollama:fake", role="ops"),
    "takes a whole number of at least 1": lambda: assay.run_agent("Explain", ".", max_steps=0),
    "not True": lambda: assay.open_knowledge().search("tokens", limit=True),
    "takes True or False": lambda: assay.open_knowledge().promote("lesson", approve="no"),
    "at most 1,024": lambda: assay.ask("greet", "Ada", concurrency=5000),
    "Did you mean 'record'": lambda: assay.run_agent("Explain", ".", recrod=True),
    "goes with --record": lambda: assay.ask("greet", "Ada", tape="tape.jsonl"),
    "no folder 'absent'": lambda: assay.run_agent("Explain", "absent"),
    "no folder ''": lambda: assay.run_agent("Explain", "", allow="write"),
    "instruction is empty": lambda: assay.run_agent(" ", "."),
    "no grant 'root'": lambda: assay.run_agent("Explain", ".", allow=["root"]),
    "not a duration": lambda: assay.prune(timedelta(days=-1)),
    "takes text or a path": lambda: assay.watch_cycle(["a.yaml", "b.yaml"]),
    "Name the suite files": lambda: assay.watch_cycle(),
    "no option 'replay'": lambda: assay.watch_cycle("suite.yaml", replay=True),
    "one of html, markdown": lambda: assay.write_report("out.pdf", format="pdf"),
    "one of claim, pattern": lambda: assay.open_knowledge().add("rule", "No logs", scope="global"),
    "a list, each text": lambda: assay.open_knowledge().context("Log", domains=[1]),
    "project's name alone": lambda: assay.open_knowledge().add("decision", "No logs", project=""),
    "Give one of": lambda: assay.open_knowledge().add("decision", "No logs"),
    "Name files": lambda: assay.open_knowledge().ingest(model="ollama:fake"),
    "no knowledge at .*absent": lambda: assay.open_knowledge("absent").context("Log"),
    "go with --llm": lambda: assay.evaluate_behavior(model="ollama:fake"),
    "absent.yaml": lambda: assay.evaluate_behavior("absent.yaml"),
    "two or more different": lambda: assay.evaluate_stability(models=["ollama:a", "ollama:a"]),
    "Name one repository": lambda: assay.evaluate_pr(),
    "cannot go with --yes": lambda: assay.ensure_models(check=True, yes=True),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_bad_input_is_refused_before_any_work(project, server, words):
    with pytest.raises(assay.InputError, match=words):
        MISTAKES[words]()
    assert (server.calls, list(project.path.glob("knowledge/**/*.md"))) == ([], [])


def test_an_error_of_the_system_is_an_assay_error(project):
    for call in (assay.open_knowledge, assay.run):
        with pytest.raises(assay.InputError, match="too long"):
            call("x" * 5000)


def test_one_import_is_enough_and_loads_nothing():
    program = (
        "import sys, assay; assert not {'msgspec', 'asyncio'} & {*sys.modules};"
        "assay.open_knowledge; assert 'aiohttp' not in sys.modules;"
        "assert callable(assay.solve.solve) and assay.testing.FakeServer"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_no_public_name_is_hidden_by_a_package(checkout):
    packages = {path.parent.name for path in checkout.glob("src/assay/*/__init__.py")}
    assert packages & {*assay.__all__} == {"solve", "testing"}
